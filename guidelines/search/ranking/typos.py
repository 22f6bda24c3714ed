"""Mend a message's typos and shorthand. To an embedding, "refnud" is nothing like "refund"."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

from guidelines.index.profile import Profile
from guidelines.search.ranking.query import Query
from guidelines.text import shorthand
from guidelines.text.spelling import MAX_WORDS

WORD = re.compile(r"(?<![\w@/'’-])[A-Za-z]{1,30}(?![\w@/'’-])")
# In a shorter word, one changed letter nearly always makes another real word.
SHORTEST = 5
SHORTEST_SWAPPED = 4


def mended(query: Query, profiles: Sequence[Profile], is_english: Callable[[str], bool]) -> Query:
    """The query in the rules' spelling. A word that a rule uses, or an English one, is kept."""
    used = Counter(chain.from_iterable(profile.words for profile in profiles))
    said = {word.lower() for word in WORD.findall(query.texts[0])[:MAX_WORDS]}
    # "Dr" and "GA" are shorthand only among Indonesian words.
    in_english = 2 * sum(len(word) for word in said if is_english(word)) > sum(map(len, said))
    in_full = shorthand.ENGLISH if in_english else shorthand.ENGLISH | shorthand.INDONESIAN

    @cache
    def meant(word: str) -> str:
        if word in used or word not in said:
            return ""
        if word in in_full or is_english(word):
            return in_full.get(word, "")
        near = [known for known in used if known[0] == word[0] and _is_slip(word, known)]
        return max(sorted(near), key=used.__getitem__, default="")

    texts = (WORD.sub(lambda word: meant(word[0].lower()) or word[0], t) for t in query.texts)
    return replace(query, texts=tuple(texts))


def _is_slip(typed: str, word: str) -> bool:
    """Whether one letter was dropped, added or changed, or two were swapped."""
    if abs(len(typed) - len(word)) > 1 or len(typed) < SHORTEST_SWAPPED:
        return False
    at = next((n for n, (a, b) in enumerate(zip(typed, word, strict=False)) if a != b), None)
    if at is None:
        return len(word) >= SHORTEST
    a, b = typed[at:], word[at:]
    is_swap = a[1::-1] == b[:2] and a[2:] == b[2:]
    return is_swap or (len(word) >= SHORTEST and (a[1:] in (b, b[1:]) or a == b[1:]))
