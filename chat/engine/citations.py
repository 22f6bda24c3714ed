"""Checks that a reply cites only documents that this conversation really retrieved."""

import re

from chat.engine.situation import Situation
from chat.engine.sources import leaves
from chat.engine.trace import ToolCall, every_call

# A bracket that is not a Markdown link, or a code such as POLICY-001.
CITATION = re.compile(
    r"[\[【]([^\[\]【】\n]{2,200})[\]】](?!\()|\b([A-Z]{2,}[-_][A-Z0-9_-]*[0-9])\b"
)


def searches(situation: Situation) -> list[ToolCall]:
    tools = situation.basics.tools
    return [
        call
        for call in situation.trace.tool_calls
        if call.status == "ok" and tools[call.tool].kind == "knowledge"
        if isinstance(call.result, list)
    ]


def found_nothing(situation: Situation) -> bool:
    """The documents were all that the turn had to go on, and they had nothing."""
    made = searches(situation)
    has_own_reply = any(response.rule for response in situation.responses)
    has_more = has_own_reply or situation.needs or situation.must_say or situation.ambiguous
    is_only_search = 0 < len(made) == len(situation.trace.tool_calls)
    return is_only_search and not has_more and not any(call.result for call in made)


def not_retrieved(text: str, situation: Situation, sources: str) -> list[str]:
    if not any(tool.kind == "knowledge" for tool in situation.basics.tools.values()):
        return []
    # A customer's mention of a document does not make it a source to cite in brackets.
    calls = [call.result for call in every_call([*situation.before.calls, *situation.calls])]
    retrieved = "\n".join(leaves([calls, situation.before.results])).casefold()
    unknown = []
    for bracketed, code in CITATION.findall(text):
        names = re.split(r"\s*[,;，；、:：]\s*", bracketed) if bracketed else [code]
        known = retrieved if bracketed else sources.casefold()
        unknown += [name for name in names if name.strip().casefold() not in known]
    return list(dict.fromkeys(unknown))
