"""Which conditions a model gets to read."""

import pytest
from pymilvus import MilvusClient, MilvusException

from chat.concurrency import loop
from chat.engine import budget, recall
from chat.engine.situation import Situation
from chat.engine.values import Turn
from chat.engine.widening import widen
from chat.workbench.impact.comparison import Comparison
from chat.workbench.rulebooks import rulebook_of
from guidelines.index import current
from guidelines.index.embedders import EmbeddingError
from guidelines.search import finder
from guidelines.specs import GuidelineSpec
from tests.support.workbench import draft_of

GOODS = ["kettle", "toaster", "lamp", "sofa", "rug", "mirror", "desk", "fridge", "oven", "bed"]
TOPICS = ["price", "colour", "delivery", "warranty", "size", "assembly"]
SHOP = [
    {"key": f"{topic}-{good}", "condition": f"the customer asks about the {topic} of a {good}"}
    for good in GOODS
    for topic in TOPICS
]
SITUATIONS = [
    {"key": "annoyed", "condition": "the customer is annoyed"},
    {"key": "minor", "condition": "顾客是未成年人"},
    {"key": "advised", "condition": "kamu baru saja memberi saran"},
]


def rule(key, condition="the customer asks about the price of a bed frame", **fields):
    return {"key": key, "condition": condition} | fields


def shown(agent, message, draft=None, **turn):
    """The keys of the rules shown, and how many were left out."""
    rulebook = rulebook_of(agent, draft)
    situation = Situation(Turn(message=message, **turn), rulebook.basics, 0)

    async def stage():
        query = recall.query_for(situation)
        candidates, offers = await recall.recall(situation, rulebook, query, 3, with_exits=False)
        return [c.rule for c in candidates] + await widen(situation, rulebook, candidates, offers)

    keys = [each.key for each in loop.run(stage())]
    assert len(keys) == len(set(keys))
    return set(keys), situation.trace.left_out


def exchange(customer, agent):
    return [{"role": "customer", "text": customer}, {"role": "agent", "text": agent}]


@pytest.fixture
def little_room(settings):
    settings.CONDITION_TOKENS = 260


@pytest.fixture(params=["in memory", "through Milvus"])
def large(request, little_room, monkeypatch):
    if request.param == "through Milvus":
        monkeypatch.setattr(finder, "SURVEYED", 48)


@pytest.mark.parametrize(
    ("condition", "count", "fits"),
    [
        ("x" * 55, 150, True),
        ("x" * 120, 150, True),
        ("退" * 40, 150, True),
        ("x" * 55, 200, False),
        ("退" * 20, 200, False),
        ("x" * 20, 200, True),
        ("x" * 2000, 150, False),
    ],
)
def test_what_fits_the_usual_budget(settings, condition, count, fits):
    rules = [GuidelineSpec(key="a", condition=condition)] * count
    assert budget.fits_whole(rules, settings.CONDITION_TOKENS) == fits


def test_a_small_rulebook_is_shown_whole_but_for_rules_that_cannot_apply(site):
    rules = [
        rule("off", enabled=False),
        rule("later", after_tools=["help"]),
        rule("inside", journey="trip"),
        rule("trade", domain="trade"),
    ]
    agent = site.load(
        guidelines=SHOP + rules,
        journeys=[{"key": "trip", "title": "A trip", "enabled": False}],
        tools=[{"key": "help", "kind": "handoff"}],
    )
    everything = {each["key"] for each in SHOP} | {"trade"}
    assert shown(agent, "hello") == (everything, 0)
    assert shown(agent, "hello", domain="trade") == ({"trade"}, 0)
    draft = draft_of(agent, ("guidelines", "trade", None), ("guidelines", "off", {"enabled": True}))
    assert shown(agent, "hello", draft) == (everything - {"trade"} | {"off"}, 0)


def test_a_large_rulebook_shows_situations_and_what_the_conversation_is_about(site, large):
    agent = site.load(guidelines=SHOP + SITUATIONS)
    keys, left_out = shown(
        agent,
        "What does a kettle cost?",
        history=exchange("How big is the mirror?", "And your sofa is under warranty."),
        state={"results": {"fridge_delivery": {"fridge": "delivered"}}, "held": ["assembly-desk"]},
    )
    assert keys >= {"annoyed", "minor", "advised", "assembly-desk"}
    assert keys >= {"price-kettle", "size-mirror", "warranty-sofa", "delivery-fridge"}
    assert 18 <= len(keys) <= 24
    assert left_out == len(SHOP + SITUATIONS) - len(keys)


