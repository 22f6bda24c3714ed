"""Numbers and amounts: digits, words and multipliers, in English, Indonesian and Chinese."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from guidelines.text import numbers
from guidelines.text.scripts import simplified
from guidelines.text.values.found import END, START, Found, without

LARGEST = 10**15
LONGEST_RUN = 200  # characters
HALF = Decimal("0.5")
SCALES = {
    word: Decimal(size)
    for size, words in {
        10: "puluh",
        12: "dozen lusin",
        100: "hundred ratus",
        10**3: "thousand grand k ribu rebu rb",
        10**4: "w",
        10**5: "lakh lakhs",
        10**6: "million millions mil mn mio m juta jt",
        10**7: "crore crores",
        10**9: "billion billions bn miliar milyar",
        10**12: "trillion triliun",
    }.items()
    for word in words.split()
}
ONLY_AFTER_A_NUMBER = re.compile(
    "grand|k|rb|w|mil|mn|mio|m|jt|bn|.illions|puluh|ratus|point|koma|belas"
)
DIGITS = r"[0-9]++(?:[.,][0-9]++)*+"
CURRENCY = r"rp\.?|idr|usd|rmb|cny|eur|gbp|sgd|rm"
UNIT = rf"{CURRENCY}|pax|ppl|people|persons?|guests?|org|orang|pcs|kg|km|x"
NOT_A_COUNT = re.compile(
    rf"{START}(?:(?:this|that|no|which|any|some|every|another|other|salah|the(?: [a-z]+)?) "
    rf"(?:one|satu)|one (?:moment|sec|second|minute|more thing|question|of)){END}"
)
# What follows makes the number a part of something else.
UNFINISHED = re.compile(
    r" ?(?:(?:cents?|sen|pence|thirds?|quarters?|fifths?|ish|-ish|-an|\+|something|odd)(?![a-z])|"
    r"[毛角多几来]|分(?![钟期])|[个]?半|[块元][0-9一二两三四五六七八九半]|分之)"
)
HAN_DIGITS = "零〇一二两三四五六七八九壹贰叁肆伍陆柒捌玖"
HAN_SCALES = "十百千万亿拾佰仟"
HAN_NUMBER = re.compile(
    rf"(?<![a-z0-9])负?(?:{DIGITS} ?(?=[{HAN_SCALES}])(?!千[克米瓦])|[{HAN_DIGITS}{HAN_SCALES}几])"
    rf"(?:[0-9{HAN_DIGITS}{HAN_SCALES}几]|[点.](?=[0-9{HAN_DIGITS}]))*"
)
# Digits with a multiplier. After digits alone, "m" and "w" are more often metres and watts.
_MULTIPLIERS = "|".join(w for w, size in SCALES.items() if size >= 1000 and w not in ("m", "w"))
SCALED = re.compile(
    rf"(?<![0-9.,]){DIGITS} ?(?:(?:{_MULTIPLIERS})(?![a-z])|"
    r"(?!千[克米瓦])[千万萬亿億][0-9千百万萬]{0,8})",
    re.IGNORECASE,
)
MEASURE = re.compile(" ?[位个人名元块张件份间晚天台只条次岁斤瓶杯盒套本双箱包桌周年美港]")
HAN_LEAD = re.compile(r"(?:^|[^\u4e00-\u9fff]|[是成为到要共就转付])$")
HAN_TAIL = re.compile(r"$|[^\u4e00-\u9fff]|[吧啊呀了的给到]|[就左]")


class Word(NamedTuple):
    role: str  # count, digits, scale, teen, half or point
    value: Decimal = Decimal(0)


@cache
def _words() -> dict[str, list[Word]]:
    """The counting words come from Unicode's spelling rules."""
    words = {word: [Word("scale", size)] for word, size in SCALES.items()}
    for language in ("en", "id"):
        for count in map(Decimal, [*range(20), *range(20, 100, 10)]):
            if " " not in (word := numbers.cardinal(int(count), language)):
                words[word] = [Word("count", count)]
                if language == "id" and 1 < count < 10:
                    words[f"ber{word}"] = words[word]  # bertiga: three of us
    for word in ("ratus", "ribu", "juta", "miliar", "milyar", "triliun", "lusin"):
        words[f"se{word}"] = [Word("count", Decimal(1)), *words[word]]
    words |= {word: [Word("half", HALF)] for word in ("half", "setengah")}
    words |= {word: [Word("point")] for word in ("point", "koma")}
    return words | {"belas": [Word("teen")], "nol": words["zero"]}


@cache
def _run() -> re.Pattern[str]:
    def either(words: Sequence[str]) -> str:
        return f"(?:{'|'.join(sorted(words, key=len, reverse=True))})"

    opening = either([word for word in _words() if not ONLY_AFTER_A_NUMBER.fullmatch(word)])
    word, scale = either([*_words()]), either([*SCALES])
    joint = rf"(?: +|(?<=[a-z])-|(?<=[a-z]) and (?:a )?| and a (?=half)|(?<=half) an? (?={scale}))"
    return re.compile(
        rf"(?:(?<![a-z0-9.])|(?<=[a-z]\.)|(?<=rp)|(?<=rm)|(?<=idr)|(?<=usd))(?<![a-z0-9][-/#_:])"
        rf"(?<![0-9],)(?P<sign>(?<![0-9] )-|minus |negative )?(?P<run>(?:\.?{DIGITS}|{opening})"
        rf"(?:{joint}(?:{word}(?![a-z])|{DIGITS})|(?<=[0-9]){scale}(?![a-z])|(?<=[a-z]){DIGITS}|"
        rf"(?<=[a-z])(?:puluh|belas|ratus|ribu|juta))*+)"
        rf"(?:{END}|(?=(?:{UNIT}){END}))(?![-/:_][0-9])"
    )


