"""Arguments and figures: what is worked out gets through, and what is made up does not."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chat.engine.arguments import prepare
from chat.engine.figures import Figures, Working
from chat.engine.ports import Proposal
from chat.engine.situation import Basics, Situation
from chat.engine.sums import Sum
from chat.engine.values import Message, Turn
from guidelines.specs import AgentSpec, ToolSpec

NOW = datetime(2031, 3, 17, 9, 41, tzinfo=UTC)
TEXT, NUMBER = {"type": "string"}, {"type": "number"}
DATE = TEXT | {"format": "date"}


def prepared(message, parameters, arguments, quote="", workings=(), history=(), **fields):
    tool = ToolSpec(key="t", parameters=parameters, **fields)
    basics = Basics(AgentSpec(slug="a", name="A"), tools={"t": tool})
    situation = Situation(Turn(message=message, history=list(history), now=NOW), basics, 0)
    proposal = Proposal("t", arguments, dict.fromkeys(arguments, quote))
    return prepare(situation, tool, proposal, [Working(*each) for each in workings])


def passes(message, name, schema, value, quote=None, *workings):
    quote = message if quote is None else quote
    found = prepared(message, {"properties": {name: schema}}, {name: value}, quote, workings)
    assert bool(found.missing) == bool(found.notes) == (name not in found.arguments)
    return not found.missing


@pytest.mark.parametrize(
    "case",
    [
        ("at 7 in the evening", "time", TEXT, "19:00"),
        ("setengah delapan malam", "time", TEXT, "19:30"),
        ("明天", "day", DATE, "2031-03-18"),
        ("the day after tomorrow", "start", TEXT, "19/03/2031"),
        ("born 4 May '88", "born", DATE, "1988-05-04"),
        ("ship it to Germany", "country", TEXT | {"pattern": "^[A-Z]{2}$"}, "DE"),
        ("from New York", "origin", TEXT, "JFK"),
        ("order 1042", "order_id", TEXT | {"pattern": "ORD-[0-9]+"}, "ORD-1042"),
        ("it is ab 12 cd", "bookingRef", TEXT, "AB12CD"),
        ("call 0812 3456 789", "phone", TEXT, "+628123456789"),
        ("兩萬", "amount", NUMBER, "20000"),
        ("2w", "amount", NUMBER, "20000"),
        ("1.5m", "amount", NUMBER, "1500000"),
        ("2 miliar", "amount", NUMBER, "2000000000"),
        ("zweihundertfünfzig Euro", "amount", NUMBER, "250"),
        ("me and my wife", "guests", NUMBER, "2"),
        ("no bags", "bags", NUMBER, "0", ""),
        ("both mugs, 14 each", "amount", NUMBER, "28", None, ("2 * 14", "28")),
        ("half a million", "amount", NUMBER, "500000", None, ("1000000/2", "500000", "a million")),
        ("the cheap one", "plan", {"enum": ["basic", "plus"]}, "Basic"),
    ],
    ids=lambda case: case[0],
)
def test_a_value_that_follows_from_the_words_reaches_the_tool(case):
    assert passes(*case)


@pytest.mark.parametrize(
    "case",
    [
        ("cancel my booking", "booking_id", TEXT, "my booking"),
        ("cancel my booking", "booking_id", TEXT, "booking"),
        ("取消我的订单", "order_id", TEXT, "我的订单"),
        ("the second one", "booking_id", {"type": "integer"}, "9999"),
        ("the second one", "amount", NUMBER, "9999"),
        ("my trip", "trip", TEXT, "QXZPLM"),
        ("my trip", "trip", TEXT, "QX7PL2"),
        ("order 1042", "order_id", TEXT, "ORD-1043"),
        ("order 1042", "order_id", TEXT, "XYZ-1042"),
        ("I am Ana", "contact", TEXT, "ana@shop.example"),
        ("tomorrow", "day", DATE, "2024-03-18"),
        ("a table", "day", DATE, "2031-03-18", "tomorrow"),
        ("both mugs, 14 each", "amount", NUMBER, "29", None, ("2 * 14", "29")),
        ("both mugs, 14 each", "amount", NUMBER, "99", None, ("14 + 85", "99")),
        ("hello", "express", {"type": "boolean"}, "true", "by express"),
    ],
    ids=lambda case: f"{case[0]}: {case[3]}",
)
def test_a_value_that_is_made_up_is_held_and_not_just_left_out(case):
    assert not passes(*case)


def test_the_agents_own_words_vouch_for_no_identifier():
    said = [Message(role="agent", text="Is it QXZPLM?")]
    schema = {"properties": {"booking_id": TEXT}}

    assert prepared("yes", schema, {"booking_id": "QXZPLM"}, "QXZPLM", history=said).missing


TRIP = {
    "$ref": "#/$defs/Trip",
    "$defs": {
        "Trip": {"properties": {"legs": {"type": "array", "items": {"$ref": "#/$defs/Leg"}}}},
        "Leg": {
            "type": "object",
            "properties": {
                "train_id": TEXT,
                "seats": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
                "note": TEXT | {"x-free-text": True},
                "then": {"$ref": "#/$defs/Leg"},
            },
            "required": ["train_id"],
        },
    },
}


@pytest.mark.parametrize(
    ("legs", "expected"),
    [
        ('[{"train_id": "G71", "seats": "3", "then": null}]', [{"train_id": "G71", "seats": 3}]),
        ('{"train_id": "G71", "note": "any 55"}', [{"train_id": "G71", "note": "any 55"}]),
        ('[{"train_id": "G71", "then": {"train_id": "G99"}}]', None),
        ('[{"seats": 3}]', None),
        ("[{", None),
    ],
)
def test_nested_and_referenced_values_are_checked_to_the_bottom(legs, expected):
    found = prepared("3 seats on G71", TRIP, {"legs": legs}, "3 seats on G71")

    assert (found.arguments.get("legs"), bool(found.missing)) == (expected, not expected)


def test_defaults_are_left_to_the_service():
    schema = {"properties": {"name": TEXT, "news": {"type": "boolean", "default": False}}}

    for proposed in ({"name": "Ana"}, {"name": "Ana", "news": "false"}):
        assert prepared("I am Ana", schema, proposed).arguments == {"name": "Ana"}


def test_an_argument_that_the_tool_lacks_is_named():
    found = prepared("for Ana", {"properties": {"name": TEXT}}, {"who": "Ana"})

    assert found.impossible
    assert "who" in found.notes[0]


def unsupported(sources, reply, *workings):
    figures = Figures(sources, NOW)
    figures.accept(Working(*each) for each in workings)
    return figures.unsupported(reply)


@pytest.mark.parametrize(
    "case",
    [
        ("16:45", "It leaves at 4:45 pm."),
        ("at 7 in the evening, for two", "19:00, for 2."),
        ("dua puluh ribu", "Rp20.000"),
        ("Rp 55,000", "5.5万印尼盾"),
        ("30000", "3 萬"),
        ("25000", "2万5"),
        ("1500000", "Rp1,5 juta"),
        ("起价1.2万元", "From ¥12,000."),
        ("2.5 million", "2,500,000"),
        ("by Friday noon", "周五中午12点前"),
        ("45.9876", "About $45.99."),
        ("a b", "**Option 1:** a\n**Option 2:** b\nI suggest option 2."),
        ("4599", "$45.99", ("4599 / 100", "45.99")),
        ("0.035", "3.5%", ("0.035 * 100", "3.5%")),
        ("250000", "25万", ("250,000 ÷ 10000", "25")),
        ("129 199", "70 more, or 840 a year", ("$199 - $129", "70"), ("70 x 12", "840")),
        ("80 15", "68", ("80 * (1 - 15%)", "68")),
        ("26 inches", "66 cm", ("26 * 2.54", "66")),
        ("606 3", "about 1,800", ("606 * 3", "1,800")),
        ("tomorrow", "18 March", ("today + 1", "2031-03-18")),
        ("2031-03-29", "in 12 days", ("2031-03-29 - today", "12")),
        ("23:15, 90 minutes", "00:45", ("23:15 + 90", "00:45")),
        ("half past three", "3:30 pm", ("", "15:30", "half past three")),
        ("setengah tiga sore", "pukul 14.30", ("", "14:30", "setengah tiga sore")),
        ("下午三点一刻", "15:15", ("3 + 12", "15:15", "下午三点一刻")),
        ("2031-03-20T23:30:00-07:00", "21 March, 6:30 am"),
        (
            "03:00, 90 minutes",
            "10.00 to 11.30",
            ("03:00 + 7 hours", "10:00"),
            ("10:00 + 90 min", "11:30"),
        ),
        ("2031-01-31", "30 April", ("2031-01-31 + 3 months", "2031-04-30")),
        ("soon", "31 March", ("today + 2 weeks", "2031-03-31")),
        ("at Christmas", "25 December", ("", "2031-12-25", "Christmas")),
        ("09:15 11:45", "2.5 hours", ("11:45 - 09:15", "2.5")),
        ("created 1931500000", "17 March 2031, 07:46", ("1931500000", "2031-03-17 07:46")),
        ("both mugs, 14 each", "28", ("2 mugs x $14 each", "28")),
        ("兩萬", "20,000", ("", "20000", "兩萬")),
        ("cuarenta", "40", ("40", "40", "cuarenta")),
    ],
    ids=lambda case: case[1],
)
def test_a_figure_that_follows_from_the_sources_is_sent(case):
    assert unsupported(*case) == []


@pytest.mark.parametrize(
    "case",
    [
        ("a refund", "17 days"),  # today's date and time are no source for just any figure
        ("a refund", "41 days"),
        ("500", "50 back"),
        ("55000", "5.5千"),
        ("55000", "6.5万"),
        ("a 5 m cable", "5,000,000"),
        ("by Friday", "周五12点前"),
        ("a refund", "30 days", ("30", "30", "a refund")),
        ("a refund", "30 days", ("3 * 10", "30")),
        ("129 199", "80 more", ("199 - 129", "80")),
        ("129", "150", ("129 + 21", "150")),
        ("129", "150", ("__import__('os')", "150")),
        ("129", "150", ("129 ** 9 ** 9", "150")),
        ("09:00", "at 9:30"),
        ("09:00", "at 9:30", ("", "09:30", "09:00")),
        ("at three", "at 5:30", ("", "17:30", "at three")),
        ("14 30", "$14.30"),
        ("a refund", "3 days", ("", "3", "a refund")),
    ],
    ids=lambda case: str(case[1:]),
)
def test_an_invented_figure_is_stopped_whatever_working_comes_with_it(case):
    assert unsupported(*case)


@given(st.lists(st.integers(1, 10**6), min_size=3, max_size=3), st.sampled_from("+-*"))
def test_a_sum_is_recomputed_exactly(terms, sign):
    a, b, c = terms
    exact = {"+": a + b, "-": a - b, "*": a * b}[sign] * c
    made = Sum(f"({a:,} {sign} {b}) * {c}", NOW)

    assert made.results == [Decimal(exact)]
    assert made.gives(f"{abs(exact):,}") and not made.gives(f"{abs(exact)}7.5")


@given(
    st.text("0123456789+-*/().,:% x_todaynw$", max_size=30), st.text("0123456789.,:-", max_size=12)
)
def test_no_working_can_break_the_check(text, figure):
    assert Figures("12", NOW).accept([Working(text, figure)]).keys() <= {figure}


@pytest.mark.parametrize(
    "text",
    ["2031-03-17", "March 17th, 2031", "17 Maret", "3月17日", "17/03/2031", "It is 9:41 now"],
)
def test_the_date_and_time_may_be_told(text):
    assert Figures("", NOW).unsupported(text) == []


@pytest.mark.parametrize("text", ["17% off", "17 April", "March 170", "2031-03-18", "$9.41"])
def test_the_date_and_time_vouch_for_no_other_figure(text):
    assert Figures("", NOW).unsupported(text)
