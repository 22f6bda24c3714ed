"""What a text's spelling says. Embeddings blur product names and rare words; this keeps them."""

import re
import unicodedata
import zlib
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

HAN = "\u3040-\u30ff\u3400-\u9fff"
# Chinese has no spaces, so each of its characters stands as a word.
WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
BUCKETS = 1024
MAX_WORDS = 120
STEM = 5


@dataclass(frozen=True, eq=False)
class Spelling:
    key: str
    """Equal for texts that differ only in case, spacing and punctuation."""
    length: float
    stems: frozenset[str]
    grams: NDArray[np.int8]
    """Pieces of words and pairs of words, hashed into a fixed number of signed counts."""


def read_spelling(text: str) -> Spelling:
    found = split_words(text)
    words = _without_figures(found)
    pairs = [f"{a}|{b}" for a, b in pairwise(["", *words, ""])]
    grams = {*pairs, *words}
    for word in words:
        padded = f" {word[:30]} "
        grams.update(padded[at : at + n] for n in (3, 4) for at in range(len(padded) - n + 1))
    hashes = np.array([zlib.crc32(gram.encode()) for gram in grams])
    counts = np.bincount(hashes % BUCKETS, np.where(hashes >> 31, 1, -1), BUCKETS)
    return Spelling(
        key=" ".join(found) or text.strip(),
        length=count_words(found),
        stems=_stems(words),
        grams=counts.astype(np.int8),
    )


def read_stems(text: str) -> frozenset[str]:
    return _stems(_without_figures(split_words(text)))


def _stems(words: list[str]) -> frozenset[str]:
    return frozenset(word[:STEM] for word in words)


def _without_figures(words: list[str]) -> list[str]:
    """One order number is as good as another."""
    return [word if word.isalpha() else re.sub(r"\d+", "0", word) for word in words[:MAX_WORDS]]


def split_words(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def count_words(words: list[str]) -> float:
    """A length that compares across languages: about two Chinese characters make a word."""
    return sum(0.6 if len(word) == 1 and word >= HAN[0] else 1 for word in words)


def unit_grams(grams: NDArray[np.int8]) -> NDArray[np.float32]:
    rows = grams.astype(np.float32)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(min=1)[:, None]
    return rows
