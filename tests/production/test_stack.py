"""Two daphne processes, a worker and beat, on real PostgreSQL, Redis and Milvus."""

import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2
import psycopg
import pytest
from websockets.sync.client import connect

from benchmarks import traffic
from benchmarks.load import save_to_fire
from chat.concurrency import loop
from chat.models.references import reference_of
from chat.runtime.relay import Relay
from scripts import servers
from scripts.processes import Part, free_port
from scripts.production_stack import AGENTSITE, Stack
from tests.stored import checks
from tests.support.model_server import ModelServer
from tests.support.server import Server, Socket, wait_until
from tests.support.web_service import WebService

MAX_TURNS = 3


@pytest.fixture(scope="module")
def stack():
    with ModelServer(traffic.Echo(seconds=0)) as model, WebService() as service:
        stack = Stack(
            web=2,
            workers=1,
            OPENAI_BASE_URL=model.url,
            AGENTSITE_LOG_FORMAT="json",
            AGENTSITE_METRICS_TOKEN="for-metrics",
            AGENTSITE_MAX_TURNS=str(MAX_TURNS),
            AGENTSITE_DATABASE_POOL=str(MAX_TURNS - 1),
        )
        with stack:
            stack.model, stack.service = model, service
            traffic.install(stack, 30, f"{service.url}/pay")
            yield stack


@pytest.fixture
def held(stack):
    """The model keeps each caller waiting until `held.set()`. `held.tags` says who has called."""
    held = threading.Event()
    held.tags, held.queries = [], []

    def wait(request):
        held.queries.append(request.schema_name)
        if request.schema_name == "Match":
            held.tags.append(traffic.tag_of(request))
        held.wait(120)

    stack.model.respond.misbehave = wait
    yield held
    held.set()


@contextmanager
def socket(web, conversation=""):
    url = f"ws://127.0.0.1:{web.port}/ws/chat/{traffic.SLUG}/?conversation={conversation}"
    with connect(url, proxy=None) as connection:
        yield Socket(connection)


def ask(socket):
    """Sends a question, and returns the reply that it should get."""
    socket.send(traffic.question(tag := traffic.new_tag()))
    return f"Noted, {tag}."


def get(web, path, **headers):
    return httpx2.get(web.url + path, headers=headers, timeout=60, trust_env=False)


def sql(stack, statement):
    with psycopg.connect(stack.variables["DATABASE_URL"], autocommit=True) as db:
        cursor = db.execute(statement)
        return cursor.fetchall() if cursor.description else None


def test_processes_that_start_together_set_the_site_up_once(stack):
    assert sql(stack, "SELECT count(*), max(rulebook_version) FROM guidelines_agent") == [(4, 1)]
    assert sql(stack, "SELECT username FROM auth_user") == [("admin",)]


def test_a_save_holds_from_the_next_turn_in_another_process(stack):
    assert save_to_fire(stack, trials=3) == 0


def test_logs_and_metrics_describe_a_turn_without_its_words(stack):
    web = stack.web[0]
    with socket(web) as customer:
        reply = ask(customer)
        assert customer.reply() == reply
    turn = f"{reference_of(customer.conversation)[:8]}-0"
    wait_until(lambda: turn in web.log.read_text())

    log = web.log.read_text()
    [line] = [json.loads(line) for line in log.splitlines() if turn in line]
    assert line.items() >= {"turn": turn, "agent": "traffic", "model_calls": 3}.items()
    metrics = get(web, "/metrics", Authorization="Bearer for-metrics").text
    assert 'agentsite_turns_total{agent="traffic",outcome="passed"}' in metrics
    assert "agentsite_database_up 1.0" in metrics
    for private in (traffic.tag_in(reply), customer.conversation, stack.token):
        assert private not in log + metrics
    assert get(web, "/metrics", Authorization=f"Bearer {stack.token}").status_code == 401


