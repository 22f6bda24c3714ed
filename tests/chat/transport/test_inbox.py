import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from chat.models import Conversation, Event, TurnRecord
from chat.runtime import handoff, intake, log
from guidelines.models import Membership
from guidelines.notices import notice
from tests.support.server import wait_until
from tests.support.visitors import Visitor, staff

ANSWER = ("view_conversation", "change_conversation")


@pytest.fixture
def inbox(client):
    def connect(user, origin="http://localhost", language="en"):
        client.cookies.clear()
        client.cookies["django_language"] = language
        if user:
            client.force_login(user)
        cookie = "; ".join(f"{name}={morsel.value}" for name, morsel in client.cookies.items())
        return Visitor(cookie=cookie, origin=origin).socket("inbox/")

    return connect


def act(socket, type, conversation, **fields):
    socket.send_frame({"type": type, "conversation": conversation, **fields})
    while (frame := socket.receive())["type"] not in ("done", "error"):
        pass
    return frame.get("code")


def test_a_handoff_reason_is_in_each_readers_language(site, inbox):
    site.load(index=False)
    with log.editing(Visitor().session()["id"]) as conversation:
        handoff.hand_off(conversation, notice("tool_failed", "The tool failed."))

    for language, expected in [("id", "Alat gagal."), ("en", "The tool failed.")]:
        with inbox(site.user, language=language) as desk:
            while (frame := desk.receive())["type"] != "list":
                pass
        assert [row["reason"] for row in frame["conversations"]] == [expected]


def test_taking_over_silences_a_turn_under_way(site, model, inbox):
    site.load()
    drafting, go_on = threading.Event(), threading.Event()
    model.overrides["Act"] = lambda r: drafting.set() or (go_on.wait(30) and model.act(r))
    model.drafts = ["Too late."]
    visitor = Visitor()
    session = visitor.session()
    visitor.post(session, "Help")
    assert drafting.wait(30)

    with inbox(site.user) as desk:
        act(desk, "take_over", session["id"])
        go_on.set()
        wait_until(TurnRecord.objects.exists)
        assert visitor.poll(session).json()[-1]["data"]["data"] == {"stage": "completed"}
        visitor.post(session, "Anyone?")
        for _ in range(2):
            act(desk, "reply", session["id"], text="Yes ![x](https://elsewhere.example/x)", id="r")
        act(desk, "hand_back", session["id"])
    visitor.say(session, "Thanks")

    events = visitor.poll(session, kinds="message").json()
    assert [(e["source"], e["data"]["message"]) for e in events] == [
        ("customer", "Help"),
        ("customer", "Anyone?"),
        ("human_agent", "Yes [x](https://elsewhere.example/x)"),
        ("customer", "Thanks"),
        ("ai_agent", "Happy to help."),
    ]
    assert site.user.username not in str(events)


def test_the_inbox_goes_by_login_origin_and_rights_on_the_agent(site, acme, inbox):
    session = Visitor().session()
    Visitor().say(session, "Private words")
    for user, origin, code in [
        (None, "http://localhost", "signed_out"),
        (staff("editor", acme, "view_guideline"), "http://localhost", "signed_out"),
        (site.user, "http://localhost:5173", "forbidden_origin"),
    ]:
        with inbox(user, origin) as refused:
            assert refused.hello["code"] == code

    with inbox(staff("outsider", site.load("other"), *ANSWER)) as desk:
        assert desk.until(type="list")["conversations"] == []
        assert act(desk, "open", session["id"]) == "gone"
        assert act(desk, "reply", session["id"], text="Hi") == "forbidden"
    with inbox(staff("viewer", acme, ANSWER[0])) as desk:
        assert desk.until(type="list")["conversations"][0]["last_said"] == "Private words"
        assert act(desk, "take_over", session["id"]) == "forbidden"
    with inbox(staff("leaver", acme, *ANSWER)) as desk:
        Membership.objects.all().delete()
        assert act(desk, "reply", session["id"], text="Hi") == "signed_out"
    assert not Event.objects.filter(source="staff").exists()


def waiting(agent, text="I want a refund"):
    conversation = Conversation.objects.create(agent=agent)
    with log.editing(conversation.pk) as locked:
        handoff.hand_off(locked, "")
    intake.receive(conversation.pk, text)
    return conversation.reference


