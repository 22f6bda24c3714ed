import asyncio
import json
import socket
import threading
import time
from typing import Literal
from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field, create_model, field_validator

from chat.reasoning.client import Endpoint, ModelError, ask
from tests.support.model_server import Failure, ModelServer

KEY = "sk-very-secret-0123456789"
GOOD = {"title": "退款", "mood": "calm"}


class Note(BaseModel):
    title: str = Field(max_length=40, description="标题")
    mood: Literal["calm", "angry"] = "calm"

    @field_validator("title")
    @classmethod
    def not_forbidden(cls, title):
        if title == "forbidden":
            raise ValueError("pick another title")
        return title


@pytest.fixture
def server():
    with ModelServer(lambda request: GOOD) as server:
        yield server
    assert not server.errors


def endpoint(server, **changes):
    # The client remembers endpoints, and ports are reused: a new name makes a new endpoint.
    usual = {"model": "small", "base_url": server.url, "api_key": KEY, "name": uuid4().hex}
    return Endpoint(**usual | changes)


def question(*endpoints, schema=Note, seconds=30):
    deadline = time.monotonic() + seconds
    return ask(endpoints, system="Be brief.", user="我要退款", schema=schema, deadline=deadline)


def in_turn(*replies):
    remaining = iter(replies)
    return lambda request: next(remaining)


def refusal(message, status=400):
    return Failure(status, {"error": {"message": message}})


def completion(ending, **message):
    return Failure(200, {"choices": [{"message": message, "finish_reason": ending}]})


def format_of(request):
    return request.body.get("response_format", {}).get("type", "plain")


async def test_the_schema_is_sent_in_strict_form(server):
    schema = create_model(
        "Verdicts",
        first=(Note | None, Field(None, alias="1")),
        second=(Note, Field(description="why")),
        tags=(list[str], Field([], max_length=2)),
    )
    server.respond = lambda request: {"1": GOOD, "second": GOOD, "tags": []}
    answer, [call] = await question(endpoint(server), schema=schema)
    [request] = server.requests
    assert answer.first.title == "退款"
    assert call.prompt_tokens and call.completion_tokens and not call.error
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert request.schema_name == "Verdicts"
    assert request.body["response_format"]["json_schema"]["strict"]
    assert request.schema["required"] == ["1", "second", "tags"]
    assert "$ref" not in request.schema["properties"]["second"]
    assert request.schema["properties"]["tags"]["maxItems"] == 2
    note = request.schema["$defs"]["Note"]
    assert note["additionalProperties"] is False and "title" not in note
    assert note["properties"]["title"] == {"type": "string", "maxLength": 40, "description": "标题"}


async def test_nothing_is_taken_from_the_environment(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: ambient\nAuthorization: ambient")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/elsewhere")
    await question(endpoint(server, api_key=""))
    assert "ambient" not in str(server.requests[0].headers)


async def test_refused_formats_are_given_up_and_remembered(server):
    server.respond = lambda r: GOOD if format_of(r) == "plain" else refusal("参数有误")
    model = endpoint(server)
    await question(model)
    await question(model)
    assert [*map(format_of, server.requests)] == ["json_schema", "json_object", "plain", "plain"]
    assert server.requests[-1].schema == server.requests[0].schema
    assert "标题" in server.requests[-1].system


async def test_one_refused_schema_does_not_weaken_the_others(server):
    server.respond = in_turn(refusal("Invalid schema for response_format 'Note'"), *[GOOD] * 3)
    model = endpoint(server)
    for schema in (Note, Note, create_model("Other", __base__=Note)):
        await question(model, schema=schema)
    assert [*map(format_of, server.requests[1:])] == ["json_object", "json_object", "json_schema"]


async def test_a_server_that_ignores_the_format_is_shown_the_schema(server):
    lenient = create_model("Lenient", title=(str, ""))
    server.respond = lambda r: GOOD if "JSON Schema" in r.system else {"reply": "Hello"}
    model = endpoint(server)
    answer, first = await question(model, schema=lenient)
    _, second = await question(model, schema=lenient)
    assert (answer.title, len(first), len(second)) == ("退款", 2, 1)


