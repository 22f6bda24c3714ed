"""A conversation's approvals as the inbox shows them, and the buttons on them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from chat.concurrency import loop
from chat.engine.arguments import label
from chat.engine.schemas import as_text
from chat.engine.trace import Guarding, ToolCall
from chat.models import Approval, Conversation
from chat.runtime import approvals, approved_calls
from chat.runtime.intake import Rejected
from guidelines.admin.check_builder import in_words
from guidelines.admin.check_faults import plainly
from guidelines.checks import fields_in
from guidelines.checks.sentences import FLAGS
from guidelines.contents import Contents
from guidelines.specs import SafeguardSpec
from guidelines.text.outline import on_one_line, written
from guidelines.translation import shown

MOST_CARDS = 20
LONGEST_FACT = 1500
LONGEST_REQUEST = 80


def cards(conversation: Conversation) -> list[dict[str, Any]]:
    """Those that wait come first."""
    rows = conversation.approvals.order_by("-pk")
    waiting = rows.filter(status=Approval.Status.PENDING)
    if not (latest := list(rows[:MOST_CARDS])):
        return []
    return [_card(row) for row in dict.fromkeys([*waiting, *latest])]


def _card(approval: Approval) -> dict[str, Any]:
    contents = Contents(approval.agent)
    tool = contents.many("tools", [approval.tool]).get(approval.tool)
    asking = list(contents.many("safeguards", approval.safeguards).values())
    checked = [Guarding.model_validate(entry) for entry in approval.checked]
    calls = [call for entry in checked for call in entry.look_ups if call.status == "ok"]
    return {
        "id": approval.pk,
        "is_waiting": approval.status == Approval.Status.PENDING,
        "status": approval.get_status_display(),
        "decided_by": approval.decided_by,
        "tool": approval.tool,
        "does": tool.description if tool else "",
        "arguments": [
            [label(tool, name) if tool else name, as_text(value)]
            for name, value in approval.arguments.items()
        ],
        "grounds": [
            *(safeguard.reason or in_words(safeguard.require) for safeguard in asking),
            *(plainly(entry.why) for entry in checked if entry.why),
        ],
        "facts": list(dict.fromkeys(_facts(asking, calls))),
        "looked_up": [[call.tool, as_words(call.result)] for call in calls],
    }


def _facts(asking: list[SafeguardSpec], calls: list[ToolCall]) -> Iterator[tuple[str, str]]:
    """The parts of the look-ups' results that these safeguards judged."""
    read = {
        (look_up.tool, step)
        for safeguard in asking
        for look_up in safeguard.look_up
        for steps in fields_in(safeguard.require)
        if steps[:2] == ("tools", look_up.name)
        for step in steps[2:]
    }
    for call in calls:
        for name, value in call.result.items() if isinstance(call.result, dict) else ():
            if (call.tool, name) in read:
                yield name.replace("_", " "), as_words(value)


def as_words(value: Any) -> str:
    def leaf(part: Any) -> str:
        return shown(FLAGS[part]) if isinstance(part, bool) else written(part)

    return on_one_line(value, leaf, lambda name: name.replace("_", " "))[:LONGEST_FACT]


def requests_in(conversations: Iterable[Conversation]) -> dict[str, list[str]]:
    """A few words on each call that waits, by conversation."""
    waiting = Approval.objects.filter(status=Approval.Status.PENDING).order_by("pk")
    found = defaultdict(list)
    for row in waiting.filter(conversation__in=conversations).defer("checked", "context"):
        words = [row.tool.replace("_", " "), *map(as_text, row.arguments.values())]
        found[row.conversation_id].append(" ".join(words)[:LONGEST_REQUEST])
    return found


def decide(conversation_id: str, frame: dict[str, Any], user: Any) -> None:
    own, number = Approval.objects.filter(conversation=conversation_id), frame.get("approval")
    if type(number) is not int or not (approval := own.filter(pk=number).first()):
        raise Rejected("bad_frame", "The frame must name one of this conversation's approvals.")
    try:
        approvals.decide(approval, user, approve=frame["type"] == "approve")
    except approvals.CannotDecide as why:
        raise Rejected("cannot_decide", str(why)) from None
    loop.start(approved_calls.carry_out(approval.pk))  # which leaves a declined one alone
