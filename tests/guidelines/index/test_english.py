"""The English model helps to rank English rules, and nothing depends on it."""

from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command

from guidelines.index import current, english, outbox
from guidelines.index.embedders import DEFAULT_MODEL
from guidelines.index.embedders.download import ENGLISH_MODEL
from guidelines.index.embedders.english import english_model
from guidelines.models import Generation, Guideline, StoredVectors
from guidelines.tasks import check_index
from tests.guidelines.index.rulebooks import HOURS, LOST, candidates

REFUND = {"key": "refund", "condition": "Pelanggan meminta pengembalian dana"}
COMPLAINT = {"key": "complaint", "condition": "客户投诉或表示不满"}


def in_english():
    """The keys of the guidelines that have the English model's vectors."""
    stored = StoredVectors.objects.filter(embedder=f"local:{ENGLISH_MODEL}")
    return {rule.key for rule in Guideline.objects.filter(pk__in=stored.values("object_id"))}


@pytest.fixture
def embedded(site, monkeypatch):
    """The texts that the English model is given."""
    reader, texts = english.configured(), []
    embed = reader.embed
    monkeypatch.setattr(reader, "embed", lambda batch: texts.extend(batch) or embed(batch))
    return texts


@pytest.fixture
def sways(site, settings):
    """Whether a message's scores depend on the English model."""

    def scores(message, model):
        settings.ENGLISH_MODEL = model
        return {entry["key"]: entry["score"] for entry in site.match(message)["candidates"]}

    return lambda message: scores(message, "off") != scores(message, "")


@pytest.mark.parametrize(
    ("chosen", "embedder", "address", "used"),
    [
        ("", "", "", ENGLISH_MODEL),
        ("", DEFAULT_MODEL, "", ENGLISH_MODEL),
        ("OFF", "", "", ""),
        ("", "/models/ours", "", ""),
        ("", "", "http://embeddings.invalid/v1", ""),
        ("/models/english", "/models/ours", "", "/models/english"),
    ],
)
def test_only_the_default_embedder_brings_it_unasked(chosen, embedder, address, used):
    assert english_model(chosen, embedder, address) == used


def test_it_has_a_say_only_when_the_message_and_the_rules_are_english(site, sways):
    site.load(guidelines=[LOST, HOURS])
    assert sways("I cannot find my bank card")
    for message in "kartu saya hilang", "我的卡丢了", "¿Dónde está mi tarjeta?", "12345", "?":
        assert not sways(message), message

    site.load(guidelines=[REFUND])
    assert not sways("I cannot find my bank card")
    assert site.match("I want my money back")["matched"] == ["refund"]


def test_it_has_no_say_when_a_language_model_judges(site, model, embedded):
    site.load(guidelines=[LOST, HOURS])
    embedded.clear()

    assert site.match("I cannot find my bank card")["candidates"][0]["key"] == "lost"
    assert embedded == []


def test_a_short_message_is_ranked_with_the_one_before_without_embedding_that_again(site, embedded):
    site.load(guidelines=[LOST, HOURS])
    leads = []
    for first in "I cannot find my bank card", "when do you close?":
        chat = site.chat()
        chat.say(first)
        embedded.clear()
        chat.say("the blue one")

        scores = {entry["key"]: entry["score"] for entry in chat.trace["candidates"]}
        leads.append(scores["lost"] - scores["hours"])
        assert embedded == ["the blue one"]
    assert leads[0] > leads[1]


def test_the_message_before_can_decide_which_rule_is_first(site):
    site.load(guidelines=[LOST, HOURS])
    for first, key in ("I cannot find my bank card", "lost"), ("when do you close?", "hours"):
        chat = site.chat()
        chat.say(first)
        chat.say("since yesterday")

        assert chat.trace["candidates"][0]["key"] == key


def test_each_english_text_of_a_rule_is_embedded_once_and_goes_with_its_rule(site, embedded):
    terms = [{"name": "Gold card", "description": "The card for our best customers"}]
    site.load(guidelines=[LOST, REFUND, COMPLAINT], glossary=terms)
    site.load(guidelines=[LOST | {"examples": [*LOST["examples"], "someone took my wallet"]}])

    assert embedded == [LOST["condition"], *LOST["examples"], "someone took my wallet"]
    assert in_english() == {"lost"}

    Guideline.objects.all().delete()
    site.index()
    assert not StoredVectors.objects.filter(embedder=english.configured().name).exists()


def test_an_edit_holds_before_it_is_indexed_and_scores_the_same_after(site, sways):
    site.load(guidelines=[LOST, HOURS])
    site.load(guidelines=[HOURS | {"examples": ["can I bring my dog inside?"]}], index=False)

    before = site.match("are dogs allowed inside?")
    site.index()

    assert before["matched"] == ["hours"]
    assert site.match("are dogs allowed inside?")["candidates"] == before["candidates"]
    assert sways("are dogs allowed inside?")


def test_rules_indexed_without_it_are_caught_up_by_the_worker_not_by_a_turn(
    site, settings, embedded, sways
):
    many = HOURS | {"examples": [f"are you open on day {n}?" for n in range(100)]}
    site.load(guidelines=[LOST])
    settings.ENGLISH_MODEL = "off"
    site.load(guidelines=[many, LOST | {"examples": ["where did my card go"]}])
    site.load("other", guidelines=[REFUND])
    embedded.clear()

    assert not sways("when do you close?")
    assert embedded == []

    check_index()
    site.index()

    assert in_english() == {"hours", "lost"}
    assert "where did my card go" in embedded
    assert sways("when do you close?")
    english.queue_missing(current.embedder(), lambda: None)
    assert outbox.backlog() == 0


def test_its_vectors_outlast_a_change_of_embedder(site, remote, settings):
    settings.ENGLISH_MODEL = ENGLISH_MODEL
    site.load(guidelines=[LOST])
    settings.EMBEDDING_MODEL = "second"
    site.index()
    Generation.objects.update(since=Generation.objects.first().since - timedelta(hours=1))
    site.index()

    assert Generation.objects.count() == 1
    assert in_english() == {"lost"}


def test_if_it_cannot_be_loaded_all_goes_on_and_doctor_says_why(
    site, settings, tmp_path, caplog, capsys
):
    settings.ENGLISH_MODEL = str(tmp_path)
    site.load(guidelines=[LOST, HOURS])

    assert outbox.backlog() == 0
    assert candidates(site, "I cannot find my bank card") == ["lost", "hours"]
    assert not site.match("I cannot find my bank card")["degraded"]
    assert caplog.text.count("ranked without the English model") == 1
    with pytest.raises(CommandError):
        call_command("doctor")
    assert "AGENTSITE_ENGLISH_MODEL" in capsys.readouterr().out
