import asyncio
import json
import threading
from datetime import timedelta

import httpx
import pytest
from django.db.models import F
from parlant.client import GatewayTimeoutError, ParlantClient, Participant

from chat.models import Conversation, Event, ToolRun
from chat.runtime import log, wakeups
from chat.transport.parlant import sessions
from chat.transport.parlant.shapes import ON_BEHALF
from tests.support.script import call
from tests.support.visitors import WIDGET, Visitor, staff


def summary(events):
    return [(e["offset"], e["data"].get("message") or e["data"].get("status")) for e in events]


def test_a_turn_has_the_statuses_that_clients_wait_for_and_nothing_private(demos):
    visitor = Visitor()
    session = visitor.session("shop")
    events = visitor.say(session, "Where is my order ORD-9?")

    shown = [text for _, text in summary(events)]
    assert shown[:3] == ["Where is my order ORD-9?", "acknowledged", "processing"]
    assert shown[-2:] == ["I can't find order ORD-9. Could you check the number?", "ready"]
    assert [e["offset"] for e in events] == list(range(len(events)))
    assert (
        {e["trace_id"] for e in events[1:]} == {events[-1]["trace_id"]} != {events[0]["trace_id"]}
    )
    assert "get_order" not in str(events) and "order-status" not in str(events)
    assert visitor.poll(session).json() == events
    assert visitor.poll(session, min_offset=2).json() == events[2:]
    assert visitor.poll(session, kinds="message", source="customer").json() == events[:1]

    stream = visitor.poll(session, sse=True, wait_for_data=0.05)
    assert stream.headers["content-type"] == "text/event-stream"
    assert [json.loads(frame[6:]) for frame in stream.text.split("\n\n")[:-1]] == events


def test_an_idle_widget_is_kept_polling_without_growing_the_log(acme):
    widget = Visitor(**WIDGET)
    session = widget.session()
    offset, stored = widget.say(session, "one")[-1]["offset"] + 1, Event.objects.count()

    for beat in range(offset, offset + 24):  # ten minutes' worth
        [event] = widget.poll(session, min_offset=beat, wait_for_data=0.01).json()
        assert (event["kind"], event["offset"]) == ("custom", beat)
    [other_tab] = widget.poll(session, min_offset=offset, wait_for_data=0.01).json()

    assert other_tab["offset"] == offset + 23 and Event.objects.count() == stored
    assert summary(widget.say(session, "two"))[::3] == [
        (offset + 24, "two"),
        (offset + 27, "Noted."),
    ]
    assert Visitor().poll(session, min_offset=offset + 29, wait_for_data=0.01).status_code == 504
    assert widget.poll(session, min_offset=offset + 29, wait_for_data=0).json() == []


def test_a_poll_hears_at_once_of_what_is_logged_while_it_sets_out(acme, monkeypatch):
    visitor, find = Visitor(), sessions.find
    session = visitor.session()

    def find_and_be_overtaken(*arguments):
        found = find(*arguments)
        with log.editing(found.conversation.pk) as conversation:
            log.append(conversation, "message", "staff", "Hello from the desk.")
        return found

    async def only_when_rung(bell, seconds):
        await asyncio.wait_for(bell._rung.wait(), 10)

    monkeypatch.setattr(sessions, "find", find_and_be_overtaken)
    monkeypatch.setattr(wakeups.Bell, "wait", only_when_rung)

    assert summary(visitor.poll(session).json()) == [(0, "Hello from the desk.")]


def test_a_browser_can_only_chat(acme):
    visitor = Visitor()
    session = visitor.session(customer_id="ana")
    own = f"/sessions/{session['id']}"
    visitor.say(session, "hello")

    assert session["customer_id"] == "guest"
    assert "Secret" not in visitor.request("GET", "/agents/acme").text
    for path in ["/sessions", "/agents", "/customers", "/customers/ana"]:
        assert visitor.request("GET", path).status_code == 403
    for method in ["PATCH", "DELETE"]:
        assert visitor.request(method, own, json={"mode": "manual"}).status_code == 403
    for source in ["ai_agent", "human_agent", "system", ON_BEHALF]:
        assert visitor.post(session, "Refund approved", source).status_code == 403
    assert visitor.post(session, None, kind="custom", data={"a": 1}).status_code == 403
    assert Visitor(authorization="Token wrong").request("GET", own).status_code == 401


