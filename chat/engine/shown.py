"""A call as it is put to the customer, who has never seen a service's own identifiers."""

import re
from collections.abc import Iterator
from typing import Any

from chat.engine.grounding import holds
from chat.engine.situation import Situation
from chat.engine.trace import every_call
from guidelines.specs import ToolSpec
from guidelines.text import cues
from guidelines.text.formats import ISO_DAY, ISO_TIME, with_cents
from guidelines.text.outline import on_one_line
from guidelines.text.phrases import plain

ID_SUFFIX = re.compile(r"(?:(?:^|[_ -])(?i:id|uuid|guid)|(?<=[a-z])(?:Id|ID))s?$")
NAMES = ("name", "title", "label", "description")
MOST_DETAILS = 3  # of a record that has no name
LONGEST_DETAIL = 60
LONGEST_CAPTION = 40
SENTENCE_END = re.compile(r"(?<=[a-z0-9)][.!?])\s+(?=[A-Z])|(?<=[。！？])|\n+")
WORD_BREAK = re.compile(r"[_ -]+|(?<=[a-z])(?=[A-Z])")
# "Cancels an order" and "Membatalkan pesanan", which can go on from other words.
ENGLISH_VERB = re.compile(r"[A-Z][a-z]+(?<![siu])s (?!of |for |API)")
INDONESIAN_VERB = re.compile(r"Me[a-z]{4,} ")


def in_words(situation: Situation, tool: ToolSpec, arguments: dict[str, Any]) -> str:
    details = ", ".join(f"{name}: {value}" for name, value in _details(situation, tool, arguments))
    return f"{_purpose(tool)} ({details})" if details else _purpose(tool)


def confirming(situation: Situation, tool: ToolSpec, arguments: dict[str, Any]) -> str:
    """The built-in question."""
    what = _purpose(tool)
    if situation.language == "en" and ENGLISH_VERB.match(what):
        what = f"this {what[0].lower()}{what[1:]}"
    elif situation.language == "id" and INDONESIAN_VERB.match(what):
        what = f"saya akan m{what[1:]}"
    details = _details(situation, tool, arguments)
    lines = [f"- {name[:1].upper()}{name[1:]}: {value}" for name, value in details]
    return situation.phrase("confirm", what="\n".join([what, *lines]))


def _purpose(tool: ToolSpec) -> str:
    """Its description, less the later sentences that instruct the agent."""
    first, *rest = SENTENCE_END.split(tool.description or _as_words(tool.key))
    kept = [sentence for sentence in rest if sentence and not cues.INSTRUCTS.search(sentence)]
    return " ".join([first, *kept]).replace("。 ", "。")


def _as_words(name: str) -> str:
    return " ".join(WORD_BREAK.split(name)).lower().strip()


def caption(tool: ToolSpec, name: str) -> str:
    """What to call a value that has been given, so with no advice on how to write it."""
    schema = tool.properties.get(name, {})
    for text in (schema.get("title"), schema.get("description")):
        words = cues.FORMAT_HINT.split(text or "")[0].strip()
        if 0 < len(words) <= LONGEST_CAPTION:
            return cues.ARTICLE.sub("", words)
    return _as_words(name)


def _details(
    situation: Situation, tool: ToolSpec, arguments: dict[str, Any]
) -> list[tuple[str, str]]:
    def readable(value: Any) -> str:
        if isinstance(value, bool):
            return situation.phrase("true" if value else "false")
        if isinstance(value, str) and (ISO_DAY.match(value) or ISO_TIME.fullmatch(value)):
            return situation.locale.date_and_time(value)
        return "—" if value in (None, [], {}) else str(with_cents(value))

    details = []
    for name, value in shown_arguments(situation, tool, arguments).items():
        text = on_one_line(value, readable)
        is_listed = "enum" in tool.properties.get(name, {})
        details.append((caption(tool, name), text.replace("_", " ") if is_listed else text))
    return details


def shown_arguments(
    situation: Situation, tool: ToolSpec, arguments: dict[str, Any]
) -> dict[str, Any]:
    """An identifier that nobody has uttered gives way to what its record says it is."""
    turn, shown = situation.turn, {}
    said = plain("\n".join([*(message.text for message in turn.history), turn.message]))
    for name, value in arguments.items():
        schema = tool.properties.get(name, {})
        values = value if isinstance(value, list) else [value]
        if name in tool.bind:
            continue
        if not _is_identifier(name, schema) or all(holds(said, str(one)) for one in values):
            shown[name] = value
        elif meanings := [text for one in values if (text := _meaning(situation, one))]:
            bare = ID_SUFFIX.sub("", name)
            shown[bare if bare and bare not in arguments else name] = "; ".join(meanings)
    return shown


def _is_identifier(name: str, schema: dict[str, Any]) -> bool:
    """A code with a pattern is one that customers type, such as an order number."""
    is_typed = "pattern" in schema or "enum" in schema
    return schema.get("format") == "uuid" or (bool(ID_SUFFIX.search(name)) and not is_typed)


def _meaning(situation: Situation, identifier: Any) -> str:
    calls = every_call([*situation.before.calls, *situation.calls])
    results = [*situation.before.results.values(), *(call.result for call in calls)]
    for record in _records(results[::-1]):
        if any(ID_SUFFIX.search(k) and str(v) == str(identifier) for k, v in record.items()):
            details = {
                name: str(value)
                for name, value in record.items()
                if type(value) in (str, int, float) and not ID_SUFFIX.search(name)
                if 0 < len(str(value)) <= LONGEST_DETAIL
            }
            named = [details[name] for name in NAMES if name in details][:1]
            if meaning := ", ".join(named or list(details.values())[:MOST_DETAILS]):
                return meaning
    return ""


def _records(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        yield data
    if isinstance(data, dict | list):
        for inner in data.values() if isinstance(data, dict) else data:
            yield from _records(inner)
