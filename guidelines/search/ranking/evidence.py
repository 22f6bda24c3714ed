"""Weigh the signals into log-odds: above zero, a rule is likelier to apply than not.

The weights are two logistic fits by benchmarks/fit_ranking.py, with the default embedder, over one
mixture of rulebooks. They hold for every agent; nothing is fitted to a site.
"""

import numpy as np
from numpy.typing import NDArray

from guidelines.search.ranking.signals import Signals, Table

Terms = dict[str, NDArray[np.floating]]

AGAINST_NONE = {
    "base": 0.55,
    "vote_root": 9.48,
    "centre": 2.89,
    "meaning": 4.12,
    "usual_meaning": -13.27,
    "keyword": 0.4,
    "unknown": -0.89,
    "negation": -0.73,
    "few": 4.63,
    "lone": -3.8,
    "brevity": -2.95,
}
BESIDE_BEST = {
    "base": -6.62,
    "vote": 3.64,
    "vote_root": 4.01,
    "plain_vote": 3.24,
    "keyword": 1.3,
    "centre": 1.39,
    "overlap": 0.54,
    "short": -2.14,
}
# Not fitted, since no public set has counter-examples: a clear one outweighs a good match.
OBJECTION = 20
# Not fitted either: a rule that shares no example is more often a neighbour than a second match.
APART = 2.0
# Among rules that do share examples, missing one is worse than adding one at a chance of 40%.
TOGETHER = 0.4


def terms_against_none(signals: Signals, sizes: Table) -> Terms:
    """`sizes` counts each rule's own texts."""
    return {
        "base": np.ones_like(sizes),
        # The first of a vote counts most, which sets a weak rule apart from those with none.
        "vote_root": np.sqrt(signals.vote.clip(0)),
        "centre": signals.centre,
        "meaning": signals.meaning,
        # Where all of a business's messages sound alike, being near one of them proves less.
        "usual_meaning": np.full_like(sizes, signals.usual_meaning),
        "keyword": signals.keyword,
        "unknown": signals.unknown,
        # "I cannot join" is much like "how do I join", and wants another answer.
        "negation": signals.negation,
        # Every signal is weaker for a rule with few texts, which would crowd it out.
        "few": 1 / sizes,
        # With next to nothing to compare it with, a rule gets the whole vote for any text.
        "lone": np.full_like(sizes, 1 / sizes.sum()),
        # Very short texts all embed close together: "hi" is near "blue" and "12345".
        "brevity": signals.brevity,
    }


def terms_beside_best(signals: Signals, sizes: Table, words: float) -> Terms:
    vote = signals.marked_vote.clip(max=1)
    return {
        "base": np.ones_like(sizes),
        "vote": vote,
        "vote_root": np.sqrt(vote.clip(0)),
        "plain_vote": signals.vote.clip(0, 1),
        "keyword": signals.keyword,
        "centre": signals.centre,
        "overlap": signals.overlap,
        "short": np.full_like(sizes, 1 / max(words, 1)),
    }


def odds_against_none(signals: Signals, sizes: Table) -> Table:
    """Weigh each rule against "none of these"."""
    return _weigh(terms_against_none(signals, sizes), AGAINST_NONE) - OBJECTION * signals.objection


def odds_beside_best(signals: Signals, sizes: Table, words: float) -> Table:
    """Weigh each rule as a second match for texts that another rule has won."""
    terms = terms_beside_best(signals, sizes, words)
    return _weigh(terms, BESIDE_BEST) + np.where(signals.overlap > 0, TOGETHER, -APART)


def _weigh(terms: Terms, weights: dict[str, float]) -> Table:
    return np.asarray(sum(weights[name] * term for name, term in terms.items()))