async def test_a_reasoning_model_gets_its_own_parameters(server):
    def respond(request):
        if "max_tokens" in request.body:
            return refusal("'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if "temperature" in request.body:
            return refusal("Unsupported value: 'temperature'")
        return GOOD

    server.respond = respond
    _, calls = await question(endpoint(server))
    assert len(calls) == 3 and format_of(server.requests[-1]) == "json_schema"
    assert server.requests[-1].body["max_completion_tokens"] > 5000
    _, calls = await question(endpoint(server, model="o4-mini"))
    assert len(calls) == 1


async def test_extra_body_adds_and_removes_parameters(server):
    await question(endpoint(server, extra_body={"thinking": {"a": 1}, "temperature": None}))
    body = server.requests[0].body
    assert body["thinking"] == {"a": 1} and "temperature" not in body


def test_an_answer_is_found_in_any_wrapping(server):
    wrappings = [
        "@",
        "```json\n@\n```",
        "Here {it} is: @ Anything else? {}",
        '<think>{"title": "draft"}</think>\n@',
        'maybe {"title": </think>@',
    ]
    titles = st.text(max_size=40) | st.sampled_from(["</think>", "```", '{"title": "x"}'])

    @settings(derandomize=True, deadline=None, max_examples=60, database=None)
    @given(titles, st.sampled_from(wrappings))
    def check(title, wrapping):
        server.respond = lambda request: wrapping.replace("@", json.dumps({"title": title}))
        answer, calls = asyncio.run(question(endpoint(server)))
        assert (answer.title, len(calls)) == (title, 1)

    check()


async def test_a_repair_shows_the_error(server):
    server.respond = in_turn({"title": "forbidden"}, GOOD)
    _, calls = await question(endpoint(server))
    assert "pick another title" in server.requests[1].body["messages"][-1]["content"]
    assert [bool(call.error) for call in calls] == [True, False]


async def test_a_model_that_spent_its_tokens_thinking_gets_more(server):
    server.respond = in_turn(completion("length", content="", reasoning_content="Hm"), GOOD)
    await question(endpoint(server))
    assert server.requests[1].body["max_tokens"] > 5000


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        (refusal(f"Incorrect key {KEY}", 401), "key was refused", 1),
        (refusal(f"No access for {KEY}", 403), "may not use", 1),
        (Failure(404), "model name", 1),
        (refusal("maximum context length is 4096"), "context length", 1),
        (Failure(429, headers={"Retry-After": "3600"}), "rate limit", 1),
        (Failure(503), "HTTP 503", 3),
        (Failure(200, "<html>"), "not JSON", 3),
        (Failure(200, {"choices": []}), "no answer", 3),
        (completion("stop", refusal="I cannot"), "refused to answer", 1),
        (completion("length", content='{"a": {"title": "inner"}, "b'), "cut off", 2),
        ("Hello!", "no complete JSON", 2),
    ],
)
async def test_failures_name_their_cause(server, reply, cause, requests):
    server.respond = lambda request: reply
    with pytest.raises(ModelError, match=cause) as caught:
        await question(endpoint(server))
    assert len(caught.value.calls) == len(server.requests) == requests
    assert KEY not in f"{caught.value} {caught.value.calls}"


async def test_a_rate_limit_is_retried(server):
    server.respond = in_turn(Failure(429, headers={"Retry-After": "0"}), GOOD)
    _, calls = await question(endpoint(server))
    assert len(calls) == 2


async def test_a_dead_endpoint_gives_way_and_then_goes_last(server):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        dead = endpoint(server, base_url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        _, first = await question(dead, endpoint(server))
        _, second = await question(dead, endpoint(server))
    assert "could not connect" in first[0].error
    assert (len(first), len(second)) == (4, 1)


async def test_a_hanging_endpoint_leaves_time_for_the_fallback(server):
    server.respond = lambda r: time.sleep(10) or GOOD if r.body["model"] == "slow" else GOOD
    _, calls = await question(endpoint(server, model="slow"), endpoint(server), seconds=3)
    assert "timed out" in calls[0].error and calls[-1].model == "small"


async def test_nothing_is_sent_after_the_deadline(server):
    with pytest.raises(ModelError, match="deadline"):
        await question(endpoint(server), seconds=-1)
    assert not server.requests


async def test_a_bound_too_large_for_a_grammar_is_enforced_by_validation(server):
    server.respond = in_turn({"text": "x" * 4001}, {"text": "x"})
    schema = create_model("Long", text=(str, Field(max_length=4000)))
    answer, _ = await question(endpoint(server), schema=schema)
    assert answer.text == "x" and "maxLength" not in str(server.requests[0].schema)


async def test_calls_run_side_by_side_and_their_connections_are_used_again(server):
    together = threading.Barrier(3, timeout=20)

    def respond(request):
        together.wait()
        return GOOD

    server.respond, opened = respond, []
    for _ in range(2):
        await asyncio.gather(*(question(endpoint(server)) for _ in range(3)))
        opened.append(set(server._server.connections))
    assert len(opened[0]) == 3
    assert opened[0] == opened[1]