def test_a_rule_that_held_brings_its_relations_and_stays_in_scope(site, little_room):
    agent = site.load(
        guidelines=[*SHOP, rule("off", enabled=False), rule("inside", journey="trip")],
        journeys=[{"key": "trip", "title": "A trip", "enabled": False}],
        relations=[
            {"kind": "overrides", "source": "size-oven", "target": "assembly-desk"},
            {"kind": "requires", "source": "size-oven", "target": "warranty-rug"},
            {"kind": "overrides", "source": "off", "target": "assembly-desk"},
        ],
    )
    held = ["assembly-desk", "off", "inside", "deleted"]
    keys, _ = shown(agent, "What does a kettle cost?", state={"held": held})
    assert keys >= {"assembly-desk", "size-oven", "warranty-rug"}
    assert not keys & {"off", "inside"}


def test_a_draft_and_an_unindexed_edit_count_in_a_large_rulebook(site, large):
    site.load(guidelines=SHOP + SITUATIONS[:1])
    agent = site.load(guidelines=SITUATIONS[1:2], index=False)
    draft = draft_of(agent, ("guidelines", "annoyed", None), ("guidelines", "", SITUATIONS[2]))
    keys, left_out = shown(agent, "What does a kettle cost?", draft)
    assert keys & {"annoyed", "minor", "advised"} == {"minor", "advised"}
    assert left_out == len(SHOP) + 2 - len(keys)


@pytest.mark.parametrize("service", ["Milvus", "embedder"])
def test_the_conversation_is_still_searched_in_an_outage(site, large, monkeypatch, service):
    def refuse(*args, **options):
        raise MilvusException(message="away") if service == "Milvus" else EmbeddingError("away")

    agent = site.load(guidelines=SHOP + SITUATIONS)
    monkeypatch.setattr(current, "_stores", {})  # so that no other test meets an open breaker
    monkeypatch.setattr(current, "_live", {})
    broken = (MilvusClient, "search") if service == "Milvus" else (current.embedder(), "embed")
    monkeypatch.setattr(*broken, refuse)
    keys, left_out = shown(agent, "Go on", history=exchange("The mirror, what size?", "Well."))
    assert "size-mirror" in keys
    assert left_out


def test_a_message_is_embedded_once(site, little_room, monkeypatch):
    agent = site.load(guidelines=SHOP)
    embed, texts = current.embedder().embed, []
    monkeypatch.setattr(current.embedder(), "embed", lambda new: texts.extend(new) or embed(new))
    history = exchange("Is the lamp sold in teal?", "Only in ochre.")
    shown(agent, history[0]["text"])
    shown(agent, "And the rug?", history=history)
    shown(agent, "Thanks", history=history + exchange("And the rug?", "In grey."))
    assert [texts.count(message["text"]) for message in history] == [1, 1]


def test_a_turn_embeds_one_batch_with_nothing_twice(site, model, little_room, monkeypatch):
    site.load(guidelines=SHOP)
    chat = site.chat()
    first = chat.say("Is the sofa sold in mauve?")
    embed, batches = current.embedder().embed, []
    monkeypatch.setattr(current.embedder(), "embed", lambda new: batches.append(new) or embed(new))

    chat.say("Thanks. What about the colour of the mirror?")

    [batch] = batches
    assert set(batch) - {first} == {"Thanks. What about the colour of the mirror?"}


def test_a_preview_skips_only_turns_in_which_the_changed_rule_is_not_shown(
    site, model, little_room
):
    agent = site.load(guidelines=SHOP + SITUATIONS)
    turn = Turn(message="What does a kettle cost?")

    def could_differ(key, fields):
        return Comparison(draft_of(agent, ("guidelines", key, fields))).could_differ(turn)

    assert could_differ("annoyed", {"action": "Apologise."})
    assert could_differ("annoyed", None)
    assert could_differ("sad", rule("sad", "the customer is upset"))
    assert not could_differ("assembly-desk", {"action": "Send the leaflet."})


@pytest.mark.parametrize("room", [2000, 260])
def test_the_rules_of_every_journey_on_offer_are_shown(site, settings, room):
    settings.CONDITION_TOKENS = room
    steps = {
        "states": [{"key": "ask", "say": "Ask when."}],
        "transitions": [{"from": "start", "to": "ask"}, {"from": "ask", "to": "end"}],
    }
    agent = site.load(
        guidelines=[*SHOP, *(rule(key, "it is raining", journey=key) for key in ("trip", "visit"))],
        journeys=[
            {"key": key, "title": key, "conditions": [f"the customer wants a {key}"], **steps}
            for key in ("trip", "visit")
        ],
    )
    assert shown(agent, "I would like a trip")[0] >= {"trip", "visit"}
