"""The patterns by which texts are read. Their words are in each language's own module."""

import re
from datetime import date

from guidelines.text import chinese as zh
from guidelines.text import english as en
from guidelines.text import indonesian as ind
from guidelines.text.spelling import split_words


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def _any(name: str) -> str:
    """What any language lists under that name."""
    return f"(?:{'|'.join(getattr(language, name) for language in (en, zh, ind))})"


def _whole(name: str) -> str:
    """The same as whole words, except in Chinese, which has no spaces."""
    return rf"(?:\b(?:{getattr(en, name)}|{getattr(ind, name)})\b|{getattr(zh, name)})"


# Answers. They read `phrases.plain` text.
_YES, _POLITE = _any("YES"), _any("POLITE")


def _only(main: str, beside: str) -> re.Pattern[str]:
    """For a text that says this and nothing more, however politely."""
    gap = r"(?: |(?![a-z ])|(?<![a-z])(?! ))"
    other = f"(?:{beside}|{_POLITE})"
    return re.compile(f"(?:{other}{gap}){{0,3}}{main}{gap}(?:(?:{main}|{other}){gap}){{0,5}}")


YES = _only(_YES, "嗯")
NO = _only(_any("NO"), f"{_any('STOP')}|sorry|maaf")
STOP = _only(_any("STOP"), f"{_any('NO')}|ok|sorry|maaf")
FORBIDS = re.compile(rf"(?:but |tapi )?{_any('FORBIDS')}(?![a-z])")
UNSURE = re.compile(_whole("UNSURE"))
RESTART = _only(_any("RESTART"), f"{_any('WISH')}|ok|no|sorry")
RESUME = re.compile(_whole("RESUME"))
CORRECTS = re.compile(_whole("CORRECTS"))
SECOND_THOUGHT = re.compile(rf"(?:(?:ok|okay|oh|ah|oke) |好的? ?|哦 ?)?{_whole('SECOND_THOUGHT')}")
NO_REPLACEMENT = re.compile(_whole("NO_REPLACEMENT"))
# The words that go with a value, and say nothing of their own.
BESIDE_VALUE = re.compile(
    "|".join(map(_whole, ["SECOND_THOUGHT", "CORRECTS", "PEOPLE", "BEFORE_VALUE", "POLITE"]))
    + r"|\b(?:ok|okay|oke|no|i|we re|it s|is)\b|[好呢]"
)
NAME = re.compile(_whole("NAME"))
PEOPLE = re.compile(_whole("PEOPLE"))
# These read a message as it was typed.
FILLER = _pattern(rf"{_POLITE}|{_any('GREETING')}|[你您]好|{_YES}|{_any('NO')}|oops|sorry|maaf")
LEAD_IN = _pattern(rf"^{_any('LEAD_IN')}(?:(?<![a-z'])|(?![a-z]))\s*")
NAME_LEAD_IN = _pattern(rf"^{_any('NAME_LEAD_IN')}(?:(?<![a-z'])|(?![a-z]))\s*")
INTRODUCES = _pattern(rf"{_any('INTRODUCES')}\s*")
LABELS_NAME = _pattern(rf"(?<![a-z]){_any('LABELS_NAME')}(?:(?<![a-z])|(?![a-z]))\s*")
MAY_LABEL_NAME = _pattern(rf"{_whole('MAY_LABEL_NAME')}\s*")
BEFORE_VALUE = _pattern(rf"(?:\s*{_whole('BEFORE_VALUE')}){{1,3}}\s*$")
REPLACES = _pattern(rf"{_whole('REPLACES')}[:：]?\s*")
BUT = _pattern(rf"^{_whole('BUT')}\s*")
NEGATION = re.compile(_whole("NEGATION"))