def test_overload_is_refused_and_waiting_requests_hold_no_connection(stack, held):
    web = stack.web[0]

    def chat(_):
        message = {"message": traffic.question(traffic.new_tag())}
        return traffic.api(stack, web, "POST", "chat/", message)

    with ThreadPoolExecutor(MAX_TURNS) as threads, socket(web) as late:
        answers = threads.map(chat, range(MAX_TURNS))  # more than the pool has connections
        wait_until(lambda: len(held.tags) == MAX_TURNS, 60)
        refused = chat(None)
        ask(late)
        frame = late.receive()
        held.set()

        assert (refused.status_code, refused.json()["code"], frame["code"]) == (503, "busy", "busy")
        assert [answer.status_code for answer in answers] == [200] * MAX_TURNS
        assert ask(late) == late.reply()


def test_without_redis_saves_and_replies_still_get_through(stack):
    first, second = stack.web
    with socket(first) as writer, socket(second, writer.conversation) as reader:
        stack.redis.kill()
        try:
            rule = {"key": "offline", "condition": "The customer is offline"}
            assert traffic.api(stack, first, "POST", "guidelines/", rule).status_code == 201
            assert ask(writer) == reader.reply()
            wait_until(lambda: get(second, "/readyz").json()["degraded"] == ["redis"], 60)
        finally:
            stack.redis.start()

    wait_until(lambda: get(second, "/readyz").json()["degraded"] == [], 60)
    traffic.wait_for_index(stack)  # so the worker is back too


def test_a_worker_delivers_what_came_while_it_and_the_receiver_were_down(stack):
    port, web, [worker] = free_port(), stack.web[0], stack.workers
    hook = {"key": "crm", "url": f"http://127.0.0.1:{port}/", "events": ["message.created"]}
    assert traffic.api(stack, web, "POST", "webhooks/", hook).status_code == 201
    with socket(stack.web[1]) as customer:
        assert ask(customer) == customer.reply()
        wait_until(lambda: sql(stack, "SELECT min(attempts) FROM outbox_delivery")[0][0], 60)
        worker.kill()
        assert ask(customer) == customer.reply()

    with WebService(port) as receiver:
        receiver.routes["/"] = {}
        worker.start()
        wait_until(lambda: len(receiver.received) >= 4, 120)
        stored = sql(stack, "SELECT message_id FROM outbox_delivery")
        assert traffic.api(stack, web, "DELETE", "webhooks/crm/").status_code == 204
    assert sorted((r.headers["webhook-id"],) for r in receiver.received) == sorted(stored)


def test_wake_ups_cross_redis(stack, settings):
    settings.CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.pubsub.RedisPubSubChannelLayer",
            "CONFIG": {"hosts": [stack.variables["REDIS_URL"]], "prefix": "agentsite"},
        }
    }
    rung, relay = [], Relay()
    listening = loop.submit(relay.listen_for_ever(lambda topic, progress: rung.append(topic)))
    try:
        wait_until(lambda: relay.is_listening, 60)
        with socket(stack.web[0]) as customer:
            assert ask(customer) == customer.reply()
        wait_until(lambda: customer.conversation in rung, 60)
    finally:
        listening.cancel()


def test_a_turn_outlasts_a_database_restart(stack, held):
    web = stack.web[0]
    with socket(web) as customer:
        expected = ask(customer)
        customer.until(status="thinking")
        wait_until(lambda: held.tags)
        stack.postgres.stop()
        try:
            held.set()
            assert get(web, "/readyz").status_code == 503
            assert get(web, "/livez", Host="10.0.0.7").status_code == 200
        finally:
            stack.postgres.start()

    with socket(web, customer.conversation) as customer:
        assert customer.reply() == expected
    assert {"Match", "Check"} < set(held.queries)
    assert len(held.queries) == len(set(held.queries)), "Each of the turn's calls was made once."
    for web in stack.web * 3:
        assert traffic.api(stack, web, "GET", "guidelines/pay/").status_code == 200


