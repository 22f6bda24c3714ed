"""Order the nominated rules, and say which apply when there is no language model to ask."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from guidelines.index.profile import Profile
from guidelines.search.ranking.evidence import odds_against_none, odds_beside_best
from guidelines.search.ranking.query import Query, Role
from guidelines.search.ranking.signals import Table, measure
from guidelines.text.cues import FRAGMENT, has_greeting, is_courtesy

# All in log-odds. A clause or a context says less than the whole message does.
DISCOUNT = {Role.WHOLE: 0.0, Role.PART: 3.0, Role.CONTEXT: 3.0, Role.FOLLOW_UP: 1.0}
# A clause is doubted as the only request, and expected to be one beside another.
PART_ALONE, PART_BESIDE = -0.8, 1.0
PART_LEAD = 3.0
# The most by which a clause alone is doubted further, when the whole message bears on some rules.
PART_AGAINST_WHOLE = 2.5
FOLLOW_UP_SLACK = 3.0
NO_GREETING = 4.0
SCORE_SPREAD = 4.0
# The best few rules for each text of the query are listed no lower than about this place.
FAVOURITES = 2
SAFE_PLACE = 8
# The cosine by which a follow-up must itself bear on a rule that its context suggests.
FOLLOW_UP_MEANING = 0.2
# And by which "ok" or "thanks" must bear on a rule whose examples are of another sort.
COURTESY_MEANING = 0.45
# The weights were fitted where many messages have no rule, so "none of these" must weigh less.
# The more so for a new agent: a handful of examples never gives the certainty that hundreds do.
BENEFIT_WHEN_NEW, BENEFIT_WHEN_ESTABLISHED = 1.5, 1.0
ESTABLISHED = 200  # texts
# "Book a cleaning" is mostly about cleanings to an embedding, yet "book" marks another rule.
# A rival with such a claim on the text counts for this much more.
CLAIM = 5.0
# When no rule applies, the likeliest few are possible if they have this chance between them.
SHORTLIST = 3
SHORTLIST_CHANCE = 0.02
LEAST_CHANCE = 0.003  # for each
ASKS_LESS_WHEN_NEW = 3.2
MOSTLY_SHARED = 0.5


@dataclass(frozen=True)
class Fit:
    score: float
    """From 0 to 1. Rules that apply score from 0.5 upwards, the others below."""
    applies: bool
    is_possible: bool = False
    """No rule applies, and this one is likely enough to ask the customer about."""


def rank(query: Query, vectors: NDArray[np.float32], profiles: Sequence[Profile]) -> list[Fit]:
    """Return a fit for each profile, in order. `vectors` are those of `query.texts`."""
    usable = [profile for profile in profiles if profile.size]
    fits = iter(Ranking(query, vectors, usable).fits() if usable else ())
    return [next(fits) if profile.size else Fit(0.0, False) for profile in profiles]


class Ranking:
    """One message against its nominated rules, which are known by their positions."""

    def __init__(self, query: Query, vectors: Table, profiles: Sequence[Profile]) -> None:
        self.query, self.profiles = query, profiles
        self.spellings = query.spellings()
        self.signals = measure(self.spellings, np.asarray(vectors, np.float32), profiles)
        self.sizes = np.array([profile.size for profile in profiles], np.float32)
        self.odds = odds_against_none(self.signals, self.sizes)
        texts = float(self.sizes.sum())
        self.newness = max(0, 1 - texts / ESTABLISHED - 1 / texts)
        lasting = BENEFIT_WHEN_ESTABLISHED * min(1, texts / ESTABLISHED)
        self.benefit = BENEFIT_WHEN_NEW * self.newness + lasting
        self.whole = query.rows(Role.WHOLE)

        keys = [spelled.key for spelled in self.spellings]
        quoted = np.array([[key in p.own_keys for p in profiles] for key in keys])
        refused = np.array([[key in p.counter_keys for p in profiles] for key in keys])
        wordless = np.array([[not spelled.length] for spelled in self.spellings])
        unfit = (self.signals.objection > 0) | wordless

        # To an embedding, any short or chatty text is much like "hi".
        self.greeters = np.array([profile.greets for profile in profiles])
        for row, text in enumerate(query.texts):
            if self.greeters.any() and not has_greeting(text):
                self.odds[row, self.greeters] -= NO_GREETING
                unfit[row, self.greeters] |= is_courtesy(text)
            elif has_greeting(text) and is_courtesy(text):
                unfit[row] |= [profile.acknowledges for profile in profiles]
            if is_courtesy(text) and not has_greeting(text):
                is_far = self.signals.meaning[row] < COURTESY_MEANING
                unfit[row] |= is_far & [
                    bool(p.example_keys) and not p.acknowledges for p in profiles
                ]

        self.barred = refused | refused[0] | (unfit & ~quoted)
        self.quoted = quoted & ~self.barred

    def fits(self) -> list[Fit]:
        quoted, greeters = self._quoted(self.whole), _positions(self.greeters)
        chosen = quoted or self._with_follow_up(self._of_whole())
        if not quoted:
            for row in sorted(self.query.rows(Role.PART), key=lambda row: -self.odds[row].max()):
                chosen |= self._of_part(row, chosen)
            # "Hello, where is my order?" wants an answer, not a greeting.
            chosen = chosen - greeters or chosen
        chosen |= self._twins(chosen)
        # Nor does it want a greeting in place of a question about what it means.
        possible = self._possible() if not quoted and chosen <= greeters else set()
        chosen = set() if possible else chosen

        return [
            Fit(
                1.0 if rule in quoted else (value + (rule in chosen)) / 2,
                rule in chosen,
                rule in possible,
            )
            for rule, value in enumerate(self._strength().tolist())
        ]

    def _strength(self) -> Table:
        discounted = [self.odds[row] - DISCOUNT[r] for r in Role for row in self.query.rows(r)]
        odds = np.max(discounted, axis=0)
        # The neighbours of a clear request must not push a vaguer one off the list.
        # Nor may rules without examples, whose odds are raised, bury the nearest in meaning.
        nearness = np.where(self.barred, -1, self.signals.centre)
        favourites = (-np.vstack([self.odds, nearness])).argsort(axis=1)[:, :FAVOURITES]
        odds[favourites] = odds[favourites].clip(min=np.sort(odds)[-SAFE_PLACE:][0])
        return 1 / (1 + np.exp(-odds / SCORE_SPREAD))

    def _open_odds(self, rows: list[int]) -> Table:
        return np.where(self.barred[rows], -np.inf, self.odds[rows]).max(axis=0)

    def _quoted(self, rows: list[int]) -> set[int]:
        """Return the rules that have one of these texts, word for word."""
        return _positions(self.quoted[rows].any(axis=0))

    def _is_sure(self, odds: Table, best: int, row: int) -> bool:
        """Whether the rule is likely enough, against "none of these" and against its rivals."""
        overlap = self.signals.overlap
        rivalry = 1 - np.minimum(overlap, overlap[best])
        rivalry[self.signals.claims[row][best] & (rivalry == 1)] = np.exp(CLAIM)
        rivalry[[best, *self._twins({best})]] = 0
        # The odds of a rule without examples have been raised already, unless it stands alone.
        benefit = self.benefit if self.sizes[best] > 1 else BENEFIT_WHEN_NEW / self.sizes.sum()
        own, rest = np.exp(odds[best]), np.exp(-benefit) + rivalry @ np.exp(odds)
        return bool(own / (own + rest) >= self.query.sure)

    def _possible(self) -> set[int]:
        if is_courtesy(self.query.texts[0]):
            return set()
        parts = [self._open_odds([row]) - DISCOUNT[Role.PART] for row in self.query.rows(Role.PART)]
        weights = np.exp(np.max([self._open_odds(self.whole), *parts], axis=0))
        # A new agent answers more readily, and so has less cause to ask.
        chances = (
            weights / (np.exp(ASKS_LESS_WHEN_NEW * self.newness) + weights.sum()) * ~self.greeters
        )
        if np.sort(chances)[-SHORTLIST:].sum() < SHORTLIST_CHANCE:
            return set()
        return _positions(chances >= LEAST_CHANCE)

    def _of_whole(self) -> set[int]:
        odds = self._open_odds(self.whole)
        best = int(odds.argmax())
        beside = odds_beside_best(self.signals, self.sizes, self.spellings[0].length)
        others = _positions(((beside > 0) & ~self.barred & ~self.greeters)[self.whole].any(axis=0))
        if self._is_sure(odds, best, self.whole[0]):
            return others | {best}
        return (others - {best}) & _positions(self.signals.overlap >= MOSTLY_SHARED)

    def _of_part(self, row: int, chosen: set[int]) -> set[int]:
        if quoted := self._quoted([row]):
            return quoted
        odds = self._open_odds([row])
        best = int(odds.argmax())
        # Without a clear lead, the part only repeats a request that has its rule already.
        leads = all(odds[best] > odds[rule] + PART_LEAD for rule in chosen)
        expected = PART_BESIDE if chosen - _positions(self.greeters) else self._part_alone()
        return {best} if leads and self._is_sure(odds + expected, best, row) else set()

    def _part_alone(self) -> float:
        """Amid chatter a clause is the request. In a message on the subject it is often background.

        "I made a transfer yesterday" is no question about making transfers.
        """
        on_subject = np.log1p(np.exp(self._open_odds(self.whole)[~self.greeters]).sum())
        return PART_ALONE - min(float(on_subject), PART_AGAINST_WHOLE)

    def _with_follow_up(self, chosen: set[int]) -> set[int]:
        """Prefer a rule that fits the fragment in its context to one that fits it alone."""
        if not (rows := self.query.rows(Role.FOLLOW_UP)):
            return chosen
        alone, together = self._open_odds(self.whole), self._open_odds(rows)
        related = self.signals.meaning[self.whole].max(axis=0) >= FOLLOW_UP_MEANING
        related |= bool(FRAGMENT.search(self.query.texts[0]))
        odds = np.where(related & (together + self.benefit > 0), alone + together, -np.inf)
        best = int(odds.argmax())
        if odds[best] == -np.inf or any(alone[r] > alone[best] + FOLLOW_UP_SLACK for r in chosen):
            return chosen
        return {best}

    def _twins(self, chosen: set[int]) -> set[int]:
        """Return the rules with the very examples of a chosen one, or its very condition."""

        def identity(profile: Profile) -> frozenset[str]:
            return profile.example_keys or profile.own_keys

        identities = {identity(self.profiles[rule]) for rule in chosen}
        return {
            rule
            for rule, profile in enumerate(self.profiles)
            if identity(profile) in identities and not self.barred[0, rule]
        }


def _positions(mask: NDArray[np.bool_]) -> set[int]:
    return set(np.flatnonzero(mask).tolist())
