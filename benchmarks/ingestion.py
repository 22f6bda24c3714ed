"""The cost of uploading a PDF, beside that of one a tenth of its size, while a customer chats.

Usage: python -m benchmarks.ingestion [--pages 1000]. Memory is read from /proc, so on Linux only.
"""

import argparse
import random
import re
import sqlite3
import statistics
import tempfile
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from tests.support.documents import pdf
from tests.support.server import PASSWORD, Server

ADD = "/admin/guidelines/document/add/"
PATIENCE = 3600  # seconds
GOODS = ["kettle", "boot", "lamp", "bicycle", "blanket", "router", "backpack", "heater"]
SENTENCES = [
    "The {good} SKU-{code} can be returned within {n} days if it is unused and in its box.",
    "Repairs to the {good} SKU-{code} take about {n} working days at a service centre.",
    "Members pay {n} percent less for a second {good} when they quote offer OF-{code}.",
    "Store the {good} somewhere dry, and have it checked every {n} months (note N-{code}).",
]


def manual(pages: int) -> bytes:
    """About 400 words a page. No passage repeats, so each one has to be embedded."""
    dice = random.Random(pages)

    def paragraph() -> list[str]:
        fields = {"good": dice.choice(GOODS), "n": dice.randint(2, 90)}
        said = [s.format(code=dice.randrange(10**6), **fields) for s in dice.sample(SENTENCES, 3)]
        return textwrap.wrap(" ".join(said), 100)

    return pdf([[line for _ in range(9) for line in paragraph()] for _ in range(pages)])


def upload(server: Server, pages: int, data: bytes) -> tuple[float, float]:
    """Seconds until it is saved, and until all of it is indexed."""
    with closing(sqlite3.connect(server.folder / "data/agentsite.sqlite3")) as database:
        [[agent]] = database.execute("SELECT id FROM guidelines_agent WHERE slug = 'shop'")
    form = {"agent": agent, "csrfmiddlewaretoken": server.http.cookies["csrftoken"]}
    began = time.perf_counter()
    file = {"file": (f"manual-{pages}.pdf", data)}
    response = server.http.post(ADD, data=form, files=file, timeout=PATIENCE)
    assert response.status_code == 302, response.text
    saved = time.perf_counter() - began
    server.wait_for_index(PATIENCE)
    return saved, time.perf_counter() - began


def reply_seconds(server: Server) -> float:
    began = time.perf_counter()
    answer = server.post("agents/shop/chat/", message="Can I get a refund?")
    assert not answer["trace"]["error"], answer
    seconds = time.perf_counter() - began
    time.sleep(0.5)
    return seconds


def report(name: str, server: Server, replies: list[float]) -> None:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    now, peak = (int(re.search(rf"{k}:\s+(\d+)", status)[1]) >> 10 for k in ("VmRSS", "VmHWM"))
    print(
        f"{name}; memory {now} MB, peak {peak} MB; {len(replies)} replies, "
        f"median {statistics.median(replies):.2f} s, slowest {max(replies):.2f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=1000)
    most, totals = parser.parse_args().pages, []
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        server.http.get("/admin/login/")
        token = {"csrfmiddlewaretoken": server.http.cookies["csrftoken"]}
        server.http.post("/admin/login/", data={"username": "admin", "password": PASSWORD} | token)
        upload(server, 1, manual(1))  # so that loading the reader is in neither figure
        reply_seconds(server)
        report("idle", server, [reply_seconds(server) for _ in range(10)])
        for pages in (most // 10, most):
            with ThreadPoolExecutor(1) as pool:
                uploading = pool.submit(upload, server, pages, manual(pages))
                replies = [reply_seconds(server)]
                while not uploading.done():
                    replies.append(reply_seconds(server))
            saved, total = uploading.result()
            totals.append(total)
            report(
                f"{pages} pages: saved in {saved:.1f} s, indexed in {total:.1f} s", server, replies
            )
    print(
        f"ten times the pages took {totals[1] / totals[0]:.1f} times as long (target: 12 at most)"
    )


if __name__ == "__main__":
    main()
