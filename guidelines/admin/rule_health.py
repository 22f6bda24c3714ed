"""What may keep a rule from answering, and how it has fared with customers."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext_lazy as _

from guidelines.admin.preview import single_braces
from guidelines.connections import language_models
from guidelines.contents import Contents
from guidelines.models import Agent, Tool
from guidelines.specs import CannedSpec
from guidelines.translation import shown
from guidelines.writes import uses

NO_REPLY = _(
    "This guideline has no reply to give. Without a language model, or in strict mode, the agent "
    "sends only canned responses, so customers will get the fallback. Type one under “Reply”."
)
UNNAMED_TOOL = _(
    "The reply reads the result of “%s”, which this guideline does not call. Add it under “Tools”."
)
TOOLS_THAT_SPEAK = ("handoff", "knowledge")


@dataclass(frozen=True)
class Use:
    """A rule's latest conversations, and those that it let down, each with their list's address."""

    conversations: int
    address: str
    let_down: int
    let_down_address: str


def flag_missing_replies(rules: list[Any], agent: Agent) -> None:
    """Note which rules ask for a reply that their agent cannot write."""
    is_bound = agent.composition == "strict" or not language_models.has_model(agent.pk)
    speaking = Tool.objects.filter(agent=agent, kind__in=TOOLS_THAT_SPEAK)
    tools = set(speaking.values_list("key", flat=True))
    for rule in rules:
        rule.lacks_reply = (
            is_bound
            and bool(rule.action or rule.tools)
            and not (rule.canned_responses or rule.always_check)
            and tools.isdisjoint(rule.tools + rule.after_tools)
        )


def note_replies(rules: list[Any], contents: Contents) -> None:
    """Note each rule's replies, and where they read something that the agent does not have."""
    keys = {key for rule in rules for key in rule.canned_responses}
    replies = contents.many("canned_responses", keys)
    problems = uses.unknown_fields(contents, list(replies.values()))
    faults = {problem.key: problem.message for problem in problems}
    braces = single_braces(contents)
    for rule in rules:
        own = [replies[key] for key in rule.canned_responses if key in replies]
        rule.replies = [reply.template for reply in own]
        rule.broken = [shown(faults[key]) for key in rule.canned_responses if key in faults]
        rule.tool_warning = _tool_warning(rule, own)
        rule.brace_warning = next(filter(None, map(braces.warning, rule.replies)), "")


def _tool_warning(rule: Any, replies: list[CannedSpec]) -> str:
    """Set if each reply needs a result that only some other rule could bring."""
    named = {*rule.tools, *rule.after_tools}
    lacking = [
        {ref.key for ref in uses.read_by(reply) if ref.section == "tools"} - named
        for reply in replies
    ]
    # A journey keeps its steps' results for the rules inside it.
    return UNNAMED_TOOL % min(lacking[0]) if lacking and all(lacking) and not rule.journey else ""
