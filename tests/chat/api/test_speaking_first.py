import pytest

from chat.models import Conversation, Event
from tests.support import refunds
from tests.support.visitors import Visitor

SHIPPED = {"key": "shipped", "template": "Order {{ fields.order }} has shipped."}


def say(site, conversation_id, key=None, **body):
    path = f"/api/v1/agents/acme/conversations/{conversation_id}/say/"
    return site.api.post(path, body, format="json", headers={"Idempotency-Key": key or ""})


def start(site, **sections):
    agent = site.load(canned_responses=[SHIPPED], **sections)
    return Conversation.objects.create(agent=agent).pk


def test_a_canned_response_reaches_the_open_chat_once(site):
    site.load(canned_responses=[SHIPPED])
    news = {"response": "shipped", "fields": {"order": "ORD-7"}}
    with Visitor().socket() as socket:
        first, retry = (say(site, socket.conversation, "k", **news) for _ in range(2))
        assert socket.reply() == "Order ORD-7 has shipped."
    assert first.json()["message"] == retry.json()["message"] and Event.objects.count() == 1
    assert first.json()["trace"]["supervision"] == "passed"
    assert say(site, socket.conversation, "k", **news | {"fields": {}}).status_code == 409


def test_news_is_written_in_the_agents_language_and_time_zone(site):
    due = {"key": "due", "template": "{{ fields.sum|money('IDR') }}, {{ fields.at|datetime }}"}
    agent = site.load(agent={"language": "id", "timezone": "Asia/Jakarta"}, canned_responses=[due])
    talk = Conversation.objects.create(agent=agent).pk
    say(site, talk, response="due", fields={"sum": 150000, "at": "2026-08-16T20:30:00Z"})
    assert Event.objects.get().text == "Rp150.000, 17 Agustus 2026 03.30"


def test_what_cannot_be_sent_says_why_and_stores_nothing(site):
    talk = start(site, agent={"forbidden_words": ["guarantee"]})
    for body, status, cause in [
        ({}, 400, "either"),
        ({"response": "nope"}, 400, "no canned response"),
        ({"response": "shipped"}, 400, "order"),
        ({"response": "shipped", "fields": {"order": "x" * 9000}}, 400, "8,000"),
        ({"response": "shipped", "fields": {"order": "\0"}}, 400, "fields"),
        ({"instruction": "Say it has shipped"}, 400, "needs a language model"),
        ({"response": "shipped", "fields": {"order": "guarantee"}}, 422, "No reply may hold"),
    ]:
        answer = say(site, talk, **body)
        assert answer.status_code == status and cause in answer.text, answer.text
    assert not Event.objects.exists()
    site.post(f"agents/acme/conversations/{talk}/hand-off/")
    assert say(site, talk, response="shipped", fields={"order": 1}).json()["code"] == "handed_off"


@pytest.mark.parametrize("is_mended", [True, False])
def test_an_instruction_is_supervised(site, model, is_mended):
    rule = {
        "key": "g",
        "condition": "Always",
        "action": "Never promise a refund",
        "always_check": True,
    }
    talk = start(site, guidelines=[rule])
    model.breaks_a_rule = lambda draft: "refund" in draft
    model.drafts = [
        "It arrives in 9 days.",
        "It arrives in 3 days." + " Or a refund!" * (not is_mended),
    ]
    answer = say(site, talk, instruction="Say when it arrives", fields={"days": 3})

    assert "Never promise a refund" in model.asked("Check")[0].user
    sent = list(Event.objects.values_list("text", flat=True))
    if is_mended:
        assert answer.json()["trace"]["supervision"] == "revised"
        assert sent == ["It arrives in 3 days."]
    else:
        assert answer.status_code == 422 and "The figure 9" in answer.text and not sent


def test_a_yes_to_the_news_confirms_nothing(site, service):
    refunds.load_shop(site, service, confirm="always")
    site.load(canned_responses=[{"key": "offer", "template": "{{ fields.what }} Interested?"}])
    chat = site.chat(customer="ana")
    chat.say("refund ORD-1")
    assert say(site, chat.id, response="offer", fields={"what": "Hats!"}).status_code == 201
    chat.say("yes")
    assert refunds.refunded(service) == []
    chat.say("yes")
    assert refunds.refunded(service) == ["ORD-1"]


def test_the_model_is_told_that_nobody_wrote_and_that_the_news_is_due(site, model):
    talk = start(site, agent={"language": "id"})
    model.drafts = ["Sudah dikirim."]
    assert say(site, talk, instruction="Say that it has shipped").status_code == 201
    writing, checking = model.asked()
    assert "use the language “id”" in writing.user
    for asked in (writing, checking):
        assert "Give the news" in asked.user and "latest message" not in asked.user
