"""Work that takes several calls and turns, with a model that answers each query correctly."""

import threading
import time
from datetime import datetime

import pytest

from chat.models import Conversation, TurnRecord
from chat.runtime import intake
from guidelines.models import Agent
from tests.support.model_server import Failure
from tests.support.script import call, working
from tests.support.server import wait_until

LOAN = {"properties": {"loan_id": {"type": "string"}}, "required": ["loan_id"]}
RENEW = {
    "key": "renew",
    "condition": "The reader wants to renew a loan",
    "action": "Renew it.",
    "tools": ["loan", "renew", "person"],
}
OWES = {"key": "owes", "condition": "The reader owes a fine", "action": "Renew nothing."}


@pytest.fixture
def library(site, model, service):
    service.routes = {"/loan": {"title": "Emma", "state": "Recalled"}, "/renew": {"weeks": 3}}
    model.applies = ["renew a loan"]

    def load(*rules, **sections):
        renew = {"description": "Renews a loan.", "changes_data": True, "parameters": LOAN}
        site.load(
            tools=[
                {"key": "loan", "url": f"{service.url}/loan", "parameters": LOAN},
                {"key": "renew", "url": f"{service.url}/renew", **renew},
                {"key": "person", "kind": "handoff"},
            ],
            guidelines=[RENEW, *rules],
            **sections,
        )
        return site.chat()

    return load


def last_prompt(model):
    return model.asked("Act")[-1].user


def test_a_rule_that_was_carried_out_still_binds_later_turns(library, model, service):
    chat = library(OWES)
    model.applies = ["owes"]
    chat.say("I have not paid my fine")
    model.applies, model.new_cause = ["owes", "renew a loan"], False
    model.rounds = [[call("renew", loan_id="L7")]]
    model.objects_to = lambda change: True

    chat.say("Anyway, renew L7")

    assert chat.trace["matched"] == ["renew", "owes"]
    for name in ("Act", "Review", "Check"):
        assert "Renew nothing. [still holds" in model.asked(name)[-1].user
    assert service.received == []
    assert "A rule forbids it." in last_prompt(model)


def test_a_prohibition_past_the_limit_still_binds(library, model):
    chat = library(OWES | {"priority": -1}, agent={"max_guidelines": 1})
    model.applies.append("owes")

    chat.say("Renew L7, though I owe a fine")

    assert (chat.trace["matched"], chat.fate("owes")) == (["renew"], "cut")
    assert "Renew nothing." in last_prompt(model)


def test_a_rule_that_no_search_finds_can_fire(library, model):
    near = [{"key": f"n{n}", "condition": f"The reader renews item {n}"} for n in range(60)]
    chat = library(*near, {"key": "x", "condition": "Zebras graze", "action": "Whisper."})
    model.applies = ["Zebras"]

    chat.say("Renew my item")

    assert chat.trace["matched"] == ["x"]


def test_a_request_keeps_its_tools_but_its_change_is_not_repeated(library, model, service):
    chat = library()
    chat.say("Renew L7")
    model.new_cause = False
    for message in ("Yes", "Thanks"):
        model.rounds = [[call("renew", loan_id="L7")]]
        chat.say(message)

    assert len(service.received) == 1
    assert "earlier turn" in chat.trace["held_calls"][0]["detail"]


def test_what_a_request_entails_lasts_as_long_as_it_does(library, model):
    card = {"key": "card", "condition": "Zebras graze", "action": "See their card first."}
    chat = library(card, relations=[{"kind": "entails", "source": "renew", "target": "card"}])
    chat.say("Renew L7")
    model.new_cause, model.rounds = False, [[call("renew", loan_id="L7")]]

    chat.say("Just do it")

    assert "See their card first." in model.asked("Review")[0].user


def test_a_change_waits_for_the_rules_about_its_look_up(library, model):
    recalled = {
        "key": "r",
        "condition": "It is recalled",
        "action": "Refuse.",
        "after_tools": ["loan"],
    }
    chat = library(recalled)
    model.applies.append("recalled")
    model.rounds = [[call("renew", loan_id="L7"), call("loan", loan_id="L7")]]
    model.objects_to = lambda change: True

    chat.say("Renew L7")
    assert "Refuse." in model.asked("Review")[0].user
    chat.say("Please, all the same")
    assert "Refuse." in last_prompt(model)


