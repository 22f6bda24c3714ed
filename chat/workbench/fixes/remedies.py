"""The edits that mend an entry. Each is a form that gives changes for a draft."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from chat.models.outcomes import Cause
from chat.workbench import teaching
from chat.workbench.fixes.cases import Case
from chat.workbench.fixes.entries import Entry
from guidelines.admin.fields import KeyPicker, LinesField, text_box
from guidelines.admin.lookup import RELATION_ENDS
from guidelines.contents import Contents
from guidelines.specs import GuidelineSpec, Spec, ToolSpec
from guidelines.specs.base import own_reply_key
from guidelines.specs.rules import end_ref
from guidelines.writes import Change
from guidelines.writes.keys import free_key
from guidelines.writes.replies import with_reply

QUOTED = 80  # characters of a message in a new rule's condition
CHANGE_RULES = "guidelines.change_guideline"


def _messages_field() -> LinesField:
    return LinesField(
        label=_("Customers’ messages"),
        required=True,
        help_text=_("One a line. They become part of your rules, so take out personal details."),
    )


class Remedy(forms.Form):
    name: ClassVar[str]
    title: ClassVar[Any]
    permissions: ClassVar[tuple[str, ...]] = (CHANGE_RULES,)

    def __init__(self, entry: Entry, cases: Sequence[Case], contents: Contents, data: Any) -> None:
        self.entry, self.cases, self.contents = entry, cases, contents
        initial = {"messages": [case.lesson for case in cases]} | self.proposal()
        super().__init__(data, initial=initial, prefix=self.name)

    def proposal(self) -> dict[str, Any]:
        return {}

    def specs(self) -> list[Spec]:
        """Raises `Refused`."""
        raise NotImplementedError

    def changes(self) -> list[Change]:
        return [Change.save(spec) for spec in self.specs()]

    def _taught(self, item: Any, field: str) -> Any:
        for message in self.cleaned_data["messages"]:
            item = teaching.moved(item, field, message)
        return item

    def _untaught(self) -> list[Spec]:
        """The rule that answered wrongly would otherwise go on doing so."""
        is_wrong = self.entry.fault.cause == Cause.WRONG_ANSWER and self.entry.item
        return [self._taught(self.entry.item, "counter_examples")] if is_wrong else []

    def _new_rule(self, condition: str, **fields: Any) -> GuidelineSpec:
        key = free_key(self.contents.agent, "guidelines", condition, self.contents.overlay)
        said = {"key": key, "condition": condition, "examples": self.cleaned_data["messages"]}
        return GuidelineSpec.parse(said | fields)


class NewRule(Remedy):
    name, title = "new", _("Write a new guideline")
    permissions = ("guidelines.add_guideline",)
    condition = forms.CharField(
        label=pgettext_lazy("heads a condition", "When"), widget=text_box(2)
    )
    reply = forms.CharField(label=_("Reply"), widget=text_box(3))
    messages = _messages_field()

    def proposal(self) -> dict[str, Any]:
        quoted = self.cases[0].lesson[:QUOTED]
        return {"condition": _("The customer says something like “%s”") % quoted}

    def specs(self) -> list[Spec]:
        rule = self._new_rule(self.cleaned_data["condition"])
        written = with_reply(rule, self.cleaned_data["reply"])
        return [*filter(None, written.values()), *self._untaught()]


class Teach(Remedy):
    name, title = "teach", _("Have an existing guideline or journey answer")
    rule = forms.CharField(
        label=_("Guideline or journey"), widget=KeyPicker(RELATION_ENDS, many=False)
    )
    messages = _messages_field()

    def proposal(self) -> dict[str, Any]:
        return {"rule": answered_in_the_end(self.entry, self.cases)}

    def clean_rule(self) -> Any:
        if not (item := self.contents.get(*end_ref(self.cleaned_data["rule"]))):
            raise forms.ValidationError(_("This guideline no longer exists."))
        if item in self._at_fault():
            raise forms.ValidationError(_("That is the one that answered. Choose another."))
        return item

    def _at_fault(self) -> list[Any]:
        return [self.entry.item] * (self.entry.fault.cause == Cause.WRONG_ANSWER)

    def specs(self) -> list[Spec]:
        return [self._taught(self.cleaned_data["rule"], "examples"), *self._untaught()]


class Silence(Remedy):
    name, title = "silence", _("Stop it from answering such messages")
    messages = _messages_field()

    def specs(self) -> list[Spec]:
        return self._untaught()


class Reword(Remedy):
    name, title = "reword", _("Give it a better reply")
    reply = forms.CharField(label=_("Reply"), widget=text_box(3))

    def proposal(self) -> dict[str, Any]:
        keys = self.entry.item.canned_responses
        own = own_reply_key(self.entry.item.key)
        reply = self.contents.get("canned_responses", own if own in keys else "".join(keys[:1]))
        return {"reply": reply.template if reply else ""}

    def specs(self) -> list[Spec]:
        return list(filter(None, with_reply(self.entry.item, self.cleaned_data["reply"]).values()))


class HandOff(Remedy):
    name, title = "handoff", _("Pass such customers to a person")
    messages = _messages_field()

    def specs(self) -> list[Spec]:
        tools = self.contents.all("tools", kind="handoff")
        users = self.contents.referrers([tool.ref for tool in tools])
        keys = {ref.key for refs in users.values() for ref in refs if ref.section == "guidelines"}
        rules = [rule for rule in self.contents.many("guidelines", keys).values() if rule.enabled]
        condition = str(_("The customer wants to talk to a person"))
        if len(rules) == 1:
            return [self._taught(rules[0], "examples")]
        if tools:
            return [self._new_rule(condition, tools=[tools[0].key])]
        key = free_key(self.contents.agent, "tools", "call-a-person", self.contents.overlay)
        tool = ToolSpec.parse({"key": key, "kind": "handoff", "description": condition})
        return [tool, self._new_rule(condition, tools=[key])]


def answered_in_the_end(entry: Entry, cases: Sequence[Case]) -> str:
    """The rule that most often served these customers once they had put it another way."""
    keys = Counter(case.fault.mended_by for case in cases)
    return next((key for key, _n in keys.most_common() if key not in ("", entry.fault.subject)), "")


def remedies_for(entry: Entry, cases: Sequence[Case]) -> list[type[Remedy]]:
    """The likeliest first. Tools, safeguards and journeys are mended on their own pages."""
    answering: list[type[Remedy]] = [NewRule, Teach]
    if answered_in_the_end(entry, cases):
        answering.reverse()
    rewording: list[type[Remedy]] = [Reword] if isinstance(entry.item, GuidelineSpec) else []
    match entry.fault.cause:
        case Cause.NO_RULE:
            return answering
        case Cause.WRONG_ANSWER:
            return [*answering, *rewording, Silence] if entry.item else answering
        case Cause.NO_REPLY:
            return rewording or answering
        case Cause.NO_PERSON:
            return [HandOff]
    return []
