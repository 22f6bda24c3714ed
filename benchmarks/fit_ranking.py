"""Fits the weights in guidelines/search/ranking/evidence.py, and prints them.

Usage: python -m benchmarks.fit_ranking DATA_FOLDER [--without KIND] [--ablate]. Apart from
HINT3's, it scores no message that benchmarks.accuracy reports on.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks import public_sets, variants
from benchmarks.direct import Models
from benchmarks.public_sets import Trial
from guidelines.index.embedders import DEFAULT_MODEL
from guidelines.search.ranking import evidence
from guidelines.search.ranking.signals import Signals, measure

# How much each kind of rulebook counts, in the fit of the best rule and in that of further ones.
BEST = {"small": 3, "medium": 1, "banking": 2, "clinc": 2, "uneven": 2, "xsid": 1.5, "gaps": 4}
BEST |= {"lone": 2, "sofmattress": 2, "powerplay11": 2}
FURTHER = {"small": 1, "banking": 1, "clinc": 1, "nlupp": 3, "hotels": 1}
# What --ablate leaves out of a fit in turn, and then scores. No other kind has their messages.
HELD_OUT = {"AGAINST_NONE": ["sofmattress", "powerplay11"], "BESIDE_BEST": ["nlupp", "hotels"]}
LIKELIEST = 12  # rules for each message; the others have no chance to speak of
PENALTY = 3e-4
STEPS = 10
SMALL_TALK = {"yes", "no", "maybe", "greeting", "goodbye", "thank-you"}  # labels of CLINC150

# Each row is a choice between its options and "none": their terms, and which are right.
Choices = list[tuple[NDArray, NDArray]]


@dataclass(frozen=True)
class Measured:
    signals: Signals
    sizes: NDArray
    words: float
    right: NDArray[np.bool_]
    wanted: int


def trials(folder: Path) -> Iterator[tuple[str, Trial]]:
    banking = public_sets.banking77(folder, 0, fitting=True).sample(700, 0)
    clinc = public_sets.clinc150(folder, 0, fitting=True).sample(900, 0)
    yield "banking", banking
    yield "clinc", clinc
    yield "gaps", variants.with_gaps(banking, 0.4, 1)
    for trial in banking, clinc:
        yield "uneven", variants.with_examples(trial, [0, 0, 2, 5, 10, 10], 0)
    for seed in range(100):
        yield "lone", variants.lone_rule(banking if seed % 2 else clinc, seed)
    for bot in "sofmattress", "powerplay11":
        yield bot, public_sets.hint3(folder, bot)
    for fold in (2, 4, 6, 8):
        yield "nlupp", public_sets.nlupp(folder, examples=(fold, fold + 1), messages=(0, 1))
    yield "hotels", public_sets.nlupp(folder, "hotels", range(4), range(4, 10))

    topics = [case for case in clinc.cases if not case.keys & SMALL_TALK]
    sources = [("en", Trial(clinc.rules, topics))] * 2 + [("en", banking)]
    for staff, customers in ("zh", "zh"), ("id", "id"), ("en", "zh"), ("en", "id"):
        for seed in range(2):
            yield "xsid", (trial := public_sets.xsid(folder, seed, staff, customers, fitting=True))
        sources.append((customers, trial))
    outside = [case for case in clinc.cases if not case.keys]
    dice = random.Random(0)
    for seed in range(200):
        language, trial = dice.choice(sources)
        yield "small", variants.small_agent(trial, dice.randint(1, 6), language, outside, seed)
    for seed in range(8):
        size = dice.randint(10, 30)
        yield "medium", variants.small_agent(sources[0][1], size, "en", outside, seed)


def measured(trial: Trial, models: Models) -> Iterator[Measured]:
    for found in models.nominated(trial, whole=True):
        [spelled] = found.query.spellings()
        yield Measured(
            measure([spelled], found.vectors, found.profiles),
            np.array([profile.size for profile in found.profiles], np.float32),
            spelled.length,
            np.array([key in found.case.keys for key in found.keys]),
            len(found.case.keys),
        )


def _columns(terms: Mapping[str, NDArray], shape: tuple[int, ...]) -> NDArray:
    return np.stack([np.broadcast_to(term, shape)[0] for term in terms.values()], axis=1)


def best_rule(messages: list[Measured]) -> Choices:
    choices = []
    for m in messages:
        if m.right.sum() == m.wanted <= 1:
            terms = _columns(evidence.terms_against_none(m.signals, m.sizes), m.signals.vote.shape)
            rules = np.argsort(-(m.signals.vote + m.signals.centre / 2)[0] - m.right)[:LIKELIEST]
            choices.append((terms[rules], m.right[rules]))
    return choices


def further_rules(messages: list[Measured], weights: NDArray) -> Choices:
    choices = []
    for m in messages:
        shape = m.signals.vote.shape
        odds = _columns(evidence.terms_against_none(m.signals, m.sizes), shape) @ weights
        best = int(odds.argmax())
        terms = _columns(evidence.terms_beside_best(m.signals, m.sizes, m.words), shape)
        rules = [rule for rule in np.flatnonzero(m.signals.vote[0] > 0.02) if rule != best]
        choices += [(terms[[rule]], m.right[[rule]]) for rule in rules]
    return choices


def fit(groups: list[tuple[float, Choices]]) -> NDArray:
    """Multinomial logistic regression by Newton's method. A group gives its rows a weight."""
    choices = [choice for _, group in groups for choice in group]
    share = np.array([weight for weight, group in groups for _ in group])
    terms, right = (np.concatenate(part).astype(float) for part in zip(*choices, strict=True))
    counts = [len(marks) for _, marks in choices]
    starts, each = np.cumsum([0, *counts[:-1]]), np.repeat(share, counts)

    def loss(weights: NDArray) -> float:
        odds = terms @ weights
        total = np.logaddexp(0, np.logaddexp.reduceat(odds, starts))
        return share @ total - (each * right) @ odds + PENALTY * weights @ weights

    weights = np.zeros(terms.shape[1])
    for _ in range(STEPS):
        chance = np.exp(terms @ weights)
        chance /= np.repeat(1 + np.add.reduceat(chance, starts), counts)
        mean = np.add.reduceat(terms * chance[:, None], starts)
        slope = terms.T @ (each * (chance - right)) + 2 * PENALTY * weights
        curve = (terms.T * (each * chance)) @ terms - (mean.T * share) @ mean
        step = np.linalg.solve(curve + 2 * PENALTY * np.eye(len(weights)), slope)
        while loss(weights - step) > loss(weights) + 1e-9:
            step /= 2
        weights -= step
    return weights


