"""A chat with edits that are not saved. Nothing of it is stored: the page carries its past."""

from typing import Any

from django.core import signing
from django.utils.translation import gettext as _
from pydantic import BaseModel

from chat.engine.trace import Trace, every_call
from chat.engine.values import Message, State
from chat.workbench.past import PastTurn
from chat.workbench.rehearsal import Rehearsed, exchange
from chat.workbench.why import tool_trouble, why
from chat.workbench.why_journey import why_journey
from guidelines.specs import SafeguardSpec, Spec
from guidelines.translation import shown

KEPT_FOR = 12 * 3600  # seconds
Verdict = tuple[str, str]  # a text, and its tone


class ChatSoFar(BaseModel):
    history: list[Message] = []
    state: State = State()

    def after(self, rehearsed: Rehearsed) -> "ChatSoFar":
        said = exchange(rehearsed.turn.message, rehearsed.outcome.reply)
        return ChatSoFar(history=self.history + said, state=rehearsed.outcome.state)

    def sealed(self, owner: Any) -> str:
        """The state holds consent and proved facts, so the page must not be able to edit it."""
        data = self.model_dump(mode="json")
        return signing.dumps(data, salt=f"{__name__} {owner!r}", compress=True)

    @classmethod
    def opened(cls, sealed: str, owner: Any) -> "ChatSoFar":
        """Raises `signing.BadSignature`."""
        if not sealed:
            return cls()
        data = signing.loads(sealed, salt=f"{__name__} {owner!r}", max_age=KEPT_FOR)
        return cls.model_validate(data)


def verdict(past: PastTurn, item: Spec) -> Verdict:
    """What part the item on the form played in a turn."""
    if isinstance(item, SafeguardSpec):
        return _of_safeguard(past.trace, item)
    reason = (why_journey if item.section == "journeys" else why)(past, item.ref.key)
    if reason.code not in ("active", "under_way"):
        return reason.text, "plain"
    has_trouble = reason.rule and tool_trouble(past.trace, reason.rule.tools)
    return reason.text, "warn" if has_trouble or past.trace.fallback else "good"


def _of_safeguard(trace: Trace, safeguard: SafeguardSpec) -> Verdict:
    if not safeguard.enabled:
        return _("It was disabled."), "plain"
    judged = [entry for entry in trace.safeguards if entry.key == safeguard.key]
    calls = [call for call in every_call(trace.tool_calls) if call.tool == safeguard.tool]
    if unknown := [entry for entry in judged if entry.outcome == "unknown"]:
        text = _("It could not be checked, and so counts as not met: %s")
        return text % shown(unknown[0].why), "bad"
    if any(entry.outcome == "failed" for entry in judged):
        if safeguard.otherwise == "ask_staff":
            return _("It was not met, so staff would have to approve the call."), "warn"
        return _("It was not met, so it stopped the call."), "warn"
    if judged:
        return _("It was met, and let the call through."), "good"
    if calls:
        return _("It was not checked yet: “%s” was not ready to run.") % safeguard.tool, "plain"
    return _("It was not checked: this message did not lead to “%s”.") % safeguard.tool, "plain"
