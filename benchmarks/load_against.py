"""A turn's processor time under benchmarks.load, beside that of another checkout.

Usage: python -m benchmarks.load_against CHECKOUT [--rounds 3] [--pause 3]
Run `uv sync` in CHECKOUT first. The two take turns, as a machine's speed drifts.
"""

import argparse
import re
import subprocess
from pathlib import Path
from statistics import median

SITE = ("web", "postgres", "milvus", "worker", "redis")  # not the customers or the scripted model


def run_load(checkout: Path, pause: float) -> tuple[int, float]:
    """Milliseconds of processor time for a turn, and p95 as a multiple of the model's time."""
    command = [".venv/bin/python", "-m", "benchmarks.load", "--pauses", str(pause), "--saves", "2"]
    printed = subprocess.run(command, cwd=checkout, stdout=subprocess.PIPE, text=True, check=True)
    [shares] = re.findall(r"CPU ms a turn: (.*);", printed.stdout)
    [delay] = re.findall(r"= ([\d.]+) times the model's", printed.stdout)
    print(f"{checkout.name}: {shares}; p95 {delay} times the model's", flush=True)
    used = dict(share.rsplit(" ", 1) for share in shares.split(", "))
    return sum(int(used.get(part, 0)) for part in SITE), float(delay)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--pause", type=float, default=3)
    options = parser.parse_args()
    checkouts = Path(__file__).parent.parent, options.checkout.resolve()
    rounds = [[run_load(one, options.pause) for one in checkouts] for _ in range(options.rounds)]
    for checkout, runs in zip(checkouts, zip(*rounds, strict=True), strict=True):
        cost, delay = map(median, zip(*runs, strict=True))
        print(f"Median of {checkout.name}: {cost:.0f} ms a turn; p95 {delay:.2f} times the model's")
    ratios = [ours / theirs for (ours, _), (theirs, _) in rounds]
    print("Processor time against the other's:", ", ".join(f"{ratio:.2f}" for ratio in ratios))


if __name__ == "__main__":
    main()
