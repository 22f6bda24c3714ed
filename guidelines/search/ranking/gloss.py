"""Put a message into the rules' own words, one word at a time.

A sentence's embedding blurs the word that tells two rules apart. Spelling keeps that word, but
only within a language: it sees "snooze" in "tunda alarm" only once the word has been replaced.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from guidelines.index.profile import Profile
from guidelines.search.ranking.query import Query
from guidelines.text.spelling import HAN, MAX_WORDS, read_stems

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]

RUN = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+")
FAMILIAR = 0.5  # a text is left as it is if the rules use this share of its words
SAME_MEANING = 0.5  # the cosine of two words
# A word that the model cannot place without its sentence embeds much as these do.
EMPTY_WORDS = "the to a of and it is in that for on you this with my"
# These bound the words to be embedded.
NEAREST_TEXTS = 30
MOST_KNOWN = 200
MOST_UNKNOWN = 40
LONGEST_WORD = 30


def glossed(
    query: Query, vectors: Vectors, profiles: Sequence[Profile], embed_words: Embed
) -> Query:
    """The query, with a gloss of each text whose words the rules hardly use."""
    used = frozenset[str]().union(*(profile.stems for profile in profiles))
    strange = {text: _words(text) for text in query.texts if _is_strange(text, used)}
    if not (strange and used):
        return query
    known = _embeddable(map(_words, _nearest_texts(vectors, profiles)))[:MOST_KNOWN]
    # The shortest texts first: those are the parts of a long message that may hold its request.
    asked = _embeddable(sorted(strange.values(), key=len))
    unknown = [word for word in asked if word not in known][:MOST_UNKNOWN]
    if not (known and unknown):
        return query
    cosines = _senses(unknown, embed_words) @ _senses(known, embed_words).T
    meanings = {
        word: known[row.argmax()]
        for word, row in zip(unknown, cosines, strict=True)
        if row.max() >= SAME_MEANING
    }
    glosses = {
        text: " ".join(dict.fromkeys(meanings.get(word, word) for word in words))
        for text, words in strange.items()
        if not meanings.keys().isdisjoint(words)
    }
    return replace(query, glosses=tuple(glosses.get(text, "") for text in query.texts))


def _senses(words: list[str], embed_words: Embed) -> Vectors:
    """The words' unit vectors, less what they share with words that mean nothing alone."""
    empty, vectors = embed_words(EMPTY_WORDS.split()).mean(axis=0), embed_words(words)
    rest = vectors - np.outer(vectors @ empty, empty) / (empty @ empty)
    return rest / np.linalg.norm(rest, axis=1, keepdims=True).clip(min=1e-6)


def _is_strange(text: str, used: frozenset[str]) -> bool:
    stems = read_stems(text)
    return len(stems & used) < FAMILIAR * len(stems)


def _nearest_texts(vectors: Vectors, profiles: Sequence[Profile]) -> list[str]:
    texts = [text for profile in profiles for text in profile.texts[: profile.size]]
    cosines = np.concatenate([p.vectors[: p.size] @ vectors.T for p in profiles]).max(axis=1)
    nearest = sorted(zip((-cosines).tolist(), texts, strict=True))
    return [text for _, text in nearest[:NEAREST_TEXTS]]


def _embeddable(texts: Iterable[list[str]]) -> list[str]:
    words = dict.fromkeys(word for text in texts for word in text)
    return [word for word in words if word.isalpha() and len(word) <= LONGEST_WORD]


def _words(text: str) -> list[str]:
    """Chinese has no spaces, and most of its words are two characters long."""
    words = []
    for run in RUN.findall(text.casefold()):
        is_chinese = HAN[0] <= run[0] <= HAN[-1]
        words += [run[at : at + 2] for at in range(max(len(run) - 1, 1))] if is_chinese else [run]
    return words[:MAX_WORDS]