def test_every_call_of_a_long_turn_is_made_and_seen_in_the_next(library, model, service):
    service.routes["/loan"] = lambda request: {"shelf": f"shelf of {request.body['loan_id']}"}
    loans = [f"L{n}" for n in range(11)]
    chat = library()
    model.rounds = [[call("loan", loan_id=loan)] for loan in loans]
    chat.say(f"Renew one of {' '.join(loans)}. " + "A long story. " * 100 + "The end.")

    chat.say("Which?")

    prompt = last_prompt(model)
    places = [
        prompt.index(part) for part in ("The end.", *(f'of {n}"' for n in loans), "agent said")
    ]
    assert places == sorted(places)
    assert chat.trace["warnings"] == []


@pytest.mark.parametrize(("rows", "is_cut"), [(70, False), (900, True)])
def test_a_long_result_is_shown_whole_or_the_cut_is_noted(library, model, service, rows, is_cut):
    service.routes["/loan"] = {"rows": [{"n": n, "text": "x" * 110} for n in range(rows)], "end": 1}
    model.rounds = [[call("loan", loan_id="L7")]]
    chat = library()

    chat.say("Renew L7")

    assert '"end":1' in last_prompt(model)
    assert (f'"n":{rows - 1},' not in last_prompt(model)) == is_cut == bool(chat.trace["warnings"])


def test_the_model_reads_a_refusal_and_tries_again(library, model, service):
    answers = [(409, {"error": "Reserved. Free: 18:00"}, {}), {"weeks": 3}]
    service.routes["/renew"] = lambda request: answers.pop(0)
    model.rounds = [[call("renew", loan_id=loan)] for loan in ("L99", "L7", "L8")]
    model.drafts = ["L8 is renewed; L7 is free at 6 pm."]
    chat = library()

    assert "renewed" in chat.say("Renew L7, or else L8")

    _, held, refused, _ = (request.user for request in model.asked("Act"))
    assert "'L99' was not given" in held
    assert "Free: 18:00" in refused


def test_a_held_value_is_no_source_for_the_reply(library, model):
    model.rounds, model.drafts = [[call("renew", loan_id="L99")]], ["L99 is due.", "Which loan?"]

    assert library().say("Renew it") == "Which loan?"


@pytest.mark.parametrize("reference", ["CNL-XQZ", "BILL-72", "A72B72"])
def test_a_reference_that_nobody_gave_is_not_sent(library, model, reference):
    model.drafts = [f"Your reference is {reference}.", "Your reference is INV-72, by USB-C."]

    assert "INV-72" in library().say("Renew inv 72")


def test_a_term_in_a_result_is_explained(library, model):
    terms = [{"name": f"Loan {n}", "description": "Renewing a loan."} for n in "abcd"]
    chat = library(glossary=[*terms, {"name": "Recalled", "description": "Another wants it."}])
    model.rounds = [[call("loan", loan_id="L7")]]

    chat.say("Renew my loan L7")

    assert "Another wants it." in last_prompt(model)


def test_the_time_is_the_agents_own(library, model, settings):
    settings.CLOCK = datetime.fromisoformat("2031-03-17T20:00:00Z")
    model.drafts, model.workings = ["Until 19 March."], [working("today + 1", "2031-03-19")]

    assert library(agent={"timezone": "asia/jakarta"}).say("Until tomorrow") == "Until 19 March."
    assert "Tuesday 2031-03-18 03:00 +0700" in last_prompt(model)


@pytest.mark.parametrize("kind", ["guidelines", "journeys"])
def test_a_request_that_names_no_meaning_gets_the_question(site, model, kind):
    if kind == "guidelines":
        items, prefix = [{"key": k, "condition": f"Renew a {k}", "action": "Do"} for k in "AB"], ""
    else:
        states = [{"key": "ask", "say": "Ask for the number"}]
        items, prefix = [{"key": k, "title": k, "states": states} for k in "AB"], "journey:"
    site.load(**{kind: items})
    site.load(
        guidelines=[{"key": "vague", "condition": "Something is to be renewed"}],
        relations=[
            {"kind": "disambiguates", "source": "vague", "target": prefix + k} for k in "AB"
        ],
    )
    model.applies = ["Something"]
    chat = site.chat()

    chat.say("Renew it")
    assert chat.trace["quick_replies"] == ["A", "B"]
    chat.say("B")
    assert "B" in chat.trace["matched"] if kind == "guidelines" else chat.state == "ask"


@pytest.mark.parametrize("trouble", ["model", "check", "bug"])
@pytest.mark.parametrize(
    ("made", "told"),
    [
        (call("renew", loan_id="L7"), "done: Renews a loan. (loan id: L7)"),
        (call("person"), "colleague"),
    ],
)
def test_the_fallback_tells_what_was_done(library, model, monkeypatch, trouble, made, told):
    chat = library(agent={"fallback": "Put it another way."})
    model.rounds, model.reply = [[made]], "Fine."
    if trouble == "bug":
        monkeypatch.setattr("chat.engine.supervise.check", None)
    elif trouble == "model":
        model.overrides["Check"] = lambda request: Failure(401)
    model.breaks_a_rule = lambda draft: True

    reply = chat.say("Renew L7")

    assert told in reply and "another way" not in reply
    assert [tool for tool, _ in chat.calls] == [made["tool"]]
    assert bool(Conversation.objects.get().handed_off_at) == (made["tool"] == "person")


