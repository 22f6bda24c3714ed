"""Orders a large rulebook by how much each rule is worth showing in a conversation.

A search finds the rules about what is being discussed. It misses those about the situation, such
as "the customer is annoyed", which nobody says. Those are known by their own wording instead.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from guidelines.index.embedders.base import Vectors
from guidelines.search.ranking import Profile, nomination_vector
from guidelines.search.specimens import SITUATIONS, TOPICS

Embed = Callable[[Sequence[str]], Vectors]

NEAREST_SPECIMENS = 2
NEIGHBOURS = 8
# Of every three places, two go to rules that are about a situation and also fit this one.
SITUATIONAL_SHARE = 2 / 3


class Specimens:
    def __init__(self, embed: Embed) -> None:
        self.kinds = [embed(texts) for texts in SITUATIONS.values()]
        self.situations, self.topics = np.concatenate(self.kinds), embed(TOPICS)

    def directions(self) -> Vectors:
        """What to search with for each kind of situation: it, less what any condition says."""
        rows = np.array([kind.mean(axis=0) - self.topics.mean(axis=0) for kind in self.kinds])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)

    def score(self, conditions: Vectors) -> Vectors:
        """How far each is about a situation, in standard deviations. Three signs count alike."""
        both = np.concatenate([self.situations, self.topics])
        sorts = np.repeat([1.0, -1.0], [len(self.situations), len(self.topics)])
        # Ridge regression: the direction that best parts the two sorts.
        parting = both.T @ np.linalg.solve(both @ both.T + np.eye(len(both)), sorts - sorts.mean())
        nearer = _nearness(conditions, self.situations, NEAREST_SPECIMENS) - _nearness(
            conditions, self.topics, NEAREST_SPECIMENS
        )
        # A business has many rules on each of its topics, and few on any one situation.
        alone = -_nearness(conditions, conditions, 1 + NEIGHBOURS)
        return _standard(_standard(conditions @ parting) + _standard(nearer) + _standard(alone))


@dataclass(frozen=True)
class Survey:
    """What is worked out once for a version of a rulebook."""

    rules: list[Any]
    centres: Vectors
    situational: Vectors
    is_whole: bool  # otherwise it holds the rules that Milvus found nearest to situations

    @classmethod
    def of(
        cls, rules: list[Any], profiles: list[Profile], specimens: Specimens, *, is_whole: bool
    ) -> "Survey":
        if not rules:
            return cls([], specimens.topics[:0], np.empty(0, np.float32), is_whole)
        centres = np.array([nomination_vector(profile) for profile in profiles])
        conditions = np.array([profile.vectors[0] for profile in profiles])
        return cls(rules, centres, specimens.score(conditions), is_whole)

    def plus(self, rules: list[Any], profiles: list[Profile]) -> "Survey":
        """With a conversation's own hits, which Milvus did not find to be about situations."""
        return Survey(
            [*self.rules, *rules],
            np.vstack([self.centres, *map(nomination_vector, profiles)]),
            np.append(self.situational, [self.situational.min(initial=0)] * len(rules)),
            self.is_whole,
        )

    def without_messages(self, limit: int) -> list[Any]:
        return [self.rules[n] for n in np.argsort(-self.situational)[:limit]]

    def ordered(self, said: Vectors, weights: Sequence[float], limit: int) -> list[Any]:
        """`said` has a row for each text of the conversation, and `weights` a number up to 1."""
        if not self.rules:
            return []
        weight = np.array(weights)[:, None]
        likeness = _standard(said @ self.centres.T)
        # Each text has its own hits, and one of half the weight has half as many.
        as_hit = _places((_places(-likeness) / weight).min(axis=0))
        as_situation = _places(-(self.situational + (likeness - (1 - weight)).max(axis=0)))
        place = np.minimum(as_hit / (1 - SITUATIONAL_SHARE), as_situation / SITUATIONAL_SHARE)
        return [self.rules[n] for n in np.argsort(place, kind="stable")[:limit]]


def _nearness(rows: Vectors, others: Vectors, count: int) -> Vectors:
    return np.sort(rows @ others.T)[:, -count:].mean(axis=1)


def _standard(values: Vectors) -> Vectors:
    """Embedders differ in how widely their scores spread."""
    spread = values.std(axis=-1, keepdims=True).clip(1e-6)
    return (values - values.mean(axis=-1, keepdims=True)) / spread


def _places(values: Any) -> Any:
    """1 for the least value of a row, 2 for the next, and so on."""
    places = np.empty(values.shape, int)
    np.put_along_axis(places, np.argsort(values, kind="stable"), np.arange(values.shape[-1]), -1)
    return places + 1
