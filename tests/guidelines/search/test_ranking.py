from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guidelines.index.embedders import DEFAULT_MODEL, make_embedder
from guidelines.search.ranking import SURE, Profile, nomination_vector, rank, read_message
from guidelines.search.ranking.signals import measure
from guidelines.search.ranking.whitening import whitened
from guidelines.text.spelling import read_spelling

embed = make_embedder(DEFAULT_MODEL).embed

STORY = "We went to the lake with the family in summer number {}. It rained a lot. "


def rule(condition, *examples, but_not=()):
    texts = (condition, *examples, *but_not)
    return Profile(texts, embed(texts), counters=len(but_not))


def fits(rules, message, **reading):
    query = read_message(message, **reading)
    return dict(zip(rules, rank(query, embed(query.texts), list(rules.values())), strict=True))


def matched(rules, message, **reading):
    return {key for key, fit in fits(rules, message, **reading).items() if fit.applies}


@pytest.fixture(scope="module")
def shop():
    return {
        "greeting": rule("The customer says hello", "hi", "good morning", "how are you?"),
        "order": rule(
            "The customer asks where an order is", "where is my order?", "track my parcel"
        ),
        "returns": rule("The customer asks about returns", "can I send these back?"),
        "hours": rule("The customer asks about opening hours"),
        "complaint": rule("客户投诉或表示不满", "我要投诉", "你们服务太差了"),
        "transfer": rule("Pelanggan ingin mentransfer uang", "saya mau kirim uang"),
    }


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("hey", {"greeting"}),
        ("你好", {"greeting"}),
        ("Where is my order ORD-1042?", {"order"}),
        ("我的订单在哪里", {"order"}),
        ("Hello, where's my parcel?", {"order"}),
        ("can I return these shoes?", {"returns"}),
        ("when do you open?", {"hours"}),
        ("服务太差，我很生气", {"complaint"}),
        ("mau transfer 500 ribu", {"transfer"}),
        ("where is my order and can I return the other pair?", {"order", "returns"}),
        ("你们几点开门？还有我要投诉", {"hours", "complaint"}),
        ("di mana pesanan saya dan saya mau kirim uang", {"order", "transfer"}),
    ],
)
def test_a_message_matches_the_rules_of_its_requests(shop, message, expected):
    assert matched(shop, message) == expected


@pytest.mark.parametrize(
    "message",
    ["what's the weather on Mars", "asdfgh", "13812345678", "ok thanks", "好的", "pizza", "👍", ""],
)
def test_other_messages_match_nothing(shop, message):
    assert matched(shop, message) == set()
    for key, profile in shop.items():
        assert matched({key: profile}, message) == set()


def test_thanks_go_only_to_a_rule_that_is_about_them():
    rules = {
        "hours": rule("Asks for opening hours", "Jam berapa buka?"),
        "person": rule("Asks for a human", "Saya mau bicara dengan petugas"),
    }
    assert not any(matched(rules, message) for message in ("ok", "terima kasih", "好的"))
    rules["praise"] = rule("The customer thanks us", "you have been very helpful")
    assert matched(rules, "thanks") == {"praise"}


@pytest.mark.parametrize(
    "message",
    [
        "".join(map(STORY.format, range(55))) + "Anyway, where is my parcel?",
        "we went to the lake it rained a lot " * 110 + "anyway where is my parcel",
        "去年夏天我们全家去了湖边，一直在下雨。" * 200 + "我的订单在哪里？",
        "".join(map(STORY.format, range(55))).replace("30.", "30. Where is my parcel?"),
    ],
    ids=["end", "unpunctuated", "chinese", "middle"],
)
def test_a_request_in_a_long_message_is_found(shop, message):
    assert matched(shop, message) == {"order"}


@pytest.mark.parametrize(
    "trouble", ["Now my balance is lower than it should be.", "The shop says I still owe them."]
)
def test_a_clause_of_background_is_not_answered_as_the_request(trouble):
    rules = [
        rule(
            "The customer wants to make a transfer",
            "how do I make a transfer?",
            "I want to send money",
            "make a bank transfer",
        ),
        rule(
            "The customer says a payment has not arrived",
            "the money has not arrived",
            "my payment is still pending",
            "why is it taking so long?",
        ),
        rule(
            "The customer wants to cancel a payment",
            "cancel my payment",
            "I paid the wrong person",
            "can I get it back?",
        ),
        rule(
            "The customer asks about fees",
            "why was I charged a fee?",
            "what does it cost?",
            "there is an extra charge",
        ),
    ]
    query = replace(read_message(f"I send money every month. {trouble}"), sure=SURE["balanced"])
    found = rank(query, embed(query.texts), rules)
    assert not any(fit.applies for fit in found)
    assert found[1].is_possible


