"""How many conditions there is room for in a prompt."""

from collections.abc import Collection

from guidelines.specs import GuidelineSpec

TOKENS_AROUND = 2  # a condition's number and its line break
SHORTEST = TOKENS_AROUND + 2
USUAL = 13  # a condition of 55 letters
STRETCH = 4


def tokens(rules: Collection[GuidelineSpec]) -> float:
    return sum(map(tokens_of, rules))


def tokens_of(rule: GuidelineSpec) -> float:
    """An estimate, as providers' tokenizers differ. Chinese takes far more for each character."""
    plain = len(rule.condition.encode("ascii", "ignore"))
    return TOKENS_AROUND + plain / 5 + (len(rule.condition) - plain) * 0.85


def usually_fit(count: int, budget: int) -> bool:
    return count * USUAL <= budget


def fits_whole(rules: Collection[GuidelineSpec], budget: int) -> bool:
    """A rulebook of no more rules than usually fit is not cut for being wordy, within reason."""
    is_short = usually_fit(len(rules), budget)
    return tokens(rules) <= budget * (STRETCH if is_short else 1)
