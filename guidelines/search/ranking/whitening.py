"""Measure meaning by what tells an agent's rules apart.

A model's cosine counts everything: the business's subject, which all of its texts share, and the
tone and phrasing, which vary within every rule. Both are estimated from the texts and discounted.
"""

import numpy as np

from guidelines.index.embedders.base import Vectors

# A few texts say little of either, so both estimates are drawn towards leaving the cosines alone.
PRESUMED_TEXTS = 10
SHRINKAGE = 1.5


def whitened(asked: Vectors, known: Vectors, labels: Vectors) -> tuple[Vectors, Vectors]:
    """The cosines of `asked` to `known`, and among `known`. `labels` is known text by rule."""
    vectors = np.vstack([known, asked]) - known.sum(axis=0) / (len(known) + PRESUMED_TEXTS)
    # There are fewer texts than dimensions, so all the work is done on their products.
    products, size = vectors @ vectors.T, len(known)
    means = np.linalg.solve(labels.T @ labels + 1e-3 * _identity(labels.shape[1]), labels.T)
    along = products[:size] - labels @ (means @ products[:size])
    spread = along[:, :size] - (along[:, :size] @ labels) @ means
    products -= along.T @ np.linalg.solve(spread + SHRINKAGE * _identity(size), along)
    lengths = np.sqrt(products.diagonal().clip(min=1e-6))
    cosines = products[:, :size] / lengths[:size] / lengths[:, None]
    return cosines[size:], cosines[:size]


def _identity(size: int) -> Vectors:
    return np.eye(size, dtype=np.float32)
