"""Turn a customer's message into the few texts that are embedded and searched with."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from types import MappingProxyType

import numpy as np

from guidelines.index.embedders.base import Vectors
from guidelines.search.ranking.clauses import split_message
from guidelines.text.cues import FOLLOW_UP, is_courtesy
from guidelines.text.spelling import Spelling, count_words, read_spelling, split_words

MAX_CHARACTERS = 8000
MAX_REWORDINGS = 2
SHORT_WORDS = 8
MOST_OF_MESSAGE = 2 / 3
CONTEXT_CHARACTERS = 200
SURE = {"bold": 0.5, "balanced": 2 / 3, "careful": 0.85}  # by an agent's `caution`


class Role(Enum):
    WHOLE = auto()
    """The message, or the message in the glossary's other words."""
    PART = auto()
    """One sentence or clause of it."""
    CONTEXT = auto()
    """The message after the one before it. Only nominates."""
    FOLLOW_UP = auto()
    """The same, when the message is a fragment that plainly continues the one before."""


@dataclass(frozen=True)
class Query:
    texts: tuple[str, ...]
    roles: tuple[Role, ...] = ()
    """One for each text. Without them, every text is a wording of the whole message."""
    glosses: tuple[str, ...] = ()
    """If there are any, one for each text: the text in the rules' words, or "" to leave it."""
    sure: float = SURE["bold"]
    """The chance from which a rule applies."""
    earlier: str = ""
    """The message that the context begins with."""
    is_shortlist: bool = False
    """A language model will judge the rules, so their exact order matters less."""
    upcoming: tuple[str, ...] = ()
    """What the turn searches with next. It is embedded at once, as each batch has a fixed cost."""

    def as_shortlist(self) -> "Query":
        """Less a part that is most of the message, since it finds much the same rules."""
        most = MOST_OF_MESSAGE * len(self.texts[0])
        alike = {row for row in self.rows(Role.PART) if len(self.texts[row]) >= most}
        texts = tuple(text for row, text in enumerate(self.texts) if row not in alike)
        roles = tuple(role for row, role in enumerate(self.roles) if row not in alike)
        return replace(self, texts=texts, roles=roles, is_shortlist=True)

    def to_embed(self) -> list[str]:
        contexts = self._midway()
        return [self.earlier if row in contexts else text for row, text in enumerate(self.texts)]

    def vectors(self, embedded: Mapping[str, Vectors]) -> Vectors:
        """The context's is midway between its two messages', which are embedded anyway."""
        rows = np.array([embedded[text] for text in self.to_embed()])
        for row in self._midway():
            rows[row] += rows[0]
            rows[row] /= np.linalg.norm(rows[row])
        return rows

    def _midway(self) -> list[int]:
        """A follow-up is worth embedding with its context only where the ranking decides."""
        return self.rows(Role.CONTEXT) + (self.rows(Role.FOLLOW_UP) if self.is_shortlist else [])

    def rows(self, role: Role) -> list[int]:
        roles = self.roles or (Role.WHOLE,) * len(self.texts)
        return [row for row, found in enumerate(roles) if found is role]

    def spellings(self) -> list[Spelling]:
        """A gloss lends its spelling to its text, which keeps its own identity and length."""
        found = [read_spelling(text) for text in self.texts]
        for row, gloss in enumerate(self.glosses):
            if gloss:
                spelled = read_spelling(gloss)
                found[row] = replace(found[row], stems=spelled.stems, grams=spelled.grams)
        return found


def read_message(
    message: str,
    context: Sequence[str] = (),
    synonyms: Mapping[str, Sequence[str]] = MappingProxyType({}),
) -> Query:
    """Read a message, given the customer's earlier ones (oldest first) and its glossary terms."""
    readings = {message: Role.WHOLE}
    if len(message) > MAX_CHARACTERS:
        message = f"{message[: MAX_CHARACTERS // 2]}\n{message[-MAX_CHARACTERS // 2 :]}"
    for text in _rewordings(message, synonyms):
        readings.setdefault(text, Role.WHOLE)
    named = _in_names(message, synonyms)
    for text in split_message(named):
        readings.setdefault(text, Role.PART)
    topic = _topic(context) if _is_short(message) and not is_courtesy(message) else ""
    if topic:
        role = Role.FOLLOW_UP if FOLLOW_UP.search(message) else Role.CONTEXT
        readings.setdefault(f"{topic} {named}", role)
    return Query(tuple(readings), tuple(readings.values()), earlier=topic)


def _is_short(text: str) -> bool:
    return count_words(split_words(text)) <= SHORT_WORDS


def _topic(context: Sequence[str]) -> str:
    """Return the latest message that stands by itself, to which follow-ups refer."""
    earlier = [text[-CONTEXT_CHARACTERS:].strip() for text in reversed(context[-4:])]
    earlier = [text for text in earlier if not is_courtesy(text)]
    whole = [text for text in earlier if not (_is_short(text) and FOLLOW_UP.search(text))]
    return next(iter(whole or earlier), "")


def _rewordings(message: str, synonyms: Mapping[str, Sequence[str]]) -> list[str]:
    """Staff may have written their rules with a term's name or with any of its synonyms."""
    found = [_in_names(message, synonyms)]
    for n in range(MAX_REWORDINGS + 1):
        chosen = {name: others[n] for name, others in synonyms.items() if n < len(others)}
        found.append(_replace_terms(message, synonyms, chosen))
    new = [text for text in dict.fromkeys(found) if text.casefold() != message.casefold()]
    return new[:MAX_REWORDINGS]


def _in_names(message: str, synonyms: Mapping[str, Sequence[str]]) -> str:
    return _replace_terms(message, synonyms, {name: name for name in synonyms})


def _replace_terms(
    message: str, synonyms: Mapping[str, Sequence[str]], chosen: Mapping[str, str]
) -> str:
    replacements = {
        form.lower(): chosen[name]
        for name in chosen
        for form in (name, *synonyms[name])
        if form.strip()
    }
    if not replacements:
        return message
    # Longest first, so that "gold member" is not read as "gold". Chinese has no word boundary.
    forms = "|".join(
        ("(?<![a-z0-9])" if form[0].isascii() else "")
        + re.escape(form)
        + ("(?![a-z0-9])" if form[-1].isascii() else "")
        for form in sorted(replacements, key=len, reverse=True)
    )
    return re.sub(forms, lambda m: replacements.get(m[0].lower(), m[0]), message, flags=re.I)
