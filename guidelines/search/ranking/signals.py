"""Measure how a message relates to each nominated rule.

The main signal is a kernel ridge regression, fitted afresh to the texts nearest the message.
It learns what tells these particular rules apart, and leaves no state for an edit to outdate.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from guidelines.index.profile import Profile
from guidelines.search.ranking.whitening import whitened
from guidelines.text.cues import NEGATION
from guidelines.text.spelling import Spelling, unit_grams

Table = NDArray[np.float32]

# These two bound the work, however many examples the rules have.
ROWS_A_RULE = 40
ROWS = 300

SHARPNESS = 2.0
SPELLING = 0.5
RIDGE = 0.4
MARKS = 0.6
# The share of texts that rules must have in common before marks are worth a second regression.
OVERLAPPING = 0.1
# A text is foreign if the rules use under this share of its words. Fewer words may be a typo.
FAMILIAR = 0.15
FOREIGN_WORDS = 3
# A word marks a rule if it is this exclusive to it, and in this share of its texts.
MARK_EXCLUSIVE, MARK_SHARE = 0.7, 0.25
# What an agent's examples are taken to be like until it has some, and the range that was fitted.
PRESUMED_COSINES = [0.6] * 5
USUAL_MEANING = (0.55, 0.8)


@dataclass(frozen=True)
class Signals:
    """Tables with a row for each text of the query and a column for each rule."""

    vote: Table
    """The regression's estimate that the text belongs to the rule, roughly 0 to 1."""
    marked_vote: Table
    """The same with more weight on single words, which tell apart rules that share examples."""
    centre: Table
    """Cosine to the middle of the rule's texts."""
    meaning: Table
    """Cosine to the rule's nearest text."""
    keyword: Table
    """How exclusively the text's most telling word belongs to the rule."""
    claims: Sequence[NDArray[np.bool_]]
    """For each text, rule by rule: whether the first never uses a word that marks the second."""
    brevity: Table
    """1 when the text and the rule's nearest text are single words, towards 0 when longer."""
    unknown: Table
    """The share of the text's words that no rule uses. It has one column."""
    negation: Table
    """1 when the text says "not" and none of the rule's texts does."""
    usual_meaning: float
    """What `meaning` the rules' own examples get when each is left out in turn."""
    objection: Table
    """How much nearer a counter-example is than the rule's own texts; 0 when it is not."""
    overlap: Table
    """From 0 to 1, how far a rule shares examples. Staff mean such rules to apply together."""


def measure(spellings: Sequence[Spelling], vectors: Table, profiles: Sequence[Profile]) -> Signals:
    """Compare texts with profiles, each of which has at least one condition or example."""
    grams = _grams(spellings)
    known, known_vectors, owners = _gather(vectors, profiles)
    known_grams = _grams(known)
    meaning, spelling = vectors @ known_vectors.T, grams @ known_grams.T
    # Across languages spelling says nothing, and a regression that leans on it is misled.
    unknown = _unknown(spellings, profiles)
    is_foreign = len(spellings[0].stems) >= FOREIGN_WORDS and unknown.min() > 1 - FAMILIAR
    weight = 0 if is_foreign else SPELLING
    likeness = _kernel(meaning, spelling, weight)

    # Each text of the query gets its share of the rows.
    places = (-likeness).argsort(axis=1).argsort(axis=1).min(axis=0)
    rows = places.argsort(kind="stable")[:ROWS]
    labels, near_grams = owners.astype(np.float32), known_grams[rows]
    to_near, among_near = whitened(vectors, known_vectors[rows], labels[rows])
    asked = _kernel(to_near, spelling[:, rows], weight)
    kernel = _kernel(among_near, near_grams @ near_grams.T, weight)
    kernel[np.diag_indices_from(kernel)] += RIDGE
    vote = marked_vote = np.linalg.solve(kernel, asked.T).T @ labels[rows]
    if (owners[rows].sum(axis=1) > 1).mean() >= OVERLAPPING:
        marks, near_marks = _marks(spellings, [known[row] for row in rows], labels[rows])
        marked = asked + marks @ near_marks.T
        marked_vote = np.linalg.solve(kernel + near_marks @ near_marks.T, marked.T).T @ labels[rows]

    # Each rule's rows side by side, so that one pass finds every rule's best.
    rules, members = np.nonzero(owners.T)
    starts = np.searchsorted(rules, np.arange(len(profiles)))

    def best(table: Table) -> Table:
        return np.maximum.reduceat(table[:, members], starts, axis=1)

    own_likeness = best(likeness)
    is_nearest = likeness[:, members] == own_likeness[:, rules]
    lengths = np.array([spelled.length for spelled in known])[members] * is_nearest
    lengths = np.maximum.reduceat(lengths, starts, axis=1)
    lengths = np.maximum(lengths, [[max(spelled.length, 1)] for spelled in spellings])
    together = labels.T @ labels
    counts = _word_counts(spellings, known, labels)
    negates = [bool(NEGATION.search(spelled.key)) for spelled in spellings]
    return Signals(
        vote=vote,
        marked_vote=marked_vote,
        centre=vectors @ np.array([profile.centre for profile in profiles]).T,
        meaning=best(meaning),
        keyword=np.array([_exclusive(*found).max(axis=0, initial=0) for found in counts]),
        claims=[_claims(*found, labels.sum(axis=0)) for found in counts],
        brevity=(1 / lengths).astype(np.float32),
        unknown=unknown,
        negation=np.outer(negates, [not p.negates for p in profiles]).astype(np.float32),
        usual_meaning=_usual_meaning(profiles),
        objection=(_counter_likeness(vectors, grams, profiles, weight) - own_likeness).clip(0),
        overlap=(together.sum(axis=0) / together.diagonal() - 1).clip(0, 1),
    )