def test_a_tool_gets_no_more_time_than_the_turn_has(library, model, service, settings):
    ended = threading.Event()
    service.routes["/loan"] = lambda request: ended.wait(9) and {}
    chat = library()
    chat.say("Hello")
    settings.TURN_SECONDS, model.rounds = 4, [[call("loan", loan_id="L7")]]

    chat.say("Renew L7")
    ended.set()

    assert chat.trace["tool_calls"][0]["status"] == "failed"
    assert chat.trace["fallback"]


def test_an_early_answer_is_used_when_the_match_agrees(library, model, service):
    model.answers_early, model.rounds = True, [[call("renew", loan_id="L7")]]
    asked, seen = threading.Event(), []
    model.overrides["EarlyAct"] = lambda request: asked.set() or model.earlyact(request)
    model.overrides["Match"] = lambda request: (
        seen.append((asked.wait(20), time.sleep(0.3), len(service.received)))
        or model.match(request)
    )
    chat = library(OWES)

    chat.say("Renew L7")

    assert seen == [(True, None, 0)]
    assert (chat.trace["head_start"], len(service.received)) == ("used", 1)


@pytest.mark.parametrize("applies", [[], ["renew a loan", "owes"]])
def test_an_early_answer_has_no_effect_when_the_match_differs(library, model, service, applies):
    def early(request):
        number = 1 if "r1: When: The reader wants" in request.user else 2
        return model.earlyact(request) | {
            "rules_applying": [number],
            "calls": [call("renew", loan_id="L7")],
        }

    model.applies, model.overrides["EarlyAct"] = applies, early
    chat = library(OWES)

    chat.say("Renew L7")

    assert (chat.trace["head_start"], service.received) == ("discarded", [])
    assert chat.trace["model_calls"] == 4  # it is paid for


def send_while(library, model, query, *messages):
    """The first message, and the others while the model is being asked `query`."""
    library()
    conversation = Conversation.objects.create(agent=Agent.objects.get())
    asked, go_on = threading.Event(), threading.Event()
    answer = getattr(model, query.lower())
    model.overrides[query] = lambda request: asked.set() or (go_on.wait(20) and answer(request))
    intake.receive(conversation.pk, messages[0])
    assert asked.wait(20)
    last = [intake.receive(conversation.pk, text) for text in messages[1:]][-1]
    go_on.set()
    wait_until(Conversation.objects.filter(answered=last.offset).exists, 30)
    return list(TurnRecord.objects.order_by("pk"))


def test_quick_messages_get_one_reply(library, model):
    [turn] = send_while(library, model, "Match", "hi", "I have a question", "about L7")

    assert turn.given["message"] == "hi\nI have a question\nabout L7"
    assert [made["stage"] for made in turn.trace["calls"]].count("match") > 1  # all are paid for


def test_a_turn_that_has_made_a_change_is_not_abandoned(library, model):
    model.rounds = [[call("renew", loan_id="L7")]]

    turns = send_while(library, model, "Check", "Renew L7", "thanks")

    assert [turn.given["message"] for turn in turns] == ["Renew L7", "thanks"]


def test_rows_with_the_customers_words_outlast_the_others(library, model, service):
    rows = [{"id": f"BK-{n}", "branch": "Leeds" if n % 10 else "万柳"} for n in range(1000, 4000)]
    service.routes["/loan"] = {"copies": rows}
    chat = library()
    model.rounds = [[call("loan", loan_id="L7")]]

    chat.say("Renew L7, copy BK-3777. 万柳有吗")

    assert all(f'"BK-{n}"' in last_prompt(model) for n in (1001, 3777, 3990))
    assert '"BK-3991"' not in last_prompt(model)
    chat.say("Thanks")
    assert '"BK-3777"' in last_prompt(model)


def test_a_call_that_has_been_made_is_no_longer_listed_as_waiting(library, model, service):
    chat = library()
    model.rounds = [[call("renew")]]
    chat.say("Renew my loan")
    model.rounds = [[call("renew", loan_id="L7")]]

    chat.say("It is L7")

    assert chat.runs_of("renew") == [{"loan_id": "L7"}]
    assert any("calls not made" in request.user for request in model.asked("Match"))
    assert "calls not made" not in model.asked("Check")[-1].user