def opened(desk, name):
    desk.send_frame({"type": "open", "conversation": name})
    return desk.until(type="conversation")


def test_a_second_answer_to_one_refund_is_held_until_its_writer_has_been_warned(site, acme, inbox):
    name = waiting(acme)
    with inbox(staff("ana", acme, *ANSWER)) as ana, inbox(staff("budi", acme, *ANSWER)) as budi:
        act(ana, "typing", name)
        about = opened(budi, name)
        assert about["typing"] == ["ana"]
        seen = about["events"][-1]["offset"]
        assert act(ana, "reply", name, text="Approved", seen=seen) is None
        no = {"text": "I cannot approve", "id": "no"}
        assert act(budi, "reply", name, **no, seen=seen, anyway=True) == "just_answered"
        assert act(budi, "reply", name, **no, seen=99) == "just_answered"
        Event.objects.update(created_at=timezone.now() - timedelta(hours=1))
        assert act(budi, "reply", name, **no, seen=99) == "assigned_elsewhere"
        assert Event.objects.filter(source="staff").count() == 1
        assert act(budi, "reply", name, **no, seen=99, anyway=True) is None
        assert act(budi, "reply", name, text="Sorry about that", seen=99) is None
        assert Conversation.objects.get().assignee.username == "ana"
        act(budi, "take_over", name)
    assert Conversation.objects.get().assignee.username == "budi"


def test_what_the_agent_looked_up_is_shown_in_words(demos, inbox):
    chat = demos.chat("shop", "ana")
    chat.say("Where is my order ORD-1042?")
    chat.say("What is your refund policy?")
    with inbox(demos.user) as desk:
        passages, order = opened(desk, chat.id)["looked_up"]
    assert "within 30 days" in dict(passages["result"])["Refund policy"]
    assert (order["tool"], order["arguments"]) == ("get order", "ORD-1042")


def test_canned_responses_are_found_by_their_words_and_filled_in(site, inbox):
    responses = {
        "bye": "Thank you for choosing {{ std.agent.name }}.",
        "by-name": "Thank you, {{ std.customer.name }}.",  # a guest has none
        "thanks": "Much obliged.",
    }
    listed = [{"key": key, "template": text} for key, text in responses.items()]
    name = waiting(site.load(canned_responses=listed, index=False))
    with inbox(site.user) as desk:
        desk.send_frame({"type": "canned", "conversation": name, "query": "thank"})
        found = [one["text"] for one in desk.until(type="canned")["responses"]]
    assert found == ["Much obliged.", "Thank you for choosing Acme."]


def test_a_canned_response_is_in_the_customers_language_and_the_agents_time_zone(site, inbox):
    due = {"key": "due", "template": "{{ '2026-08-16T20:30:00Z'|date }}"}
    agent = site.load(agent={"timezone": "Asia/Shanghai"}, canned_responses=[due], index=False)
    name = waiting(agent, "什么时候到货？")
    with inbox(site.user) as desk:
        desk.send_frame({"type": "canned", "conversation": name, "query": "due"})
        assert desk.until(type="canned")["responses"][0]["text"] == "2026年8月17日"


def test_the_model_advises_once_a_message_without_notes_and_within_the_limit(site, model, inbox):
    rule = {"key": "g", "condition": "Money", "action": "Promise none", "always_check": True}
    name = waiting(site.load(agent={"daily_token_limit": 1}, guidelines=[rule], index=False))
    model.overrides["Handover"] = lambda request: {"summary": "A refund.", "reply": "Which order?"}

    def advice():
        desk.send_frame({"type": "advise", "conversation": name})
        return desk.until(type="advice")

    with inbox(site.user) as desk:
        act(desk, "note", name, text="Known fraudster")
        assert advice()["summary"] == "A refund."
        assert advice()["reply"] == "Which order?"
        intake.receive(Conversation.objects.get().pk, "Hello?")
        assert advice()["trouble"] == "The agent has reached its daily limit."
    [asked] = model.asked()
    assert "I want a refund" in asked.user and "fraudster" not in asked.user
    assert "Promise none" in asked.user and "time now: " in asked.user