def test_a_process_that_starts_before_the_database_waits_for_it(stack):
    web = stack.web[1]
    web.stop()
    stack.postgres.stop()
    try:
        web.start(wait=False)
        wait_until(lambda: "Waiting for the database" in web.log.read_text(), 60)
    finally:
        stack.postgres.start()
    web.wait()

    for each in stack.web * 3:
        assert traffic.api(stack, each, "GET", "guidelines/pay/").status_code == 200


def test_another_process_resumes_a_killed_turn_without_paying_twice(stack):
    survivor, victim = stack.web
    stack.service.routes["/pay"] = lambda _: victim.kill() or {"paid": True}
    with socket(victim) as customer:
        customer.send(traffic.payment(traffic.new_tag()))
        wait_until(lambda: not victim.running)
    victim.start(wait=False)
    sql(stack, "UPDATE chat_conversation SET lease_until = now()")  # as 15 s would

    with socket(survivor, customer.conversation) as customer:
        customer.until(status="handed_off")
    assert [f["source"] for f in customer.frames if "text" in f] == ["customer", "agent"]
    assert len(stack.service.calls_to("/pay")) == 1
    victim.wait()


def test_sigterm_finishes_the_turns_under_way(stack, held):
    web = stack.web[1]
    with socket(web) as customer:
        expected = ask(customer)
        wait_until(lambda: held.tags)
        web.process.send_signal(signal.SIGTERM)
        wait_until(lambda: not web.is_ready())
        held.set()

        assert customer.reply() == expected
    assert web.process.wait(60) == 0


def test_a_running_site_can_be_backed_up_but_not_restored_over(stack, tmp_path):
    stack.run("backup", backup := tmp_path / "backup.zip")

    assert backup.stat().st_mode & 0o077 == 0
    assert "Stop its processes" in stack.run("restore", backup, "--replace", check=False).stderr


def test_an_embedded_site_moves_to_production_and_back_whole(stack, tmp_path):
    stored = checks.VERSIONS[-1]
    sql(stack, "CREATE DATABASE moved")
    moved = {
        "DATABASE_URL": servers.postgres_url(stack.postgres.port, "moved"),
        "AGENTSITE_SECRET_KEY": checks.secret_key(stored),
        "AGENTSITE_MILVUS_PREFIX": "moved",
        "REDIS_URL": "",  # so that the server indexes by itself
        "OPENAI_BASE_URL": "",
    }
    stack.run("restore", stored / "backup.zip", **moved)
    stack.run("backup", tmp_path / "back.zip", **moved)
    Server(tmp_path, AGENTSITE_SECRET_KEY=moved["AGENTSITE_SECRET_KEY"]).run("restore", "back.zip")

    before = checks.rows(checks.unpack(stored, tmp_path / "original"))
    assert checks.lost(before, checks.rows(tmp_path / "data/agentsite.sqlite3")) == []

    [token] = before["authtoken_token"]
    [talk] = before["chat_conversation"]
    port = free_port()
    command, url = [*AGENTSITE, "serve", "--port", str(port)], f"http://127.0.0.1:{port}"
    is_ready = servers.answers(f"{url}/readyz")
    web = Part("moved", command, tmp_path, is_ready, port, stack.environment | moved)
    try:
        web.start()
        wait_until(lambda: get(web, "/healthz").json()["index_backlog"] == 0)
        own = f"ws://127.0.0.1:{port}/ws/chat/stored/?conversation={talk['id']}"
        with connect(f"{own}&offset={talk['next_offset']}", proxy=None) as connection:
            assert Socket(connection).say("hello") == "Hello Dewi!"
        rules = get(web, "/api/v1/agents/stored/guidelines/", Authorization=f"Token {token['key']}")
        assert rules.status_code == 200
    finally:
        web.kill()