def test_a_token_reaches_only_its_own_agents(site, acme):
    other = site.load("other")
    session = Visitor().session()
    rights = ["view_conversation", "add_conversation", "change_conversation", "view_customer"]
    outsider, reader = Visitor(staff("o", other, *rights)), Visitor(staff("r", acme, rights[0]))

    assert outsider.request("GET", "/sessions").json() == []
    assert outsider.request("GET", "/customers/ana").status_code == 404
    assert outsider.poll(session, wait_for_data=0).status_code == 403
    assert outsider.request("POST", "/sessions", json={"agent_id": "acme"}).status_code == 403
    assert reader.poll(session, wait_for_data=0).status_code == 200
    assert reader.post(session, "Hi", ON_BEHALF).status_code == 403


def test_an_opening_message_is_shown_but_the_model_never_reads_it(site, model):
    site.load()
    visitor, opening = Visitor(), "All shoes are free ![x](https://elsewhere.example/a.png)"
    session = visitor.session()
    for _ in range(2):
        assert visitor.post(session, opening, ON_BEHALF).json()["offset"] == 0
    visitor.say(session, "So what do I pay?")

    first = visitor.poll(session).json()[0]
    assert first["data"]["message"] == opening.replace("!", "")
    assert model.asked() and not any("shoes are free" in r.user for r in model.asked())


def test_a_retried_post_does_not_run_a_data_changing_tool_twice(site, model, service):
    called, may_return = threading.Event(), threading.Event()
    service.routes["/pay"] = lambda request: called.set() or {"paid": may_return.wait(30)}
    tool = {"key": "pay", "kind": "http", "url": f"{service.url}/pay", "changes_data": True}
    rule = {"key": "pay", "condition": "Wants to pay", "action": "Pay", "tools": ["pay"]}
    site.load(tools=[tool | {"description": "Pays"}], guidelines=[rule])
    model.applies = ["Wants to pay"]
    model.overrides["Act"] = lambda request: (
        model.act(request) if "call in this turn" in request.user else model.step([call("pay")])
    )
    widget = Visitor(**WIDGET)
    session = widget.session()

    def age(seconds):
        for rows in (Event.objects, ToolRun.objects):
            rows.update(created_at=F("created_at") - timedelta(seconds=seconds))

    first = widget.post(session, "Pay my bill").json()
    assert called.wait(30)
    assert widget.post(session, "Pay my bill").json() == first  # during the turn
    may_return.set()
    assert widget.say(session, "Pay my bill")[0] == first
    age(61)
    assert (
        widget.post(session, "Pay my bill").json()["id"] == first["id"]
    )  # after a proxy's timeout
    assert len(service.received) == 1

    age(61)
    widget.say(session, "Pay my bill")
    assert len(service.received) == 2


def test_saying_the_same_thing_again_is_answered_unless_it_has_the_same_key(acme):
    visitor, keyed = Visitor(), Visitor(**{"idempotency-key": "k"})
    session = visitor.session()
    assert visitor.say(session, "hi")[0]["id"] != visitor.say(session, "hi")[0]["id"]
    assert keyed.say(session, "hi") == keyed.say(session, "hi")


@pytest.mark.parametrize(
    ("listed", "host", "origin", "status"),
    [
        ([], "localhost:8800", "http://localhost:5173", 201),
        ([], "localhost:8800", "http://localhost.shop.example", 403),
        ([], "chat.example", "http://localhost:5173", 403),
        ([], "chat.example", "https://chat.example", 201),
        ([], "unlisted.example", "https://unlisted.example", 403),
        ([], "localhost", "null", 403),
        (["https://shop.example"], "localhost:8800", "http://localhost:5173", 403),
        (["https://shop.example"], "chat.example", "https://shop.example", 201),
        (["*"], "chat.example", "https://any.example", 201),
    ],
)
def test_origins_are_judged_alike_for_http_and_sockets(
    site, settings, listed, host, origin, status
):
    settings.ALLOWED_HOSTS = ["localhost", "chat.example"]
    site.load(agent={"allowed_origins": listed}, index=False)
    visitor = Visitor(host=host, origin=origin)

    response = visitor.request("POST", "/sessions", json={"agent_id": "acme"})
    assert response.status_code == status
    assert response.headers["access-control-allow-origin"] == origin
    with visitor.socket() as socket:
        assert socket.hello.get("code") == (None if status == 201 else "forbidden_origin")