@pytest.fixture(scope="module")
def salon():
    return {
        "cancel": rule(
            "The customer wants to cancel a visit",
            "I need to cancel",
            "please cancel Friday",
            "I cannot make it tomorrow",
            "how do I cancel?",
            "call off my visit",
        ),
        "price": rule(
            "The customer asks the price of a haircut",
            "how much is a haircut?",
            "haircut prices",
            "what does a haircut cost?",
            "what do you charge for a trim?",
            "is a haircut expensive?",
        ),
        "reserve": rule(
            "The customer wants to reserve a time",
            "I want to reserve a slot",
            "can you fit me in on Monday?",
            "reserve me for noon",
            "how do I reserve?",
            "any free times today?",
        ),
    }


def balanced(rules, message):
    query = replace(read_message(message), sure=SURE["balanced"])
    return dict(zip(rules, rank(query, embed(query.texts), list(rules.values())), strict=True))


@pytest.mark.parametrize(
    ("message", "meant"),
    [
        ("reserve a haircut", "reserve"),
        ("can I reserve a haircut?", "reserve"),
        ("I'd like to reserve a haircut", "reserve"),
        ("cancel a haircut", "cancel"),
        ("can I cancel the haircut?", "cancel"),
    ],
)
def test_a_noun_of_one_rule_does_not_overrule_the_verb_of_another(salon, message, meant):
    found = balanced(salon, message)
    assert not found["price"].applies
    assert found[meant].applies or found[meant].is_possible


@pytest.mark.parametrize(
    "message", ["how much would a haircut be?", "how much does it cost to reserve a haircut?"]
)
def test_a_plain_request_is_answered_despite_a_word_of_another_rule(salon, message):
    assert [key for key, fit in balanced(salon, message).items() if fit.applies] == ["price"]


def test_what_varies_within_every_rule_counts_for_less():
    # Two subjects, each in two tones. The tone moves a vector further than the subject does.
    known = np.array([[0.6, 0, 0.8], [0.6, 0, -0.8], [0, 0.6, 0.8], [0, 0.6, -0.8]] * 5, np.float32)
    labels = np.array([[1, 0], [1, 0], [0, 1], [0, 1]] * 5, np.float32)
    same_subject, same_tone = 1, 2

    [cosines], _ = whitened(known[:1], known, labels)

    assert known[0] @ known[same_tone] > known[0] @ known[same_subject]
    assert cosines[same_subject] > cosines[same_tone]


@pytest.mark.parametrize("message", ["and on Sundays?", "那周末呢", "kalau hari Minggu?"])
def test_a_follow_up_is_read_with_its_context(shop, message):
    assert matched(shop, message, context=["what are your opening hours?", "ok"]) == {"hours"}


def test_a_follow_up_can_move_to_a_more_specific_rule():
    rules = {
        "fees": rule("The customer asks about fees", "what are the monthly fees?"),
        "business": rule(
            "The customer asks about business fees", "what does a business account cost?"
        ),
        "open": rule("The customer wants to open a business account", "open a business account"),
    }
    context = ["what are the monthly fees?"]
    assert matched(rules, "and for business accounts?", context=context) == {"business"}


@pytest.mark.parametrize(
    "message",
    ["ok thanks", "那好吧", "asdfgh", "and what's the weather on Mars?", "and when do you open?"],
)
def test_context_does_not_repeat_the_previous_rule(shop, message):
    assert "order" not in matched(shop, message, context=["where is my order?"])


def test_context_still_nominates(shop):
    found = fits(shop, "the blue one", context=["where is my order?"])
    assert max(found, key=lambda key: found[key].score) == "order"


@pytest.mark.parametrize("synonyms", [{"parcel": ["zorb"]}, {"zorb": ["parcel"]}])
def test_synonyms_count_in_both_directions(shop, synonyms):
    assert matched(shop, "zorb status") == set()
    assert matched(shop, "zorb status", synonyms=synonyms) == {"order"}


def test_only_whole_terms_are_replaced():
    synonyms = {"Gold member": ["gold"], "至尊套餐": ["188套餐"]}
    assert read_message("my goldfish", synonyms=synonyms).texts == ("my goldfish",)
    assert "我要至尊套餐" in read_message("我要188套餐", synonyms=synonyms).texts


def test_a_counter_example_turns_its_paraphrases_away():
    texts = ("The customer wants to cancel an order", "cancel my order")
    plain = {"cancel": rule(*texts)}
    guarded = {"cancel": rule(*texts, but_not=["cancel my newsletter subscription"])}
    assert matched(plain, "cancel my subscription") == {"cancel"}
    assert matched(guarded, "cancel my subscription") == set()
    assert matched(guarded, "please cancel the order") == {"cancel"}
    assert np.allclose(
        nomination_vector(plain["cancel"]), nomination_vector(guarded["cancel"]), atol=0.01
    )


