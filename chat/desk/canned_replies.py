"""The canned responses that staff can send in a conversation, with its fields filled in."""

from contextlib import suppress
from itertools import islice

from django.db.models import Case, Q, When

from chat.engine import canned
from chat.engine.situation import Basics, Situation
from chat.engine.values import State, Turn
from chat.models import Conversation
from chat.runtime import leases, log
from guidelines.contents import Contents
from guidelines.text import templating

MOST_READ = 200
MOST_SHOWN = 8
MOST_WORDS = 5


def matching(conversation: Conversation, query: str) -> list[dict[str, str]]:
    """Those whose key begins with the query come first. One that lacks a field is left out."""
    contents = Contents(conversation.agent)
    rows = contents.rows("canned_responses")
    for word in query.split()[:MOST_WORDS]:
        rows = rows.filter(Q(key__icontains=word) | Q(template__icontains=word))
    rows = rows.order_by(Case(When(key__istartswith=query, then=0), default=1), "key")
    templates = dict(rows.values_list("key", "template")[:MOST_READ])
    used = (path for text in templates.values() for path in templating.fields_used(text))
    terms = {path[2] for path in used if path[1:2] == ("glossary",) and path[2:]}
    glossary = list(contents.many("glossary", terms).values())
    situation = Situation(_turn(conversation), Basics(contents.settings(), glossary=glossary), 0)
    fields = canned.template_fields(situation, in_journey=False)
    found = (
        {"key": key, "text": _filled(situation, text, fields)} for key, text in templates.items()
    )
    return list(islice((one for one in found if one["text"]), MOST_SHOWN))


def _filled(situation: Situation, template: str, fields: dict[str, object]) -> str:
    with suppress(templating.Unusable):
        return situation.render(template, fields)
    return ""


def _turn(conversation: Conversation) -> Turn:
    """What the agent last knew. No tool is run to fill a field."""
    given = conversation.turns.order_by("-message_offset").values_list("given", flat=True).first()
    return Turn(
        message="",
        history=log.history(conversation.pk, conversation.next_offset, conversation.next_offset),
        variables=(given or {}).get("variables", {}),
        customer=leases.customer_values(conversation.customer),
        state=State.model_validate(conversation.state),
        now=conversation.agent.now,
    )
