"""A message that the business has the agent send, though the customer has not written."""

from dataclasses import dataclass, field
from typing import Any

from chat.engine import supervise
from chat.engine.canned import template_fields
from chat.engine.images import without_foreign_images
from chat.engine.ports import Reasoner, Reply, Rulebook
from chat.engine.situation import Response, Situation
from chat.engine.trace import Attempt
from guidelines.notices import notice
from guidelines.specs import GuidelineSpec
from guidelines.text import templating

OCCASION = "The business has news for the customer, who has not written."
AS_WRITTEN = "Send the canned response. The business vouches for what it says has happened."


class Impossible(Exception):
    """The request cannot be met as it stands. `field` is the part of it to change."""

    def __init__(self, field: str, why: str) -> None:
        super().__init__(why)
        self.field = field


@dataclass(frozen=True)
class Request:
    """One of `response`, a canned response's key, and `instruction`."""

    response: str = ""
    instruction: str = ""
    fields: dict[str, Any] = field(default_factory=dict)


async def compose(
    request: Request, situation: Situation, rulebook: Rulebook, reasoner: Reasoner
) -> str:
    """The checked text, or nothing if none passes. It calls no tool and changes no state."""
    canned = await _canned(request, situation, rulebook) if request.response else None
    if not canned:
        _refuse_instruction(situation, reasoner)
    action = request.instruction or AS_WRITTEN
    situation.active = [GuidelineSpec.model_construct(key="", condition=OCCASION, action=action)]
    situation.is_unprompted = True
    situation.turn.variables = situation.turn.variables | {"from the business": request.fields}
    # No message says which rules apply, so those that may are there not to be gone against.
    lasting = await rulebook.get("guidelines", situation.before.in_force)
    rules = {rule.key: rule for rule in situation.basics.always_checked} | lasting
    situation.over_limit = [rule for rule in rules.values() if rule.enabled]
    rejected: Attempt | None = None
    for _ in range(1 if canned else 2):
        reply = canned or await reasoner.act(situation, [], rejected)
        if not (isinstance(reply, Reply) and reply.text):
            break
        attempt = await supervise.check(situation, reasoner, reply)
        if not attempt.violations:
            situation.trace.supervision = "revised" if rejected else "passed"
            return without_foreign_images(reply.text, situation.agent.image_hosts)
        rejected = attempt
    situation.trace.supervision = "blocked"
    return ""


async def _canned(request: Request, situation: Situation, rulebook: Rulebook) -> Reply:
    key = request.response
    if not (spec := (await rulebook.get("canned_responses", [key])).get(key)):
        raise Impossible(
            "response", notice("no_response", "There is no canned response “%(key)s”.", key=key)
        )
    fields = template_fields(situation, in_journey=False)
    try:
        text = situation.render(spec.template, fields | {"fields": request.fields})
    except templating.Unusable as why:
        raise Impossible("fields", str(why)) from None
    situation.responses = [Response(key, text)]
    return Reply(text, [key])


def _refuse_instruction(situation: Situation, reasoner: Reasoner) -> None:
    if not reasoner.understands:
        why = notice(
            "instruction_needs_model",
            "An instruction needs a language model, and this agent has none. "
            "Name a canned response instead.",
        )
        raise Impossible("instruction", why)
    if situation.agent.composition == "strict":
        why = notice("not_canned", "In strict mode only canned responses can be sent.")
        raise Impossible("instruction", why)