def test_a_counter_example_beats_the_same_example():
    assert matched({"torn": rule("Refunds", "refund", but_not=["Refund!"])}, "refund") == set()


def test_rules_with_the_same_examples_apply_together(shop):
    twin = rule("Delivery is mentioned", "track my parcel", "where is my order?")
    assert matched(shop | {"twin": twin}, "has my package shipped?") == {"order", "twin"}


def test_a_rule_with_many_examples_does_not_crowd_out_one_with_none(shop):
    many = [f"when will order {n} arrive in {town}?" for n in range(50) for town in "ABCD"]
    rules = shop | {"arrival": rule("The customer asks when an order arrives", *many)}
    assert matched(rules, "what time do you open?") == {"hours"}
    assert "arrival" in matched(rules, many[137])


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("yeah", {"yes"}),
        ("是的", {"yes"}),
        ("no thanks", {"no"}),
        ("tidak", {"no"}),
        ("banana", set()),
    ],
)
def test_choosing_between_transitions(message, expected):
    transitions = {
        "yes": rule("The customer confirms", "yes", "go ahead"),
        "no": rule("The customer declines", "no", "leave it"),
    }
    assert matched(transitions, message) == expected


@pytest.mark.parametrize("message", ["你好", "hello", "selamat pagi"])
def test_a_greeting_is_not_taken_for_thanks(message):
    rules = {"thanks": rule("客户表示感谢或道别", "谢谢", "好的谢谢", "再见", "thanks")}

    assert matched(rules, message) == set()
    assert matched(rules, "多谢你") == {"thanks"}


def test_rules_that_share_examples_are_told_apart_by_their_own_words():
    said = [f"{verb} my {thing}" for verb in ("block", "renew") for thing in ("card", "account")]
    said += ["please block the cheque", "time to renew the loan", "card fees", "account fees"]
    words = ["block", "renew", "card", "account"]
    rules = {w: rule(f"It is about: {w}", *(text for text in said if w in text)) for w in words}

    assert matched(rules, "could you block this card today") == {"block", "card"}


def test_nothing_to_recognise_a_rule_by(shop):
    empty = Profile((), embed([]), conditions=0)
    assert matched({}, "hi") == set()
    assert matched({"empty": empty} | shop, "hi") == {"greeting"}


PIECES = [
    "and ",
    "? ",
    ", ",
    "。",
    "那",
    "呢",
    "hi ",
    "my order is late ",
    "\ud800",
    "\x00",
    " " * 300,
]
texts = st.lists(st.text(max_size=12) | st.sampled_from(PIECES), max_size=8).map("".join)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(texts, st.lists(texts, max_size=2))
def test_an_example_always_applies_and_a_counter_example_never(shop, message, context):
    rules = shop | {"for": rule("Odd", message), "against": rule("Odd", but_not=[message])}
    found = fits(rules, message, context=context)
    assert found["for"].applies
    assert not found["against"].applies
    assert all(0 <= fit.score <= 1 for fit in found.values())


@settings(derandomize=True, deadline=None, max_examples=20)
@given(texts, st.randoms())
def test_the_order_of_nomination_does_not_matter(shop, message, random):
    shuffled = dict(random.sample(list(shop.items()), len(shop)))
    assert matched(shuffled, message) == matched(shop, message)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(texts, st.integers(1, 200), st.dictionaries(texts, st.lists(texts, max_size=3), max_size=2))
def test_any_message_gives_a_few_texts(message, repeats, synonyms):
    query = read_message(message * repeats, ["where is my order?"], synonyms)
    assert query.texts[0] == message * repeats
    assert len(query.texts) <= 11


@pytest.mark.parametrize(
    ("message", "counts"),
    [
        ("我的订单在哪里", False),
        ("di mana pesanan saya", False),
        ("my parcel", True),
        ("pracel", True),
    ],
)
def test_spelling_has_no_vote_on_a_message_in_another_language(shop, message, counts):
    rules = [shop["order"], shop["returns"]]
    respelled = [Profile(tuple(f"{text} zzz" for text in r.texts), r.vectors) for r in rules]

    votes = [
        measure([read_spelling(message)], embed([message]), r).vote for r in (rules, respelled)
    ]

    assert np.allclose(*votes, atol=1e-4) != counts


def test_rules_without_examples_do_not_bury_the_nearest_in_another_language():
    bikes = [f"{kind} {size}" for kind in ("Heron", "Otter", "Gecko") for size in ("Volt", "Fold")]
    topics = ["weight", "maximum load", "daily rental price", "weekend rental price"]
    rules = [rule(f"The customer asks about the {t} of the {b}") for t in topics for b in bikes]
    deposit = rule("The customer asks about the deposit", "Do I need a deposit?")
    query = read_message("押金多少？周六几点关门？")

    *others, own = rank(query, embed(query.texts), [*rules, deposit])

    assert sum(fit.score > own.score for fit in others) < 8
