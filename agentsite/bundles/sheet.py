"""Reads a sheet of guidelines. Fields that have no column stay as they are."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, product

from django.utils.text import Truncator

from agentsite.bundles.parsed import Parsed
from guidelines.contents import Contents
from guidelines.errors import Problem, Refused
from guidelines.files import FileError, Row, Sheet
from guidelines.files.errors import at_row
from guidelines.models import Agent
from guidelines.models.history import Draft
from guidelines.notices import notice
from guidelines.pace import paced
from guidelines.specs import AgentSpec, CannedSpec, GuidelineSpec, Ref
from guidelines.writes import Change
from guidelines.writes.drafts import contents_of
from guidelines.writes.keys import key_from
from guidelines.writes.replies import own_reply_key, with_reply

MOST_DOUBTS = 50
LONGEST_BUTTON = 100
_RETYPED = str.maketrans("‘’“”", "''\"\"", "\u00ad\u200b\ufeff")


def parse(sheet: Sheet, slug: str, draft: Draft | None) -> Parsed:
    if not slug:
        raise FileError([("", "A sheet does not name its agent. Add --agent SLUG.")])
    agent = Agent.objects.filter(slug=slug).first() or Agent()
    changes: list[Change] = []
    faults = []
    if not agent.pk:
        try:
            changes.append(Change.save(AgentSpec.parse({"slug": slug, "name": slug})))
        except Refused as refused:
            raise FileError([("", str(refused))]) from None
    contents = contents_of(agent, draft)
    rows = [row for row in sheet.rows if not sheet.holds_questions or row.values["reply"]]
    keys = _keys(rows, contents)
    notices = sheet.notices + _unify_domains(rows, contents)
    if sheet.holds_questions:
        notices += islice(_doubtful_answers(sheet.rows), MOST_DOUBTS)
    stored = contents.many("guidelines", keys)
    replies = contents.many(
        "canned_responses", {key for rule in stored.values() for key in rule.canned_responses}
    )
    numbers: dict[Ref, int] = {}
    for row, key in zip(paced(rows), keys, strict=True):
        if sheet.holds_questions:
            row.values.update(_as_button(row.values["condition"], stored.get(key)))
        try:
            own = _changes(row, key, stored.get(key), replies)
        except Refused as refused:
            faults += [(at_row(row.number), str(problem)) for problem in refused.problems]
            continue
        changes += own
        numbers |= {change.ref: row.number for change in own}
    if faults:
        raise FileError(faults)

    def place(problem: Problem) -> str:
        number = numbers.get(Ref(problem.section, problem.key))
        return at_row(number) if number else ""

    return Parsed(agent, slug, changes, place, notices)


def shown_reply(rule: GuidelineSpec, responses: dict[str, CannedSpec]) -> str:
    """A sheet has room for one reply: the guideline's own, or else its first."""
    own = own_reply_key(rule.key)
    keys = [own] if own in rule.canned_responses else rule.canned_responses[:1]
    return next((responses[key].template for key in keys if key in responses), "")


def _doubtful_answers(rows: list[Row]) -> Iterator[str]:
    first_rows: dict[str, int] = {}
    for row in rows:
        if not row.values["reply"]:
            yield notice(
                "sheet_no_answer", "Row %(row)s has no answer, and is left out.", row=row.number
            )
            continue
        first = first_rows.setdefault(_folded(row.values["condition"]), row.number)
        if first != row.number:
            yield notice(
                "sheet_question_twice",
                "Rows %(first)s and %(row)s have the same question. Both are kept, so delete one.",
                first=first,
                row=row.number,
            )


def _as_button(question: str, stored: GuidelineSpec | None) -> dict[str, str]:
    """A rule needs words for its button, or it is never offered when the agent is unsure."""
    if stored and stored.label not in ("", _on_button(stored.condition)):
        return {}
    return {"label": _on_button(question)}


def _on_button(question: str) -> str:
    line = "".join(filter(str.isprintable, " ".join(question.split())))
    return Truncator(line).chars(LONGEST_BUTTON)


def _changes(
    row: Row, key: str, stored: GuidelineSpec | None, replies: dict[str, CannedSpec]
) -> list[Change]:
    fields = {name: value for name, value in row.values.items() if name != "reply"}
    rule = GuidelineSpec.parse((stored.dump() if stored else {}) | fields | {"key": key})
    reply = row.values.get("reply")
    if reply is None or reply == shown_reply(rule, replies):
        return [Change.save(rule)]
    return [Change(ref, spec) for ref, spec in with_reply(rule, reply).items()]


def _folded(text: str) -> str:
    """Without what varies when a phrase is typed again: case, spaces, quotes, a full stop."""
    text = unicodedata.normalize("NFKC", text).casefold().translate(_RETYPED)
    return " ".join(text.split()).rstrip(" .。!?,;:") or text


def _unify_domains(rows: list[Row], contents: Contents) -> list[str]:
    """Spell each domain one way: as the agent does already, or else as most rows do."""
    given = Counter(row.values["domain"] for row in rows if row.values.get("domain"))
    if not given:
        return []
    known = {getattr(spec, "domain", "") for spec in contents.overlay.values()}
    for section in ("guidelines", "journeys"):
        known.update(contents.rows(section).order_by().values_list("domain", flat=True).distinct())
    ranked = sorted({*known, *given}, key=lambda name: (name in known, given[name], name))
    best = {_folded(name): name for name in ranked}
    respelt = {name: best[_folded(name)] for name in given if name not in known}
    for row in rows:
        if (name := row.values["domain"]) in respelt:
            row.values["domain"] = respelt[name]
    return [
        notice(
            "sheet_domain", "The domain “%(given)s” is read as “%(kept)s”.", given=name, kept=kept
        )
        for name, kept in respelt.items()
        if name != kept
    ]


def _keys(rows: list[Row], contents: Contents) -> list[str]:
    """A row with no key updates the guideline that has its condition, or else gets a new key."""
    keys = [row.values.get("key", "") for row in rows]
    if all(keys):
        return keys
    taken = set(keys)
    by_condition: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    stored = contents.rows("guidelines").order_by("pk").values_list("key", "condition", "action")
    for ref, rule in contents.overlay.items():
        if ref.section == "guidelines":
            if isinstance(rule, GuidelineSpec) and rule.key not in taken:
                by_condition[_folded(rule.condition)][rule.key] = rule.condition, rule.action
            taken.add(ref.key)
    for key, condition, action in paced(stored):
        if key not in taken:
            by_condition[_folded(condition)][key] = condition, action
        taken.add(key)
    # Rows that share a condition keep their own guidelines, in whatever order they come.
    alike = [by_condition.get(_folded(row.values["condition"]), {}) for row in paced(rows)]
    for same_action, same_spelling in product((True, False), repeat=2):
        for index, (row, known) in enumerate(zip(paced(rows), alike, strict=True)):
            fits = (
                key
                for key, (condition, action) in known.items()
                if (not same_spelling or condition == row.values["condition"])
                and (
                    not same_action or _folded(action) == _folded(row.values.get("action", action))
                )
            )
            if not keys[index] and (key := next(fits, "")):
                keys[index] = key
                del known[key]
    counts: dict[str, int] = defaultdict(int)
    for index, row in enumerate(paced(rows)):
        stem = "" if keys[index] else key_from(row.values["condition"])
        while not keys[index]:
            counts[stem] += 1
            key = stem if counts[stem] == 1 else f"{stem}-{counts[stem]}"
            if key not in taken:
                taken.add(key)
                keys[index] = key
    return keys