def _kernel(meaning: Table, spelling: Table, weight: float) -> Table:
    return np.exp(SHARPNESS * (meaning - 1)) + weight * spelling


def _unknown(spellings: Sequence[Spelling], profiles: Sequence[Profile]) -> Table:
    used = frozenset[str]().union(*(profile.stems for profile in profiles))
    shares = [[len(spelled.stems - used) / max(len(spelled.stems), 1)] for spelled in spellings]
    return np.array(shares, np.float32)


def _usual_meaning(profiles: Sequence[Profile]) -> float:
    cosines = np.concatenate([PRESUMED_COSINES, *(p.example_cosines for p in profiles)])
    return float(np.clip(cosines.mean(), *USUAL_MEANING))


def _grams(spellings: Sequence[Spelling]) -> Table:
    return unit_grams(np.array([spelled.grams for spelled in spellings]))


def _nearest_rows(vectors: Table, among: Table) -> Sequence[int]:
    if len(among) <= ROWS_A_RULE:
        return range(len(among))
    return (-(among @ vectors.T).max(axis=1)).argsort()[:ROWS_A_RULE].tolist()


def _gather(
    vectors: Table, profiles: Sequence[Profile]
) -> tuple[list[Spelling], Table, NDArray[np.bool_]]:
    """List the rules' distinct texts, their vectors, and which rules each belongs to."""
    found: dict[str, tuple[Spelling, Table]] = {}
    for profile in profiles:
        for row in _nearest_rows(vectors, profile.vectors[: profile.size]):
            spelled = profile.spellings[row]
            found.setdefault(spelled.key, (spelled, profile.vectors[row]))
    # A fixed order keeps the result independent of the order of nomination.
    rows = {key: row for row, key in enumerate(sorted(found))}
    owners = np.zeros((len(rows), len(profiles)), bool)
    for column, profile in enumerate(profiles):
        owners[[rows[key] for key in profile.own_keys if key in rows], column] = True
    known_vectors = np.array([found[key][1] for key in rows], np.float32)
    return [found[key][0] for key in rows], known_vectors, owners


def _uses(stems: Iterable[str], spellings: Sequence[Spelling]) -> Table:
    """Text by stem: 1 where the text has it."""
    columns = {stem: n for n, stem in enumerate(stems)}
    wanted = frozenset(columns)
    uses = np.zeros((len(spellings), len(columns)), np.float32)
    for row, spelled in enumerate(spellings):
        for stem in wanted & spelled.stems:
            uses[row, columns[stem]] = 1
    return uses


def _word_counts(
    spellings: Sequence[Spelling], known: Sequence[Spelling], labels: Table
) -> list[tuple[Table, Table]]:
    """For each text, word by word: how many texts of each rule use it, and how many in all."""
    stems = sorted({stem for spelled in spellings for stem in spelled.stems})
    uses = _uses(stems, known).T
    by_rule, in_all = uses @ labels, uses.sum(axis=1, keepdims=True)
    return [(by_rule[has], in_all[has]) for has in _uses(stems, spellings) > 0]


def _exclusive(by_rule: Table, in_all: Table) -> Table:
    # The added 1 keeps a word that was seen once from counting as proof.
    return by_rule / (in_all + 1)


def _claims(by_rule: Table, in_all: Table, sizes: Table) -> NDArray[np.bool_]:
    marks = (_exclusive(by_rule, in_all) >= MARK_EXCLUSIVE) & (by_rule >= MARK_SHARE * sizes)
    marks, unused = marks[marks.any(axis=1)], by_rule[marks.any(axis=1)] == 0
    return unused.T @ marks


def _marks(
    spellings: Sequence[Spelling], known: Sequence[Spelling], labels: Table
) -> tuple[Table, Table]:
    """Each text's words, weighted by how well their presence alone predicts some rule."""
    stems = sorted({stem for spelled in known for stem in spelled.stems})
    uses = _uses(stems, known)
    agreement = 2 * uses.T @ labels / (uses.sum(axis=0)[:, None] + labels.sum(axis=0) + 1)
    weights = MARKS * agreement.max(axis=1)
    return _uses(stems, spellings) * weights, uses * weights


def _counter_likeness(
    vectors: Table, grams: Table, profiles: Sequence[Profile], weight: float
) -> Table:
    # A counter-example stays out of the regression: it says nothing about other rules.
    likeness = np.full((len(vectors), len(profiles)), -1, np.float32)
    for column, profile in enumerate(profiles):
        if profile.counters:
            rows = [
                profile.size + n for n in _nearest_rows(vectors, profile.vectors[profile.size :])
            ]
            spelling = grams @ _grams([profile.spellings[row] for row in rows]).T
            meaning = vectors @ profile.vectors[rows].T
            likeness[:, column] = _kernel(meaning, spelling, weight).max(axis=1)
    return likeness
