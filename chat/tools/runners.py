"""Runs a tool of any kind within its limits, and turns whatever happens into a status."""

import asyncio
import logging
import time
from dataclasses import replace
from typing import Any

from pydantic_core import to_json, to_jsonable_python

from chat.concurrency.loop import blocking, searching
from chat.engine.trace import ToolCall
from chat.tools import handoff, http, knowledge, mcp, python, subagent
from chat.tools.held import Disclosure, Held
from chat.tools.invocation import MAX_RESULT_BYTES, Declined, Invocation, OutcomeUnknown
from guidelines.notices import notice
from guidelines.pace import giving_way
from guidelines.python_tools import ToolError
from guidelines.specs.base import UNSTORABLE, storable
from guidelines.text.masking.marks import kinds_taken

logger = logging.getLogger(__name__)

LONGEST_REASON = 1000
RUNNERS = {
    "handoff": handoff.run,
    "http": http.run,
    "knowledge": knowledge.run,
    "mcp": mcp.run,
    "python": python.run,
    "subagent": subagent.run,
}


async def execute(invocation: Invocation) -> ToolCall:
    tool, began = invocation.tool, time.perf_counter()
    call = ToolCall(tool=tool.key, arguments=invocation.arguments)
    unsure = ""
    held = Held(invocation.agent_id, invocation.conversation_id)
    # A specialist is a model, so it gets marks and passes them on to its own tools.
    masked = Disclosure(held, set() if tool.kind == "subagent" else kinds_taken(tool.parameters))
    try:
        if masked.kinds:
            opened = await blocking(masked.opened, invocation.arguments)
            invocation = replace(invocation, arguments=opened)
        async with asyncio.timeout(tool.timeout):
            result = await RUNNERS[tool.kind](invocation)
        # Off the loop, since other turns would wait while a large result is gone through.
        call.result = masked.closed(await searching(_plain_data, result))
    except Declined as error:
        call.status, call.detail = "failed", str(error)
        call.refusal = _bounded(masked.closed(error.said))
    except ToolError as error:
        call.status, call.detail = "failed", str(error)
    except TimeoutError:
        unsure = notice("tool_slow", "No answer within %(n)s seconds.", n=f"{tool.timeout:g}")
    except OutcomeUnknown as error:
        unsure = str(error)
    except Exception as error:
        # The exception may quote a masked value.
        logger.error("The tool %s raised an exception", tool.key, exc_info=not masked.marks)
        unsure = f"{type(error).__name__}: {error}"
    if unsure:
        call.status, call.detail = "unknown" if tool.changes_data else "failed", unsure
    call.detail = _bounded(masked.closed(call.detail))
    call.steps, call.seconds = invocation.steps, round(time.perf_counter() - began, 4)
    return call


def _bounded(reason: str) -> str:
    text = UNSTORABLE.sub("", reason).strip()
    if len(text) > LONGEST_REASON:
        return text[: LONGEST_REASON - 1] + "…"
    return reason if text == reason else text  # a notice that needs no mending keeps its code


def _plain_data(result: Any) -> Any:
    try:
        with giving_way():
            data = storable(to_jsonable_python(result))
    except ValueError as error:
        raise OutcomeUnknown(
            notice("bad_result", "The result cannot be used. %(why)s", why=error)
        ) from None
    if len(to_json(data)) > MAX_RESULT_BYTES:
        raise OutcomeUnknown(
            notice(
                "result_large", "The result is larger than %(n)s bytes.", n=f"{MAX_RESULT_BYTES:,}"
            )
        )
    return data
