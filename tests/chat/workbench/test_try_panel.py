import html
import json
import re

from django.apps import apps

from tests.support import refunds
from tests.support.people import client_of, person
from tests.support.script import call
from tests.support.workbench import draft_of

HOURS = {
    "condition": "The customer asks for the opening hours",
    "examples": "when do you open?",
    "reply": "From nine.",
}
PAGES = {"journeys": "journeys/journey"}


class Panel:
    """The panel beside a form that was opened, and then typed in."""

    def __init__(self, client, agent, section="", item="", **typed):
        self.client, self.agent, self.so_far, self.typed = client, agent, "", {}
        if section:
            place = PAGES.get(section, f"guidelines/{section[:-1]}")
            page = client.get(f"/admin/{place}/{f'{item}/change' if item else 'add'}/")
            shown = {field.name: field.value() for field in page.context["adminform"].form}
            self.typed = {n: v for n, v in shown.items() if v is not None and v is not False}
        self.typed |= {"agent": agent.pk, "try-section": section, "try-item": item} | typed

    def post(self, message):
        sent = self.typed | {"try-message": message, "try-so_far": self.so_far}
        return self.client.post(f"/admin/workbench/trial/answer/?agent={self.agent.pk}", sent)

    def say(self, message):
        """All that the panel then shows, as text."""
        answer = self.post(message).json()
        if "error" in answer:
            return " ".join([answer["error"], *answer["problems"]])
        self.so_far = answer["so_far"]
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", answer["html"])).split())


def every_row():
    # Any first search of an empty index queues a check of it.
    own = [m for m in apps.get_models() if m.__name__ not in ("Session", "IndexJob")]
    return {model: list(model.objects.order_by("pk").values()) for model in own}


def pk_of(agent, model, key):
    return apps.get_model(model).objects.get(agent=agent, key=key).pk


def test_a_new_rule_answers_and_nothing_is_stored(site, admin_client):
    agent = site.load(agent={"fallback": "No idea.", "requires_approval": False})
    panel = Panel(admin_client, agent, "guidelines", **HOURS)
    before = every_row()

    assert "From nine. This rule It did fire." in panel.say("when do you open?")
    panel.typed["reply"] = "From ten."
    assert "From ten." in panel.say("when do you open?")
    panel.typed["counter_examples"] = "open my account"
    assert "one of its counter-examples" in panel.say("open my account")

    assert every_row() == before
    assert site.chat().say("when do you open?") == "No idea."


def test_a_rule_whose_tool_failed_is_not_said_to_have_fired(site, service, admin_client):
    agent = site.load(tools=[{"key": "hours", "url": f"{service.url}/missing"}])
    panel = Panel(admin_client, agent, "guidelines", **HOURS, tools=["hours"])

    told = panel.say("when do you open?")

    assert "It applied, but its tool “hours” failed." in told and "It did fire" not in told


def test_a_variable_is_fetched_but_not_kept(site, service, admin_client):
    service.routes["/hours"] = {"opens": "nine"}
    agent = site.load(
        tools=[{"key": "hours", "url": f"{service.url}/hours"}],
        variables=[{"key": "hours", "tool": "hours", "refresh": "0 * * * *"}],
    )
    reply = {"reply": "From {{ std.variables.hours.opens }}."}
    panel, before = Panel(admin_client, agent, "guidelines", **HOURS | reply), every_row()

    assert "From nine." in panel.say("when do you open?")
    assert every_row() == before


def test_a_form_that_could_not_be_saved_says_why(site, admin_client):
    agent = site.load()
    panel = Panel(admin_client, agent, "guidelines", **HOURS | {"condition": ""})
    assert re.fullmatch(
        "The form cannot be tried yet: .+: This field is required.", panel.say("hi")
    )
    panel.typed |= HOURS | {"reply": "{{ tools.clock.now }}"}
    assert "The reply uses “clock”, but this agent has no such" in panel.say("hi")
    panel.typed |= HOURS | {"try-customer": "nobody"}
    assert panel.say("hi") == "This agent has no such customer."


