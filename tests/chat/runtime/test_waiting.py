"""A customer who gets nowhere reaches a person, and is told when to expect them."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from chat.models import Conversation, Event, Fault
from chat.outcomes import keeping
from chat.runtime import handoff, log
from chat.runtime.first_replies import first_replies
from chat.tasks import tell_those_waiting
from guidelines.models import Agent
from tests.support.forms import submit

PASSED_ON = "I am passing you to a colleague."
STRAY = "who won the football yesterday?"
WEEK = dict.fromkeys(("monday", "tuesday", "wednesday", "thursday", "friday"), "09:00-17:00")
JAKARTA = {"timezone": "Asia/Jakarta", "hours": WEEK}
SATURDAY = datetime(2027, 1, 2, 4, tzinfo=UTC)
TUESDAY = datetime(2027, 1, 5, 4, tzinfo=UTC)  # 11:00 in Jakarta


def load(site, *, delivery="Three days.", only_if=None, **agent):
    rules = [
        {
            "key": "delivery",
            "condition": "The customer asks how long delivery takes",
            "examples": ["How long does delivery take?", "when will it be delivered"],
            "canned_responses": ["delivery"],
            "only_if": only_if or {},
        },
        {
            "key": "person",
            "condition": "The customer asks for a person",
            "examples": ["I want a human", "我要找人工客服", "saya mau bicara dengan petugas"],
            "tools": ["colleague"],
        },
    ]
    return site.load(
        agent=agent,
        guidelines=rules,
        tools=[{"key": "colleague", "kind": "handoff", "description": "Asked for a person"}],
        canned_responses=[{"key": "delivery", "template": delivery}],
    )


def is_with_staff(chat):
    return Conversation.objects.get(pk=chat.id).handed_off_at is not None


def test_misses_in_a_row_bring_a_person_and_an_answer_starts_the_count_again(site):
    load(site, escalate_after=3)
    chat = site.chat()
    for message in (STRAY, "tell me a joke about cats", "How long does delivery take?", STRAY):
        chat.say(message)
    chat.say("thanks")
    chat.say("what is the capital of Peru?")
    assert not is_with_staff(chat)
    assert chat.say("recite a poem about the moon") == PASSED_ON
    assert Conversation.objects.get().handoff_reason.endswith("Misses in a row: 3.")
    assert chat.say("How long does delivery take?") == ""


@pytest.mark.parametrize(("after", "passed_on"), [(0, False), (2, True)])
def test_the_same_answer_to_the_same_question_is_a_miss(site, after, passed_on):
    load(site, escalate_after=after)
    chat = site.chat()
    replies = [chat.say("How long does delivery take?") for _ in range(3)]
    assert replies == ["Three days.", "Three days.", PASSED_ON if passed_on else "Three days."]
    assert is_with_staff(chat) == passed_on


@pytest.mark.parametrize("searches", [False, True])
def test_manners_get_a_courteous_reply_and_are_no_miss(site, searches):
    site.load(
        agent={"escalate_after": 1},
        documents=[{"key": "returns", "text": "Unused bikes can be returned within 30 days."}],
        tools=[{"key": "search", "kind": "knowledge"}],
        guidelines=[{"key": "look", "condition": "Always", "tools": ["search"], "repeat": "always"}]
        * searches,
    )
    chat = site.chat()
    for message, reply in [
        ("Hello", "Hello! How can I help?"),
        ("thanks", "You're welcome!"),
        ("thanks", "You're welcome!"),
        ("thx a lot!", "You're welcome!"),
        ("bye", "I am here if you need anything else."),
        ("makasih min", "Sama-sama!"),
        ("好的，谢谢", "不客气！"),
    ]:
        assert chat.say(message) == reply
    assert not Conversation.objects.get().turns.filter(fell_back=True).exists()
    assert chat.say("thanks, but my kettle still leaks") == PASSED_ON


def test_a_strict_agent_keeps_to_its_own_fallback(site):
    site.load(agent={"composition": "strict", "fallback": "Please call us."})
    assert site.chat().say("thanks") == "Please call us."


def test_an_empty_search_is_a_miss_unless_the_turn_has_something_else_to_say(site, service):
    order = {"type": "object", "properties": {"order": {"type": "string", "pattern": "^A[0-9]+$"}}}
    track = {"key": "track", "url": service.url, "parameters": order | {"required": ["order"]}}
    site.load(
        agent={"escalate_after": 1},
        tools=[{"key": "search", "kind": "knowledge"}, track],
        guidelines=[
            {"key": "look", "condition": "Always", "tools": ["search"], "repeat": "always"},
            {"key": "track", "condition": "Where is my parcel?", "tools": ["track"]},
        ],
    )
    chat = site.chat()
    assert "order" in chat.say("Where is my parcel?") and not chat.trace["fallback"]
    assert not is_with_staff(chat)
    chat = site.chat()
    assert chat.say(STRAY) == PASSED_ON
    assert "the documents had nothing" in chat.trace["fallback"]


@pytest.mark.parametrize("after", [0, 3])
def test_asking_for_a_person_needs_no_guideline_where_misses_bring_one(site, after):
    site.load(agent={"escalate_after": after})
    for message in ("Talk to a person", "转人工", "mau bicara dengan CS"):
        chat = site.chat()
        chat.say(message)
        assert is_with_staff(chat) == bool(after)


@pytest.mark.parametrize(("said", "reopens"), [("It is sent.", False), ("Shall I send it?", True)])
def test_thanks_leave_it_resolved_unless_they_answer_a_question(site, said, reopens):
    load(site)
    chat = site.chat()
    chat.say("I want a human")
    site.post(f"agents/acme/conversations/{chat.id}/reply/", message=said)
    with log.editing(chat.id) as conversation:
        handoff.resolve(conversation, site.user)
    chat.say("ok, thanks!")
    assert is_with_staff(chat) == reopens
    assert bool(Conversation.objects.get().resolved_at) != reopens
    chat.say("It has not come")
    assert is_with_staff(chat)


def test_a_model_that_rewords_its_answer_misses_but_not_on_another_order(site, model):
    load(site, escalate_after=1)
    chat = site.chat()
    model.drafts = ["It is on its way.", "That one is packed.", "It has been packed."]
    chat.say("Where is my order number 71 right now?")
    assert chat.say("Where is my order number 72 right now?") == "That one is packed."
    assert chat.say("But where is my order number 72 right now??") == PASSED_ON


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("I want a human", "on Tuesday 5 January at 09:00 (Western Indonesia Time)."),
        ("我要找人工客服", "1月5日星期二 09:00"),
        ("saya mau bicara dengan petugas", "Selasa, 5 Januari pukul 09.00 (WIB)"),
    ],
)
def test_out_of_hours_the_customer_hears_once_when_the_team_is_back(site, settings, message, told):
    load(site, **JAKARTA, holidays=["01-04 Stocktaking"])
    settings.CLOCK = SATURDAY
    assert told in site.chat().say(message)
    tell_those_waiting()
    assert told in Event.objects.get(data__has_key=log.ASK_EMAIL).text


def test_when_nobody_comes_the_customer_hears_once_when_to_expect_an_answer(site, settings):
    load(site, **JAKARTA, answer_within_hours=8)
    settings.CLOCK = TUESDAY
    assert site.chat().say("I want a human") == PASSED_ON
    told = Event.objects.filter(data__has_key=log.ASK_EMAIL)
    tell_those_waiting()
    assert not told.exists()

    Conversation.objects.update(overdue_at=timezone.now())
    tell_those_waiting()
    tell_those_waiting()
    assert "expect an answer by Wednesday 6 January at 17:00" in told.get().text


@pytest.mark.parametrize("has_replied", [False, True])
def test_taking_over_is_not_coming_but_after_a_reply_the_customer_hears_nothing(site, has_replied):
    load(site)
    chat = site.chat()
    chat.say("I want a human")
    with log.editing(chat.id) as conversation:
        handoff.take_over(conversation, site.user)
        if has_replied:
            handoff.say(conversation, site.user, "I will ask the warehouse. It takes a while.")
    chat.say("I will wait here")
    Conversation.objects.update(overdue_at=timezone.now())
    tell_those_waiting()
    assert Event.objects.filter(data__has_key=log.ASK_EMAIL).exists() != has_replied


def test_the_agent_helps_until_a_person_joins(site):
    load(site, helps_while_waiting=True, escalate_after=1)
    chat = site.chat()
    assert chat.say(STRAY) == PASSED_ON
    assert chat.say("How long does delivery take?") == "Three days."
    assert chat.say(STRAY) == "I can't help with that myself. A colleague will answer it here."
    assert Conversation.objects.get().waiting_since

    site.post(f"agents/acme/conversations/{chat.id}/reply/", message="Hello, I am here.")
    assert chat.say("How long does delivery take?") == ""


def test_checks_and_replies_read_the_hours(site, settings):
    shut = {"field": "now.open", "is": "equal_to", "value": False}
    load(site, **JAKARTA, only_if=shut, delivery="Ask on {{ std.hours.next_open }}.")
    settings.CLOCK = SATURDAY
    assert site.chat().say("How long does delivery take?").startswith("Ask on Monday 4 January")
    settings.CLOCK = TUESDAY
    chat = site.chat()
    chat.say("How long does delivery take?")
    assert chat.fate("delivery") == "only_if_false"


def test_hours_are_edited_a_day_a_box_and_a_new_agent_escalates(site, admin_client):
    add = "/admin/guidelines/agent/add/"
    week = ["13:00-18:00，9：00-12：00", "", "", "", "22:00-02:00", "", ""]
    wrong = submit(admin_client, add, name="New", slug="new", hours=["nine to five", *week[1:]])
    assert "“nine to five” will not do" in wrong.context["adminform"].form.errors["hours"][0]

    submit(admin_client, add, name="New", slug="new", hours=week, holidays="12-25 Christmas")
    agent = Agent.objects.get(slug="new")
    submit(admin_client, f"/admin/guidelines/agent/{agent.pk}/change/", name="Newer", holidays="")
    agent.refresh_from_db()
    assert agent.hours == {"monday": ["09:00-12:00", "13:00-18:00"], "friday": ["22:00-02:00"]}
    assert (agent.name, agent.holidays, agent.escalate_after) == ("Newer", [], 3)
    assert site.load(index=False).escalate_after == 0


def test_hours_are_read_as_people_write_them_but_never_guessed(site, admin_client):
    add = "/admin/guidelines/agent/add/"
    for unclear in ("9-5", "9:00-5:00", "9-5pm", "13pm-5pm"):
        wrong = submit(admin_client, add, name="New", slug="new", hours=[unclear, *[""] * 6])
        assert "will not do" in wrong.context["adminform"].form.errors["hours"][0]

    week = ["9am - 5:30 PM", "9-17", "12pm-12am", "22:00-2:00", "Closed", "tutup", "休息"]
    submit(admin_client, add, name="New", slug="new", hours=week, holidays="2027-1-1 New Year")
    agent = Agent.objects.get(slug="new")
    shifts = ["09:00-17:30", "09:00-17:00", "12:00-24:00", "22:00-02:00"]
    assert sorted(agent.hours.values()) == sorted([shift] for shift in shifts)
    assert agent.holidays == ["2027-01-01 New Year"]


def test_time_to_first_reply_is_a_median_on_the_clock_and_in_opening_hours(site, admin_client):
    agent = site.load(index=False, agent=JAKARTA)
    waits = [(TUESDAY, 4), (SATURDAY, 46 * 60 + 10), (SATURDAY, 46 * 60 + 30)]
    for start, minutes in waits:
        end = start + timedelta(minutes=minutes)
        Conversation.objects.create(agent=agent, first_waited_at=start, first_reply_at=end)
    for act in (lambda c: handoff.hand_off(c, ""), lambda c: handoff.take_over(c, site.user)):
        with log.editing(Conversation.objects.create(agent=agent).pk) as conversation:
            act(conversation)  # nobody waits in a conversation that staff took unasked

    assert first_replies(Conversation.objects.all()) == (
        3,
        1,
        timedelta(hours=46, minutes=10),
        timedelta(minutes=10),
    )

    site.chat().say("Hello")
    now = timezone.now()
    answered = Conversation.objects.filter(first_reply_at__isnull=False)
    answered.update(first_waited_at=now - timedelta(minutes=75), first_reply_at=now)
    assert "<b>75 min</b>Time to first reply" in admin_client.get("/admin/").text


def test_asking_after_the_person_who_is_awaited_is_no_fault(site):
    site.load(agent={"helps_while_waiting": True, "escalate_after": 1}, index=False)
    chat = site.chat()
    assert chat.say(STRAY) == PASSED_ON
    chat.say("I want to talk to a human")
    keeping.catch_up(Agent.objects.values_list("pk", flat=True))
    assert Conversation.objects.get().outcome == "handed_off"
    assert not Fault.objects.filter(cause="no_person").exists()


def test_the_check_does_not_demand_the_hour_that_code_adds(site, model, settings):
    tool = {"key": "colleague", "kind": "handoff", "description": "Asked for a person"}
    rule = {"key": "person", "condition": "The customer asks for a person", "tools": ["colleague"]}
    site.load(agent=JAKARTA, guidelines=[rule], tools=[tool])
    settings.CLOCK = SATURDAY
    model.applies = ["asks for a person"]
    assert "Monday 4 January" in site.chat().say("I want a human")
    assert "when staff are back" in model.asked("Act")[-1].user
    assert "staff are back" not in model.asked("Check")[-1].user
