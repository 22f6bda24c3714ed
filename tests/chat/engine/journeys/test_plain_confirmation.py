"""A journey with no tool, drawn with plain arrows alone."""

import pytest


@pytest.fixture
def hire(site):
    def begin(summary="{{ journey.length }} weeks. Is that right?", asks="For how many weeks?"):
        words = {"ask": asks, "sum": summary, "done": "Reserved."}
        states = [{"key": key, "canned_responses": [key]} for key in words]
        states[0]["answer"] = {"name": "length", "kind": "number"}
        path = ["start", *words, "end"]
        ways = [{"from": path[n], "to": path[n + 1]} for n in range(len(path) - 1)]
        journey = {"key": "hire", "title": "Hire", "examples": ["I want to hire a trailer"]}
        site.load(
            canned_responses=[{"key": key, "template": text} for key, text in words.items()]
            + [{"key": "price", "template": "It costs 90."}],
            guidelines=[
                {"key": "price", "condition": "The customer asks what a month costs"}
                | {
                    "examples": ["price for 2 months", "两个月多少钱"],
                    "canned_responses": ["price"],
                }
            ],
            journeys=[journey | {"states": states, "transitions": ways}],
        )
        chat = site.chat()
        assert chat.say("I want to hire a trailer") == asks
        return chat

    return begin


@pytest.mark.parametrize(
    ("summary", "refusal"),
    [
        ("{{ journey.length }} weeks. Is that right?", "no"),
        ("Shall I reserve it for {{ journey.length }} weeks?", "no, don't book it"),
        ("租 {{ journey.length }} 周，对吗？", "不对"),
        ("{{ journey.length }} 周，您看这样行不行？", "先不用了"),
        ("{{ journey.length }} minggu. Saya catat sekarang ya?", "tidak"),
    ],
)
def test_a_no_to_the_summary_does_not_go_on(hire, summary, refusal):
    chat = hire(summary)
    chat.say("3")
    assert "Reserved" not in chat.say(refusal)
    assert chat.say("yes") != "Reserved."


@pytest.mark.parametrize(
    "unclear", ["hmm, not sure", "that's too expensive", "I need to ask my wife first", "我再想想"]
)
@pytest.mark.parametrize("yes", ["yes", "yes, I suppose that could do"])
def test_anything_unclear_keeps_its_place_and_a_yes_goes_on(hire, unclear, yes):
    chat = hire()
    chat.say("3")
    assert "Is that right?" in chat.say(unclear)
    assert chat.say(yes) == "Reserved."


@pytest.mark.parametrize(
    "question", ["{{ journey.length }} weeks it is. Anything else?", "Have you hired before?"]
)
def test_a_no_to_another_question_takes_the_plain_arrow(hire, question):
    chat = hire(question)
    chat.say("3")
    assert chat.say("no") == "Reserved."


@pytest.mark.parametrize(
    ("asks", "other", "same"),
    [
        ("For how many weeks?", "3 months", "3 weeks"),
        ("How many nights?", "one week", "3 days"),
        ("租几周？", "三个月", "三个星期"),
        ("Berapa minggu?", "tiga bulan", "tiga minggu"),
    ],
)
def test_a_length_in_another_unit_is_asked_again(hire, asks, other, same):
    chat = hire(asks=asks)
    reply = chat.say(other)
    assert asks in reply and "90" not in reply
    assert chat.say(same).startswith("3 weeks.")
