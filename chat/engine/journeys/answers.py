"""Which of a journey's answers a message gives: read by code, or read by a model and checked."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from chat.engine.extraction import Words, find_value, kind_of, only_value
from chat.engine.figures import may_mean
from chat.engine.grounding import holds
from chat.engine.journey_offers import Quoted
from chat.engine.journeys.questions import Questions
from guidelines.text import cues, phrases
from guidelines.text.phrases import plain
from guidelines.text.values import free_text, times
from guidelines.text.values.found import TAKEN, Found, lower, without
from journeys.specs import END, START

MONEY = re.compile(
    r"[$€£¥]|rp|usd|idr|rmb|dollar|euro|pound|rupiah|[元块万]|"
    r"[0-9] ?(?:k|rb|jt|ribu|juta)"
)
# A number with one of these after it measures something else.
OTHER_UNIT = re.compile(
    r" ?(?:%|(?:min|hour|day|week|month|year|time|menit|jam|hari|tahun|kali)|"
    r"分钟|个?小时|[天岁次年])"
)
LENGTHS_OF_TIME = [
    rf"(?:(?<![a-z])(?:{latin})(?![a-z])|{chinese})"
    for latin, chinese in [
        ("min(?:ute)?s?|menit", "分钟"),
        ("h(?:ou)?rs?|jam", "个?(?:小时|钟头)"),
        ("days?|nights?|hari|malam", "[天晚]"),
        ("weeks?|wks?|minggu|pekan", "周|个?(?:星期|礼拜)"),
        ("months?|bulan", "个月"),
        ("years?|yrs?|tahun", "年"),
    ]
]
COUNTED = re.compile(r" ?([^\W\d]+)")
FOR = re.compile(r"\b(?:for|untuk|buat|of|we are|we're) $")
# What customers call an answer of each kind, whatever staff have named it.
KIND_WORDS = {
    "date": r"\b(?:date|day|tanggal|hari)(?:nya)?\b|日期",
    "time": r"\b(?:time|jam|waktu)(?:nya)?\b|时间",
    "phone": r"\b(?:phone|mobile|my number|telepon|hp)(?:nya)?\b|电话|手机",
    "email": r"\be-?mail(?:nya)?\b|邮箱",
}
VAGUE_WORDS = {"id", "no", "of", "the", "number", "num", "new", "count", "size"}


class Hearing:
    """The turn's message, heard at one state of a journey."""

    def __init__(self, questions: Questions, state: str, known: Mapping[str, Any]) -> None:
        self.questions, self.state, self.known = questions, state, known
        self.situation = situation = questions.situation
        self.message = situation.turn.message
        self.words = Words(self.message, situation)
        self.asked = questions.asked_at(state)
        if questions.graph.kind(state) == "tool":
            self.asked = {name for need in situation.before.needs for name in need.missing}
        self.corrects = phrases.corrects(self.message) or self._has_second_thought()
        name = questions.named.get(state, "")
        self.text_name = (
            name if name not in questions.schemas else ""
        )  # if free words are asked for

    def _has_second_thought(self) -> bool:
        """ "Sorry, 6" corrects, and "sorry, where is table 6?" does not."""
        numberless = cues.NUMBER_WORD.sub("", re.sub("[0-9]", "", phrases.plain(self.message)))
        return phrases.has_second_thought(self.message) and _says_nothing(numberless)

    @property
    def is_only_values(self) -> bool:
        """It has no words but those that go with its values."""
        rest = re.sub("|".join(times.PARTS_OF_DAY), "", lower(self.rest))
        for words in self.new_words.values():
            rest = cues.LABELS_NAME.sub("", rest.replace(lower(words), ""))
            rest = cues.MAY_LABEL_NAME.sub("", rest)
        for name in [*self._places, *self.new_words]:
            rest = re.sub("|".join(self._labels(name)), "", rest)
        return bool(self._places) and _says_nothing(rest)

    @cached_property
    def values(self) -> dict[str, Any]:
        """All but free text."""
        read = {name: found.value for name, found in self._places.items()}
        return {name: v for name, v in read.items() if not self.questions.fault(name, v)}

    @property
    def rest(self) -> str:
        """The message without those values."""
        return without(self.words.text, self._places.values())

    @property
    def fault(self) -> tuple[str, str] | None:
        faults = (self.questions.fault(name, found.value) for name, found in self._places.items())
        return next(filter(None, faults), None)

    @property
    def changed(self) -> set[str]:
        """The earlier answers that it gives another value."""
        given = self.values | self.new_words
        return {n for n, v in given.items() if self.known.get(n, v) != v} - self.asked

    @cached_property
    def _places(self) -> dict[str, Found]:
        """Each value goes to one answer: the one named beside it, or asked for, or alone to fit."""
        schemas = self.questions.schemas
        if self._reworded and not any(map(free_text.is_for_a_name, self._reworded)):
            return {}  # the 12 in a new address is no other answer
        free = {name: self._find(name) for name in schemas}
        places: dict[str, Found] = {}

        def give(name: str, found: list[Found]) -> None:
            if name not in places and only_value(found) is not None and self._is_one(found):
                places[name] = found[0]
                for other, own in free.items():
                    free[other] = [f for f in own if not any(_overlap(f, g) for g in found)]

        for name in schemas:
            give(name, self._newest(name, [f for f in free[name] if self._is_labelled(name, f)]))
        for name in sorted(self.asked & schemas.keys(), key=lambda n: (n in self.known, n)):
            later = [n for n in schemas if n != name and free[n] == free[name]]
            if len(later) == 1 and later[0] not in self.known and self._is_period(free[name]):
                give(name, free[name][:1])
                give(later[0], free[later[0]])
            give(name, free[name])
        unasked = {
            name: self._newest(name, [f for f in found if self._counts_unasked(name, f)])
            for name, found in free.items()
            if name not in places and name not in self.asked
        }
        for name, found in unasked.items():
            rivals = [f for other, own in unasked.items() if other != name for f in own]
            if not any(_overlap(f, g) for f in found for g in rivals):
                give(name, found)
        return places if self._may_hold_values(places) else {}

    def _find(self, name: str) -> list[Found]:
        found = self.words.find(self.questions.schemas[name], is_asked=name in self.asked)
        found = [replace(f, value=None) if self._in_other_unit(name, f) else f for f in found]
        fitting = ([r for r in f.readings if not self.questions.fault(name, r)] for f in found)
        # Where only evenings are taken, "at 7" is 19:00.
        return [
            replace(each, value=fits[0]) if len(fits) == 1 else each
            for each, fits in zip(found, fitting, strict=True)
        ]

    @property
    def is_in_other_unit(self) -> bool:
        names = self.asked & self.questions.schemas.keys()
        return any(self._in_other_unit(name, found) for name in names for found in self._find(name))

    def _in_other_unit(self, name: str, found: Found) -> bool:
        """ "3 months" is no answer to "How many weeks?"."""
        after = self.words.lower[found.end :].lstrip(" -")
        given = next((unit for unit in LENGTHS_OF_TIME if re.match(unit, after)), None)
        if found.kind != "number" or not given:
            return False
        last = self.situation.turn.history[-1:] if name in self.asked else []
        question = lower(" ".join([name.replace("_", " "), *(message.text for message in last)]))
        asked = [unit for unit in LENGTHS_OF_TIME if re.search(unit, question)]
        return bool(asked) and given not in asked

    def readings(self, name: str) -> list[str]:
        """What the message may have meant for an answer that it left open."""
        found = self._find(name) if name in self.questions.schemas else []
        return [r for f in found[:1] for r in f.readings if not self.questions.fault(name, r)]

    def _is_one(self, found: list[Found]) -> bool:
        """ "2 adults and 2 kids" counts two things, though the numbers are equal."""
        after = (COUNTED.match(self.words.lower, f.end) for f in found if f.kind == "number")
        return len({word[1] for word in after if word}) < 2

    def _is_period(self, found: list[Found]) -> bool:
        """ "3 May to 5 May" answers two questions."""
        if [each.kind for each in found] != ["date", "date"]:
            return False
        return bool(
            re.search("to|til|sampai|[-到至]", self.words.lower[found[0].end : found[1].start])
        )

    def _newest(self, name: str, found: list[Found]) -> list[Found]:
        """ "From 4 to 6" names the old value too."""
        return [each for each in found if each.value != self.known.get(name)] or found

    def _may_hold_values(self, places: dict[str, Found]) -> bool:
        """Where free words are asked for, the 12 in an address changes nothing."""
        if not self.text_name or self.corrects or free_text.is_for_a_name(self.text_name):
            return True
        return any(self._is_labelled(name, found) for name, found in places.items()) and (
            phrases.is_brief(self.message)
        )

    def _labels(self, name: str) -> list[str]:
        said = plain(re.sub("_|(?<=[a-z])(?=[A-Z])", " ", name))
        own = [re.escape(w.removesuffix("s")) for w in said.split() if w not in VAGUE_WORDS]
        labels = [rf"(?<![a-z]){word}(?:s|nya)?(?![a-z])" for word in own if word]
        labels += [cues.NAME.pattern] * free_text.is_for_a_name(name)
        return labels + [cues.PEOPLE.pattern] * bool(cues.PEOPLE.search(said))

    def _is_labelled(self, name: str, found: Found) -> bool:
        if not (labels := "|".join(self._labels(name))) or found.kind == "choice":
            return False
        before, after = self.words.lower[: found.start], self.words.lower[found.end :]
        if found.kind == "number" and re.match(rf" ?(?:{labels})", after):
            return True
        link = r"(?: ?(?:[:=]|is|to|of|on|should be|jadi|是|改[成为到])|(?<=[a-z]) ?)"
        named = re.search(rf"(?:{labels})(?: date)?{link} ?$", before := before[-60:])
        # In "2 adults 3 children" the adults have their number already.
        return named is not None and not re.search(r"[0-9] ?$", before[: named.start()])

    def _counts_unasked(self, name: str, found: Found) -> bool:
        if found.kind != "number":
            return True
        text, graph = self.words.lower, self.questions.graph
        if OTHER_UNIT.match(text, found.end):
            return False
        answer = self.questions.declared.get(name)
        if answer and answer.kind == "amount":
            if MONEY.search(text[max(0, found.start - 4) : found.end + 8]):
                return True
        elif cues.PEOPLE.pattern in self._labels(name) and FOR.search(text[: found.start]):
            return not re.match(
                " (?!on|at|tom|ton|tod|please|in|this|next)[a-z]", text[found.end :]
            )
        is_open = self.state != START and not self.asked
        is_summing_up = is_open and (graph.confirms(self.state) or graph.kind(self.state) == "tool")
        is_over = self.state == END or (is_open and graph.is_last(self.state))
        return name in self.known and bool(self.corrects or is_summing_up or is_over)

    @cached_property
    def new_words(self) -> dict[str, str]:
        """The free text that it gives without being asked."""
        return self._reworded or self._new_name()

    @cached_property
    def _reworded(self) -> dict[str, str]:
        texts = set(self.questions.named.values()) - self.questions.schemas.keys() - self.asked
        for name in sorted(texts & self.known.keys()):
            new = free_text.instead_of(str(self.known[name]), self.message, name)
            if not new and self.named_for_change() == name:
                new = free_text.replacement(self.message, name)
            if new:
                return {name: new}
        return {}

    def _new_name(self) -> dict[str, str]:
        """ "My name is Ana" gives a name wherever it is said."""
        texts = [n for n in self.questions.named.values() if n not in self.questions.schemas]
        names = {n for n in texts if free_text.is_for_a_name(n)} - {self.text_name}
        if len(names) != 1:
            return {}
        clauses = re.split("[,，;；]", self.message)
        name = next(filter(None, map(free_text.introduced, clauses)), None)
        [label] = names
        if not name and label not in self.known and (self._places or self.state == START):
            name = free_text.name_in_request(self._typed_rest)
        return {label: name} if name else {}

    @property
    def _typed_rest(self) -> str:
        # Places are in the normal form of the message, which nearly always has its length.
        typed = self.message if len(self.message) == len(self.words.text) else self.words.text
        return without(typed, self._places.values())

    @cached_property
    def text(self) -> str | None:
        """The free words that were asked for, without the clauses that give other answers."""
        if not self.text_name or self._reworded:
            return None
        if not self._places:
            return free_text.read(self.message, self.text_name)
        clauses = cues.CLAUSE_END.split(self._typed_rest)
        rest = [clause for clause in clauses if clause.strip() and TAKEN not in clause]
        rest = [c for c in rest if not (phrases.corrects(c) or cues.FILLER.fullmatch(c.strip()))]
        return free_text.read(rest[0], self.text_name) if len(rest) == 1 else None

    def named_for_change(self) -> str | None:
        """The answer in "I need to change the date" or "wrong order"."""
        if not cues.CORRECTS.search(plain(self.message)):
            return None
        names = {*self.questions.named.values(), *self.questions.schemas} & self.known.keys()
        named = [
            name
            for name in names - self.asked
            if any(re.search(label, self.words.lower) for label in self._labels(name))
        ]
        kinds = {n: kind_of(self.questions.schemas.get(n, {})) for n in names - self.asked}
        said = [kind for kind, words in KIND_WORDS.items() if re.search(words, self.words.lower)]
        named = named or [name for name, kind in kinds.items() if kind in said]
        return named[0] if len(named) == 1 else None

    def checked(self, reported: Mapping[str, Quoted]) -> dict[str, Any]:
        """Those of a model's readings that the customer's words bear out."""
        turn = self.situation.turn
        # Once a journey is under way, an older message may hold an answer that was replaced.
        said = plain("\n".join(turn.said_by_customer() if self.state == START else [turn.message]))
        names = set(self.questions.named.values())
        values = {
            name: self._checked(name, reading)
            for name, reading in reported.items()
            if name in names and holds(said, reading.quote)
        }
        return {
            name: value
            for name, value in values.items()
            if value is not None
            and not self.questions.fault(name, value)
            and (name in self.asked or not self.questions.is_polar(name))
        }

    def _checked(self, name: str, reading: Quoted) -> Any:
        if not (schema := self.questions.schemas.get(name)):
            is_theirs = holds(plain(reading.quote), reading.value)
            return reading.value if is_theirs else free_text.read(reading.quote, name)
        kind, quote = kind_of(schema), Words(reading.quote, self.situation)
        found = quote.find(schema, is_asked=True)
        own = only_value(found)
        # A quote that is just the value leaves nothing to interpret.
        if own is not None and not plain(without(quote.text, found)):
            return own
        value = find_value(reading.value, schema, self.situation, is_asked=True)
        if value is None or value == own:
            return value
        if kind == "number":
            is_small = 0 <= value <= 12  # "my wife and I"
            return value if is_small or may_mean(reading.quote, abs(Decimal(str(value)))) else own
        if kind in ("code", "email", "phone"):
            digits = re.sub("[^0-9]", "", str(value)) if kind == "code" else ""
            return value if holds(plain(reading.quote), digits or str(value)) else own
        if kind == "date" and int(value[:4]) < self.situation.now.year:
            return value if value[2:4] in reading.quote else own
        return value


def _says_nothing(text: str) -> bool:
    return not cues.BESIDE_VALUE.sub("", plain(text)).strip()


def _overlap(one: Found, other: Found) -> bool:
    return one.start < other.end and other.start < one.end