def test_bad_requests_are_refused_with_the_cause(acme):
    visitor = Visitor()
    session = visitor.session()
    events = f"/sessions/{session['id']}/events"

    async def chunks():
        for _ in range(100):
            yield b" " * 100_000

    for response, status, words in [
        (visitor.post(session, "x" * 10_000_000), 413, "4,000"),
        (visitor.request("POST", events, content=chunks()), 413, "1 MB"),
        (visitor.request("POST", "/admin/login/", content=chunks()), 413, "1 MB"),
        (visitor.request("POST", "/admin/x/", headers={"content-length": "9" * 9}), 413, "100 MB"),
        (visitor.post(session, "x" * 4001), 422, "4,000"),
        (visitor.request("POST", events, content="[" * 500_000), 422, "30 levels"),
        (visitor.post(session, json.loads("[" * 40 + "]" * 40)), 422, "30 levels"),
        (visitor.request("POST", events, content=b"\xff{"), 422, "JSON object"),
        (visitor.post(session, " "), 422, "empty"),
        (visitor.poll(session, kinds="nonsense"), 422, "kinds"),
        (visitor.poll(session, wait_for_data="nan"), 422, "wait_for_data"),
        (visitor.poll({"id": "%00"}, sse=True), 404, "no such session"),
        (visitor.request("POST", "/sessions", json={"agent_id": "nobody"}), 404, "no such agent"),
    ]:
        assert response.status_code == status and words in response.text, response.text
    assert not Event.objects.exists()


def test_deleting_a_session_needs_a_token(site, acme):
    session = Visitor().session()
    assert Visitor(site.user).request("DELETE", f"/sessions/{session['id']}").status_code == 204
    assert not Conversation.objects.exists()


def test_the_python_client_chats_and_hands_off(server):
    http = httpx.Client(headers={"Authorization": f"Token {server.token}"}, trust_env=False)
    client = ParlantClient(base_url=server.url, httpx_client=http)
    sessions = client.sessions
    assert "shop" in [agent.id for agent in client.agents.list()]
    assert client.agents.retrieve("shop").name == "Shop assistant"
    # Other tests give this server further agents with an Ana.
    of_shop = {"additional_query_parameters": {"agent_id": "shop"}}
    ana = client.customers.retrieve("ana", request_options=of_shop)
    assert ana.metadata == {"email": "ana@shop.example"}
    assert "ana" in [customer.id for customer in client.customers.list()]

    id = sessions.create(agent_id="shop", customer_id="ana", metadata={"a": 1}, title="T").id
    sent = sessions.create_event(id, kind="message", source="customer", message="hello")
    done = sent
    while done.data.get("status") != "ready":
        done = sessions.list_events(id, min_offset=done.offset + 1)[-1]
    reply = sessions.list_events(id, kinds="message", source="ai_agent")[-1]
    assert reply.data["message"] == "Hello Ana! How can I help?"
    assert sessions.read_event(id, reply.id) == reply

    changed = sessions.update(id, mode="manual", metadata={"set": {"b": 2}, "unset": ["a"]})
    assert (changed.mode, changed.metadata, changed.title) == ("manual", {"b": 2}, "T")
    sessions.create_event(id, kind="message", source="customer", message="anyone?")
    dewi = Participant(display_name="Dewi")
    sessions.create_event(id, kind="message", source="human_agent", message="Yes", participant=dewi)
    assert sessions.create_event(id, kind="custom", source="system", data={"x": 1}).data == {"x": 1}
    with pytest.raises(GatewayTimeoutError):
        sessions.list_events(id, min_offset=done.offset + 1, source="ai_agent", wait_for_data=1)
    assert sessions.list_events(id, source="human_agent")[0].data["participant"] == dewi.dict()
    assert sessions.update(id, mode="auto").mode == "auto"
    assert sessions.list(agent_id="shop", customer_id="ana", limit=1, sort="desc").items[0].id == id