def find(text: str, language: str) -> list[Found]:
    """The numbers in a lower-case text whose dates and times have been taken out."""
    found = list(_in_chinese(text))
    text = NOT_A_COUNT.sub(lambda idiom: "_" * len(idiom[0]), without(text, found))
    for match in _run().finditer(text):
        value = _of_run(match["run"], language, text[: match.start()])
        if value is not None and match["sign"]:
            value = -value
        found.append(_found(value, match, text))
    return found


def values_of(scaled: str) -> set[Decimal]:
    """What a match of `SCALED` may mean, in any of our languages."""
    text = simplified(scaled.lower())
    found = (one for language in ("en", "id") for one in find(text, language))
    return {Decimal(str(one.value)) for one in found if one.value is not None}


def _found(value: Decimal | None, match: re.Match[str], text: str, is_weak: bool = False) -> Found:
    if value is None or abs(value) >= LARGEST or UNFINISHED.match(text, match.end()):
        return Found("number", None, *match.span(), is_weak)
    plain = int(value) if value == int(value) else float(value)
    return Found("number", plain, *match.span(), is_weak)


def _of_digits(written: str, is_grouped: bool) -> Decimal | None:
    """`is_grouped`: a dot is known to group thousands, as in Indonesian."""
    values = numbers.readings(f"0{written}" if written.startswith(".") else written)
    if len(values) > 1 and not (is_grouped or "," in written or written.endswith("0")):
        return None  # 1.125
    return max(values, default=None)


def _of_run(run: str, language: str, before: str) -> Decimal | None:
    if len(run) > LONGEST_RUN:
        return None
    known = "|".join(sorted([*_words(), "and"], key=len, reverse=True))
    parts = [part for part in re.findall(rf"\.?{DIGITS}|{known}", run) if part != "and"]
    is_rupiah = language == "id" or bool(re.search(r"(?:rp\.?|idr) ?$", before))
    if "m" in parts and is_rupiah:
        return None  # miliar to some, million to others
    if re.search("[a-z][0-9]", run) or re.search(r"(?:few|several|couple(?: of)?|of a) $", before):
        return None
    words: list[Word] = []
    for part in parts:
        if part in _words():
            words += _words()[part]
        elif (value := _of_digits(part, is_rupiah)) is None:
            return None
        elif len(parts) > 1 and len(numbers.readings(part)) > 1:
            return None  # 1.250 juta
        else:
            words.append(Word("digits", value))
    return _value(words)


def _value(words: Sequence[Word]) -> Decimal | None:
    """Splits at the largest multiplier: what is before it, times it, plus what is after."""
    if not (scales := [word.value for word in words if word.role == "scale"]):
        return _unscaled(words)
    scale = max(scales)
    place = words.index(Word("scale", scale))
    times = _value(words[:place]) if place else Decimal(1)
    rest = _value(words[place + 1 :]) if words[place + 1 :] else Decimal(0)
    if times is None or rest is None or rest >= scale or rest != int(rest):
        return None
    # "Dua juta lima" is how many say 2,500,000.
    if (scale > 1000 and 0 < rest < 1000) or (rest and times != int(times)):
        return None
    return times * scale + rest


def _unscaled(words: Sequence[Word]) -> Decimal | None:
    match words:
        case [Word("count" | "digits" | "half", single)]:
            return single
        case [Word("count", tens), Word("count", unit)] if tens >= 20 and 0 < unit < 10:
            return tens + unit
        case [Word("count", unit), Word("teen")] if unit < 10:
            return unit + 10
        case [*whole, Word("half")] if (value := _unscaled(whole)) is not None:
            return value + HALF
    if Word("point") in words:
        place = words.index(Word("point"))
        value, places = _unscaled(words[:place]), words[place + 1 :]
        if value is not None and places and all(w.role == "count" and w.value < 10 for w in places):
            return value + Decimal("0." + "".join(str(word.value) for word in places))
    return None


def in_chinese(written: str) -> Decimal | None:
    import cn2an  # slow to import

    # 三四 is "three or four", and 十几 "ten-odd".
    whole = re.split("点", written)[0]
    if (
        len(written) > LONGEST_RUN
        or "几" in written
        or re.search("[一二两三四五六七八九]{2}", whole)
    ):
        return None
    try:
        return Decimal(str(round(cn2an.cn2an(re.sub("[ ,]", "", written), "smart"), 6)))
    except (ValueError, KeyError, IndexError, ArithmeticError):
        return None


def _in_chinese(text: str) -> Iterator[Found]:
    for match in HAN_NUMBER.finditer(text):
        written, measured = match[0], MEASURE.match(text, match.end())
        stands_alone = HAN_LEAD.search(text[: match.start()]) and HAN_TAIL.match(text, match.end())
        is_long = len(written) > 1 and written[0] not in "百千万亿"
        # Not the numerals in 一下, 张三 or 千万别.
        if written != "几" and (measured or stands_alone or is_long):
            is_article = written == "一" and not re.match("位|个?人", text[match.end() :])
            yield _found(in_chinese(written), match, text, is_article)