def test_the_form_lies_over_the_draft(site, admin_client):
    agent = site.load(glossary=[{"name": "hours", "description": "nine"}])
    rule = {"key": "new", "condition": "The customer asks about parking", "examples": ["parking?"]}
    draft = draft_of(
        agent, ("glossary", "hours", {"description": "noon"}), ("guidelines", "new", rule)
    )
    session = admin_client.session
    session["drafts"] = {str(agent.pk): draft.pk}
    session.save()
    item = f"draft-{draft.edits.get(key='new').pk}"

    panel = Panel(admin_client, agent, "guidelines", item, reply="From {{ std.glossary.hours }}.")

    assert "From noon." in panel.say("parking?")
    assert draft.edits.count() == 2


def test_a_safeguard_is_judged_as_typed_and_no_data_changes(site, service, admin_client):
    refunds.load_shop(site, service, confirm="always")
    agent = apps.get_model("guidelines.Agent").objects.get()
    item = pk_of(agent, "guidelines.Safeguard", "large")
    panel = Panel(admin_client, agent, "safeguards", item, **{"try-customer": "ana"})
    before = every_row()

    assert "did not lead to “refund”" in panel.say("where is my order ORD-1?")
    assert "It was met" in panel.say("refund ORD-1")
    assert re.search("Refunded.*Simulated: nothing was changed", panel.say("Yes"))
    panel.say("refund ORD-3")
    assert f"{refunds.LARGE} This safeguard It was not met, so staff would" in panel.say("Yes")

    lower = {"field": "tools.order.total", "is": "at_most", "value": 30}
    panel.typed |= {"require": json.dumps(lower), "otherwise": "refuse", "reason": "Too much."}
    panel.so_far = ""
    assert "Too much. This safeguard It was not met, so it stopped" in panel.say("refund ORD-1")
    assert not refunds.refunded(service) and every_row() == before


def test_a_drawn_journey_runs_over_several_turns(site, admin_client):
    ask = {"reply": "How many?", "answer": {"name": "guests", "kind": "number"}}
    steps = {"new-1": ask, "new-2": {"reply": "A table for {{ journey.guests }}."}}
    graph = {
        "states": [{"key": key, "kind": "chat", "new": True} | s for key, s in steps.items()],
        "transitions": [{"from": "start", "to": "new-1"}, {"from": "new-1", "to": "new-2"}],
    }
    typed = {"title": "Book", "conditions": "They want a table", "examples": "book a table"}
    panel = Panel(admin_client, site.load(), "journeys", graph=json.dumps(graph), **typed)

    assert "How many? This journey It started" in panel.say("book a table")
    assert "A table for 4. This journey It was already under way" in panel.say("4")


def test_a_model_is_given_the_unsaved_words(site, service, model, admin_client):
    refunds.load_shop(site, service)
    agent = apps.get_model("guidelines.Agent").objects.get()
    item = pk_of(agent, "guidelines.Guideline", "refund")
    typed = {"action": "Refund it with a smile", "try-customer": "bo"}
    model.applies, model.rounds = ["wants a refund"], [[call("refund", order_id="ORD-1")]]

    shown = Panel(admin_client, agent, "guidelines", item, **typed).say("refund ORD-1")

    assert "Refund it with a smile" in model.asked("Act")[0].user
    assert refunds.NOT_YOURS in shown and not refunds.refunded(service)


def test_a_chat_belongs_to_one_user_agent_and_customer(site, service, admin_client):
    refunds.load_shop(site, service)
    agent, other = apps.get_model("guidelines.Agent").objects.get(), site.load("other")
    panel = Panel(admin_client, agent, **{"try-customer": "ana"})
    assert "It holds socks." in panel.say("where is my order ORD-1?")

    panel.typed["try-customer"] = "bo"
    assert panel.say("Yes") == "This chat cannot go on. Start a new one."
    for user in (person("viewer", agent), person("editor", other)):
        assert Panel(client_of(user), agent).post("hi").status_code == 403
    theirs = {
        "try-section": "guidelines",
        "try-item": pk_of(agent, "guidelines.Guideline", "refund"),
    }
    assert Panel(admin_client, other, **theirs).post("hi").status_code == 404
