"""Which figures follow from the sources: those that stand there, and those worked out of them."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property

from chat.engine.sums import DATE, DAY, TIME, Sum, Term, minutes_in
from guidelines.notices import notice
from guidelines.text import numbers
from guidelines.text.cues import written_date
from guidelines.text.phrases import CHINESE, mentions, plain
from guidelines.text.values import amounts, times

SMALL = 12  # a count that words such as "both" or "the three of us" give
FORTNIGHT = 14
MOST_SCALED = 200  # amounts such as "5万" that are read in the sources; others need a working
MOST_UNSOURCED_TERMS = 3
# Time, storage, and length, mass and volume to metric. Powers of ten are units too.
UNITS = [Decimal(n) for n in (24, 30, 52, 60, 365, 1024, 1440, 3600, 16, 1.8, 2.54, 30.48, 0.3048)]
UNITS += [Decimal(n) for n in (1.609344, 0.45359237, 28.349523, 3.785412, 0.9144)]
OFFSETS = (1, 100, 32)  # as in 1 + 0.1, 100 - 15, and degrees Fahrenheit
CLOCK = re.compile(r"(?<![0-9.,:])([0-9]{1,2})(?:[:.]([0-9]{2})(?![0-9])|(?=[点點时時]))")
ZONED_TIME = re.compile(rf"{DATE.pattern}[T ][0-9:.]{{5,15}}(?:Z|[+-][0-9]{{2}}:?[0-9]{{2}})")
# "2." or "**Option 2:**" at the start of a line.
LABEL = re.compile(r"^[^\w\n]*(?:[^\W\d]+ ?){0,2}([0-9]{1,2})(?:[.)]\s|[:、*(]| [-–(])", re.M)


@dataclass(frozen=True)
class Working:
    """How a model says that a figure follows from the sources."""

    sum: str
    figure: str
    quote: str = ""  # for terms that were given in words

    def __str__(self) -> str:
        return f"{self.sum or f'“{self.quote}”'} = {self.figure}"


class Figures:
    """The figures that may be stated."""

    def __init__(self, sources: str, now: datetime, list_lengths: Iterable[int] = ()) -> None:
        self.sources, self.now, self.list_lengths = sources, now, set(list_lengths)
        self.known = numbers.numbers_in(sources) | {Decimal(0), Decimal(now.year)}
        scaled = [*dict.fromkeys(amounts.SCALED.findall(sources))][:MOST_SCALED]
        self.known.update(*map(amounts.values_of, scaled))
        self._times: set[str] = set()
        self._add_hours(sources)
        for written in {found[0] for found in ZONED_TIME.finditer(sources)}:
            with suppress(ValueError, OverflowError):
                self._add(
                    f"{datetime.fromisoformat(written).astimezone(now.tzinfo):%Y-%m-%d %H:%M}"
                )

    @cached_property
    def plain_sources(self) -> str:
        return plain(self.sources)

    def is_quoted(self, quote: str) -> bool:
        """Word by word, since models shorten and reorder what they quote."""
        found = words(plain(quote))
        return bool(found) and all(mentions(self.plain_sources, word) for word in found)

    def has(self, value: Decimal) -> bool:
        spelt = numbers.spellings(value)
        return value in self.known or any(mentions(self.plain_sources, form) for form in spelt)

    def accept(self, workings: Iterable[Working]) -> dict[str, str]:
        """Take in those that hold, in order. Returns why not, for each other figure."""
        faults = {}
        for working in workings:
            if fault := self._fault_of(working):
                faults[working.figure] = fault
            else:
                self._add(working.figure)
        return faults

    def unsupported(self, text: str) -> list[str]:
        # The model is told the date and time. Their digits vouch for no other figure.
        text = written_date(self.now.date()).sub(" ", unicodedata.normalize("NFKC", text))
        counted = 0
        for label in map(int, LABEL.findall(text)):
            counted += label == counted + 1
        numbering = set(map(Decimal, range(counted + 1)))
        text = amounts.SCALED.sub(self._unless_known_amount, text)
        found = numbers.NUMBER.findall(CLOCK.sub(self._unless_known_time, text))
        return [w for w in dict.fromkeys(found) if not self._supports(w, numbering)]

    def _supports(self, written: str, numbering: set[Decimal]) -> bool:
        if not (values := numbers.readings(written)):
            return all(map(self.has, numbers.parts(written)))
        return any(v in numbering or self.has(v) or self._is_rounded(v) for v in values)

    def _is_rounded(self, figure: Decimal) -> bool:
        half = Decimal(5).scaleb(int(figure.as_tuple().exponent) - 1)
        # Three decimals are more often a thousands group, read the other way.
        exact = (value for value in self.known if value.as_tuple().exponent != -3)
        return any(abs(value - figure) <= half for value in exact)

    def _add(self, figure: str) -> None:
        self.known |= numbers.numbers_in(figure)
        self._add_hours(figure)

    def _add_hours(self, text: str) -> None:
        for hour, minute, _ in TIME.findall(text):
            self.known.add(Decimal(int(hour) % 12 or 12))
            self._times |= {f"{h}:{minute}" for h in (int(hour), int(hour) % 12, int(hour) + 12)}

    def _unless_known_amount(self, amount: re.Match[str]) -> str:
        """5.5万 and "55 ribu" are what 55,000 says."""
        return " " if any(map(self.has, amounts.values_of(amount[0]))) else amount[0]

    def _unless_known_time(self, time: re.Match[str]) -> str:
        """19:00 is what "7 in the evening" says."""
        hour, minute = int(time[1]), Decimal(time[2] or 0)
        is_now = hour in (self.now.hour, self.now.hour % 12) and minute == self.now.minute
        if is_now and "." not in time[0]:  # 9.41 may be a price
            return ""
        is_known = self.has(Decimal(hour)) or (12 < hour < 24 and self.has(Decimal(hour - 12)))
        is_known |= hour == 12 and any(mentions(self.plain_sources, word) for word in times.FIXED)
        # 14.30 is a time in Indonesian, and may be a price anywhere.
        is_time = "." not in time[0] or f"{hour}:{time[2]}" in self._times
        return "" if is_known and is_time and self.has(minute) else time[0]

    def _fault_of(self, working: Working) -> str:
        quote = working.quote if self.is_quoted(working.quote) else ""
        try:
            if quote and self._is_said(working.figure, quote):
                return ""
            made = Sum(working.sum, self.now)
            is_right = made.gives(working.figure)
        except ValueError:
            return notice("sum_unreadable", "“%(sum)s” is not a sum.", sum=working.sum)
        if not is_right:
            return notice("sum_wrong", "%(sum)s does not give %(figure)s.", **vars(working))
        unsourced = [term for term in made.terms if not self._is_sourced(term, quote)]
        in_time = any(term.is_moment for term in made.terms)
        if len(unsourced) < min(len(made.terms), MOST_UNSOURCED_TERMS + 1):
            unsourced = [term for term in unsourced if not _is_common_knowledge(term, in_time)]
        if not unsourced:
            return ""
        return notice(
            "sum_unsourced",
            "In %(sum)s, %(term)s appears in no source.",
            sum=working.sum,
            term=unsourced[0].written,
        )

    def _is_said(self, figure: str, quote: str) -> bool:
        """Whether these words could give the figure with no sum, as "half past three" does."""
        if (moment := minutes_in(figure)) is None:
            return any(_could_spell(quote, value) for value in numbers.numbers_in(figure))
        if (day := DATE.search(figure)) and not 0 <= int(day[1]) - self.now.year <= 1:
            return False
        if not TIME.search(figure):
            return not DATE.search(quote)  # a written date is no other date
        # "A quarter to four" names the next hour. Noon and midnight name none.
        hour, minute = divmod(moment % DAY, 60)
        hours = {h % cycle or cycle for h in (hour, hour + bool(minute)) for cycle in (12, 24)}
        written = numbers.numbers_in(quote)
        named = any(h in written or is_spelt(Decimal(h), quote) for h in hours)
        is_free = minute % 5 == 0 and not TIME.search(quote)
        return (named or moment % (DAY // 2) == 0) and (is_free or minute in written)

    def _is_sourced(self, term: Term, quote: str) -> bool:
        if term.is_moment:
            return not self.unsupported(term.written) or bool(
                quote and self._is_said(term.written, quote)
            )
        counts = term.value in self.list_lengths or (
            term.value <= min(SMALL, max(self.list_lengths, default=0))
        )
        return counts or self.has(term.value) or is_spelt(term.value, quote)


def words(text: str) -> list[str]:
    return CHINESE.findall(text) + CHINESE.sub(" ", text).split()


def is_spelt(value: Decimal, quote: str) -> bool:
    text = plain(quote)
    forms = numbers.spellings(value, numbers.every_language())
    return bool(text) and any(mentions(text, form) for form in forms)


def may_mean(quote: str, value: Decimal) -> bool:
    """Whether these words could give this number. What they do mean is for a model to say."""
    if written := numbers.numbers_in(quote):
        return any(n and (is_power_of_ten(value / n) or value == n + 12 < 24) for n in written)
    return value <= SMALL or _could_spell(quote, value)


def _could_spell(quote: str, value: Decimal) -> bool:
    """As "both", 兩萬 and "2 miliar" do."""
    if written := numbers.numbers_in(quote):
        return any(n and value >= 100 * n and is_power_of_ten(value / n) for n in written)
    said = set(words(plain(quote)))
    in_part = any(said.intersection(words(form)) for form in numbers.spellings(value))
    return value in (1, 2) or in_part or is_spelt(value, quote)


def is_power_of_ten(value: Decimal) -> bool:
    return value.normalize().as_tuple().digits == (1,)


def _is_common_knowledge(term: Term, in_time: bool) -> bool:
    value = term.value
    if term.is_moment:
        return False
    is_whole = value == value.to_integral_value()
    if in_time and ((is_whole and value <= FORTNIGHT) or value in (15, 30, 45, 60)):
        return True  # days to "next Friday", and minutes to "half past"
    if not term.scales:
        return value in OFFSETS
    near = any(min(abs(value / unit - 1), abs(value * unit - 1)) < 0.01 for unit in UNITS)
    return near or is_power_of_ten(value) or (is_whole and value <= SMALL)