def loss_on(choices: Choices, weights: NDArray) -> float:
    """The mean of minus the logarithm of the chance that the right answer gets."""
    losses = [np.log1p(np.exp(t @ weights).sum()) - (t @ weights) @ right for t, right in choices]
    return float(np.mean(losses))


def fit_kinds(choices: Mapping[str, Choices], shares: Mapping[str, float], without: str) -> NDArray:
    return fit([(n / len(choices[k]), choices[k]) for k, n in shares.items() if k != without])


def print_ablation(name: str, choices: Mapping[str, Choices], shares: Mapping[str, float]) -> None:
    """The loss on a kind that the fit has not seen, with each term removed in turn."""
    terms = list(getattr(evidence, name))
    print("Without", *HELD_OUT[name], sep="\t")
    for removed in ["nothing", *terms[1:]]:
        kept = [term != removed for term in terms]
        fewer = {k: [(t[:, kept], right) for t, right in choices[k]] for k in shares}
        losses = [loss_on(fewer[k], fit_kinds(fewer, shares, k)) for k in HELD_OUT[name]]
        print(removed, *(f"{loss:.4f}" for loss in losses), sep="\t", flush=True)


def print_weights(found: Mapping[str, list[Measured]], without: str, ablate: bool) -> None:
    first = {kind: best_rule(found[kind]) for kind in BEST}
    best = fit_kinds(first, BEST, without)
    later = {kind: further_rules(found[kind], best) for kind in FURTHER}
    further = fit_kinds(later, FURTHER, without)
    for name, weights in ("AGAINST_NONE", best), ("BESIDE_BEST", further):
        print(name, "=", dict(zip(getattr(evidence, name), weights.round(2).tolist(), strict=True)))
    if ablate:
        print_ablation("AGAINST_NONE", first, BEST)
        print_ablation("BESIDE_BEST", later, FURTHER)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--without", choices=[*BEST], help="a kind of rulebook to leave out")
    parser.add_argument("--ablate", action="store_true", help="remove each term in turn")
    options = parser.parse_args()
    models = Models(DEFAULT_MODEL)
    found: dict[str, list[Measured]] = defaultdict(list)
    for kind, trial in trials(options.data):
        found[kind] += measured(trial, models)
    print_weights(found, options.without, options.ablate)


if __name__ == "__main__":
    main()
