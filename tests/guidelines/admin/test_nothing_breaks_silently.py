import pytest

from guidelines.models import CannedResponse, Term, Tool, Variable
from tests.guidelines.history.staff import RULES, Person, latest_change, live, load, rule_page
from tests.support.people import client_of

TEMPLATE = "{{ std.variables.fee }}, {{ std.glossary.Gold }}, {{ std.glossary.Golden }}"


@pytest.fixture(autouse=True)
def agent(db):
    return load(
        glossary=[{"name": name, "description": name} for name in ("Gold", "Golden")],
        variables=[{"key": "fee", "value": 5}],
        tools=[{"key": "stock", "url": "https://shop.example/stock"}],
        guidelines=[
            {"key": key, "condition": key, "action": "Say", "canned_responses": [f"{key}-reply"]}
            for key in ("fee", "left")
        ],
        canned_responses=[
            {"key": "fee-reply", "template": TEMPLATE},
            {"key": "left-reply", "template": "{{ tools.stock.left }} left"},
        ],
    )


@pytest.fixture
def ana(db):
    return Person("ana", "integrator")


def test_a_variable_that_a_reply_reads_is_not_deleted(ana):
    url = f"/admin/guidelines/variable/{Variable.objects.get().pk}/"
    assert "Used by: Canned response: fee-reply" in ana.client.get(f"{url}change/").text

    page = ana.client.post(f"{url}delete/", {"post": "yes"})
    answer = client_of(ana.user).delete("/api/v1/agents/acme/variables/fee/")

    assert "“fee-reply” uses “fee”" in page.text and "fee-reply" in answer.text
    assert "Canned response “fee-reply”" in page.text
    assert live("variables", "fee")


def test_renaming_a_term_carries_its_replies_along(ana):
    url = f"/admin/guidelines/term/{Term.objects.get(key='Gold').pk}/change/"
    ana.open(url).save(name='Gold "plus"')

    renamed = TEMPLATE.replace(".Gold ", '["Gold \\"plus\\""] ')
    assert live("canned_responses", "fee-reply").template == renamed
    assert "Cannot answer" not in ana.client.get(RULES).text


def test_a_reply_that_reads_a_deleted_tool_is_listed_first_and_flagged_after(ana):
    url = f"/admin/guidelines/tool/{Tool.objects.get().pk}/delete/"
    assert "left-reply (kept, but can no longer be used" in ana.client.get(url).text

    ana.client.post(url, {"post": "yes"})

    assert ana.client.get(RULES).text.count("Cannot answer") == 1
    assert "The reply uses “stock”" in ana.client.get(rule_page("left")).text


@pytest.mark.parametrize(
    "field", ["std.variables.fe", "std.glossary.Iron", "tools.stok.left", "std.costumer.name"]
)
def test_a_reply_with_an_unknown_field_is_refused(ana, field):
    page = ana.open(rule_page("fee")).save(reply=f"{{{{ {field} }}}}")

    assert "no such field" in page.context["adminform"].form.errors["reply"][0]
    assert CannedResponse.objects.get(key="fee-reply").template == TEMPLATE


def test_an_example_of_several_lines_stays_one_example(ana):
    load(guidelines=[{"key": "map", "condition": "Map", "examples": ["Hi\nwhere are you?"]}])
    form = ana.open(rule_page("map"))

    form.save(examples=form.shown["examples"] + "\ndirections")

    assert live("guidelines", "map").examples == ["Hi where are you?", "directions"]


@pytest.mark.parametrize("reply", ["Here.", ""])
def test_only_a_rule_with_no_reply_is_warned_of_it(ana, agent, reply):
    ana.open(f"{RULES}add/").save(agent=agent.pk, condition="Map", action="Say", reply=reply)

    told = " ".join(map(str, ana.client.get(RULES).context["messages"]))
    assert ("has no reply" in told) == (not reply)


def test_a_save_into_a_draft_is_not_called_a_change(ana):
    ana.start_draft()
    ana.edit("fee", action="Other")

    (told,) = ana.client.get(RULES).context["messages"]
    assert "Customers will not see it" in str(told)


def test_a_viewer_sees_the_reply_and_is_told_why_a_page_is_refused():
    viewer = Person("vi", "viewer").client
    assert "{{ tools.stock.left }} left" in viewer.get(rule_page("left")).text

    page = viewer.get(f"{RULES}add/")
    assert page.status_code == 403
    assert "<b>viewer</b>: all agents" in page.text


def test_typing_outlives_the_deletion_of_its_item(ana):
    form = ana.open(rule_page("fee"))
    ana.client.post(rule_page("fee", "delete"), {"post": "yes"})

    page = form.save(reply="A long, careful text")

    assert "deleted or renamed this" in page.text and not live("guidelines", "fee")
    form.read(page)
    form.save()
    assert live("guidelines", "fee").canned_responses == ["fee-reply"]
    assert live("canned_responses", "fee-reply").template == "A long, careful text"


def test_an_edit_reaches_an_item_that_was_deleted_and_restored_meanwhile(ana):
    form = ana.open(rule_page("fee"))
    ana.client.post(rule_page("fee", "delete"), {"post": "yes"})
    ana.undo(latest_change())

    form.save(action="Say it kindly")

    assert live("guidelines", "fee").action == "Say it kindly"


def test_a_rule_that_does_not_call_the_tool_its_reply_reads_is_flagged(ana):
    assert ana.client.get(RULES).text.count("Lacks its tool") == 1
    assert "result of “stock”, which this" in ana.client.get(rule_page("left")).text

    ana.edit("left", tools=["stock"])

    assert "Lacks its tool" not in ana.client.get(RULES).text


@pytest.mark.parametrize("path", ["{{id}}", "{id", "id}"])
def test_stray_braces_in_an_address_are_refused(ana, path):
    form = ana.open(f"/admin/guidelines/tool/{Tool.objects.get().pk}/change/")
    assert "one pair of braces" in form.save(url=f"https://shop.example/{path}").text


def test_a_misspelt_format_is_named(ana):
    assert "“mony” is not a format" in ana.open(rule_page("fee")).save(reply="{{ 5|mony }}").text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("{name}", "std.customer.name"),
        ("{Customer Name}", "std.customer.name"),
        ("｛姓名｝", "std.customer.name"),
        ("{ fee }", "std.variables.fee"),
        ("{any code}", ""),
    ],
)
def test_single_braces_round_a_known_field_are_saved_with_a_warning(ana, typed, meant):
    ana.open(rule_page("fee")).save(reply=f"Hi {typed}")
    page = ana.client.get(RULES).text

    assert live("canned_responses", "fee-reply").template == f"Hi {typed}"
    assert ("Field not filled in" in page) == bool(meant)
    assert (f"To fill it in, write {{{{ {meant} }}}}." in page) == bool(meant)


def test_a_shared_reply_with_single_braces_is_warned_of_too(ana, agent):
    form = ana.open("/admin/guidelines/cannedresponse/add/")
    saved = form.save(agent=agent.pk, template="Hi {name}")
    assert "Customers will see “{name}” as it is" in ana.client.get(saved.url).text


def test_a_rule_that_always_searches_the_documents_is_listed_as_that(ana):
    rules = [{"key": "docs", "tools": ["find"]}, {"key": "tone", "action": "Be brief"}]
    load(
        tools=[{"key": "find", "kind": "knowledge"}],
        guidelines=[rule | {"condition": "Always"} for rule in rules],
    )
    page = ana.client.get(RULES).text
    assert "A question that the documents may answer<br><small>docs" in page
    assert "Always<br><small>tone" in page