# The parts of a message.
SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\n")
CLAUSE_END = _pattern(rf",\s|[，、]|{_whole('CONJUNCTION')}")
QUESTION = _pattern(f"[?？]|{_whole('QUESTION')}")
# The agent's closing question, to which a no means that all is well: "Anything else?"
ASKS_FOR_MORE = _pattern(rf"{_whole('ASKS_FOR_MORE')}[^.!?。！？]*[?？]\W*$")
REQUEST = _pattern(f"[?？]|{_whole('REQUEST')}")
# A fragment that borrows its question from the message before: "and on Sundays?"
FOLLOW_UP = _pattern(
    rf"^\W*(?:{_any('BEFORE_FOLLOW_UP')}\W+)?{_any('FOLLOW_UP_START')}|{_any('FOLLOW_UP_END')}\W*$"
)
# Of those, the forms that cannot be a question by themselves, whatever their subject.
FRAGMENT = _pattern(rf"^\W*{_any('FRAGMENT')}")
_GREETING = _pattern(rf"\b{_any('GREETING')}\b")
_ACKNOWLEDGEMENT = _pattern(rf"\b{_any('ACKNOWLEDGEMENT')}\b")

# Conditions, as staff write them.
NAMES_GREETING = _pattern(_whole("NAMES_GREETING"))
ALWAYS = frozenset(f"{en.ALWAYS}|{zh.ALWAYS}|{ind.ALWAYS}".split("|"))

# A tool's and its parameters' descriptions, which are written for the agent and read to customers.
INSTRUCTS = _pattern(_whole("INSTRUCTS"))
FORMAT_HINT = _pattern(rf"[,;:(，；：（。]|\.(?:\s|$)|\s[-–—]\s|{_whole('FORMAT_HINT')}")
ARTICLE = _pattern(rf"^{en.ARTICLE} ")

# What is worth remembering of a customer's sentence.
ABOUT_ONESELF = _pattern(_whole("ABOUT_ONESELF"))
LOOKS_BACK = _pattern(_whole("LOOKS_BACK"))
# Stricter than QUESTION: "that is how I pay" tells something.
ASKS = _pattern(rf"[?？]\s*$|{_any('ASKS')}")
# A card number, or a secret that is named as one.
SECRET = _pattern(
    rf"\b(?:\d[ -]?){{14,18}}\d\b|{_whole('SECRET')}(?:.{{0,20}}\d{{3}}|\s*(?:[:：=]|{_any('IS')}))"
)

# Numbers that are not all digits.
NUMBER_WORD = re.compile(
    rf"{_whole('NUMBER_WORD')}|\d ?(?:{en.SHORT_MULTIPLIER}|{ind.SHORT_MULTIPLIER})\b"
)

# What a search by keyword leaves out.
STOP_WORDS = frozenset(f"{en.STOP_WORDS}|{ind.STOP_WORDS}".split("|"))
CHINESE_STOP_WORDS = re.compile(zh.STOP_WORDS)
SUFFIX = re.compile(f"(?<=...)(?:{en.SUFFIX}|{ind.SUFFIX})$")

# Documents.
QUESTION_LABEL = _pattern(rf"\W{{0,4}}{_any('QUESTION_LABEL')} ?\d{{0,3}} ?[:：]")
HYPHENATED_PREFIX = _pattern(en.HYPHENATED_PREFIX)


def _spaced(text: str) -> str:
    return " ".join(split_words(text))


def is_courtesy(text: str) -> bool:
    """Whether a text only greets, thanks or acknowledges, or has no words at all."""
    return not _ACKNOWLEDGEMENT.sub("", _GREETING.sub("", _spaced(text))).strip()


def has_greeting(text: str) -> bool:
    return bool(_GREETING.search(_spaced(text)))


def written_date(day: date) -> re.Pattern[str]:
    """The ways to write this day with its month, in words or in digits."""
    name = "|".join(language.MONTHS.split("|")[day.month - 1] for language in (en, ind))
    d, m, y = f"0?{day.day}", f"0?{day.month}", day.year
    forms = [
        rf"{d}(?:[a-z]{{2}})?(?: of)? (?:{name})",
        rf"\b(?:{name})[a-z]*\.? (?:the )?{d}",
        rf"{m} ?月 ?{d}",
        rf"{y}[-/.]{m}[-/.]{d}",
        rf"(?:{d}[-/.]{m}|{m}[-/.]{d})[-/.]{y}",
    ]
    return _pattern(rf"(?<![0-9])(?:{'|'.join(forms)})(?![0-9])")
