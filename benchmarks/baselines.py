"""Two simple classifiers over the same embeddings, to set the product's figures beside."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from benchmarks.public_sets import Trial

SHARPNESS = 2.0
SPELLING = 0.5
RIDGE = 0.1


def scores(trial: Trial, embed: Callable[[list[str]], NDArray]) -> tuple[NDArray, NDArray]:
    """Message by rule: the cosine to the rule's centroid, and the reference's estimate.

    The reference is kernel ridge regression over the embeddings plus character n-grams.
    """
    owned = [{rule.condition, *rule.examples} for rule in trial.rules]
    known = sorted(set().union(*owned))
    texts, n = known + [case.message for case in trial.cases], len(known)
    labels = np.array([[text in own for own in owned] for text in known], np.float32)
    vectors = embed(texts)
    kernel = np.exp(SHARPNESS * (vectors @ vectors[:n].T - 1)) + SPELLING * _spelling(texts, n)
    return (
        vectors[n:] @ _unit(labels.T @ vectors[:n]).T,
        kernel[n:] @ np.linalg.solve(kernel[:n] + RIDGE * np.eye(n), labels),
    )


def _spelling(texts: list[str], known: int) -> NDArray:
    """TF-IDF cosines, over 2- to 5-grams, between every text and the first `known`."""
    padded = [f" {text.casefold()} " for text in texts]
    grams = [{t[i : i + n] for n in range(2, 6) for i in range(len(t) - n + 1)} for t in padded]
    counts = Counter(gram for own in grams[:known] for gram in own)
    columns = {gram: column for column, gram in enumerate(counts)}
    table = np.zeros((len(texts), len(columns)), np.float32)
    for row, own in enumerate(grams):
        table[row, [columns[gram] for gram in own if gram in columns]] = 1
    table *= 1 + np.log((1 + known) / (1 + np.array(list(counts.values()), np.float32)))
    table = _unit(table)
    return table @ table[:known].T


def _unit(rows: NDArray) -> NDArray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)
