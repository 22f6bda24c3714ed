"""Answers each stored message once. Those sent in quick succession share a reply."""

import asyncio
import logging
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.db import DatabaseError, transaction

from chat.concurrency import loop
from chat.concurrency.loop import blocking
from chat.engine.ports import Ports, Unavailable
from chat.engine.situation import Basics, Situation
from chat.engine.trace import ModelCall
from chat.engine.turn import Outcome, carry_out, give_up, own_up, situation_of
from chat.engine.values import Turn
from chat.models import Conversation, TurnRecord
from chat.runtime import leases, reasoners, telemetry, wakeups
from chat.runtime.briefing import brief
from chat.runtime.leases import Claim
from chat.runtime.live_tools import LiveTools, earlier_changes
from chat.runtime.rulebook import open_rulebook
from guidelines.notices import notice

logger = logging.getLogger(__name__)
MOST_ATTEMPTS = 5
SWEEP_EVERY = 2.0  # seconds


class UnderWay:
    """The conversations that this process is answering."""

    def __init__(self) -> None:
        self.is_closed = False
        self._counts: Counter[str] = Counter()
        # The model calls of turns that gave way to a further message, until a turn is stored.
        self.unbilled: defaultdict[str, list[ModelCall]] = defaultdict(list)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._counts)

    def __contains__(self, conversation_id: str) -> bool:
        return conversation_id in self._counts

    def has_room_for(self, conversation_id: str) -> bool:
        return conversation_id in self or len(self) < settings.MAX_TURNS

    def add(self, conversation_id: str) -> None:
        with self._lock:
            self._counts[conversation_id] += 1

    def remove(self, conversation_id: str) -> None:
        with self._lock:
            self._counts[conversation_id] -= 1
            if not self._counts[conversation_id]:
                del self._counts[conversation_id]
                self.unbilled.pop(conversation_id, None)

    def close(self) -> None:
        """Messages that come from now on are stored, and left to another process's sweeper."""
        self.is_closed = True


under_way = UnderWay()


def begin(conversation: Conversation) -> None:
    """Call inside `log.editing`: a message and the start of its turn then share a transaction."""
    if not under_way.is_closed:
        began = leases.take(conversation)
        taken = None if began is None else partial(leases.claim_taken, conversation, began)
        transaction.on_commit(lambda: _start(conversation.pk, taken), robust=True)


def schedule(conversation_id: str) -> None:
    if not under_way.is_closed:
        _start(conversation_id, None)


def _start(conversation_id: str, taken: Callable[[], Claim] | None) -> None:
    under_way.add(conversation_id)
    loop.start(_answer_waiting(conversation_id, taken))


async def _answer_waiting(conversation_id: str, taken: Callable[[], Claim] | None) -> None:
    claim_next = partial(leases.claim_next, conversation_id)
    try:
        with suppress(Conversation.DoesNotExist):  # erased meanwhile
            claim = await blocking(taken or claim_next)
            while claim and await _take_turn(claim):
                claim = await blocking(claim_next)
    finally:
        under_way.remove(conversation_id)


async def _take_turn(claim: Claim) -> bool:
    """Returns whether more messages wait."""
    began, tools = time.perf_counter(), LiveTools(claim)
    unbilled = under_way.unbilled[claim.conversation_id]
    companions = [asyncio.create_task(work(claim)) for work in (_keep_lease, _preamble)]
    try:
        with telemetry.turn(claim), loop.outlasting_restarts():
            answering = asyncio.create_task(_answer(claim, tools, unbilled))
            if await _is_overtaken(claim, tools, answering):
                answering.cancel()
                await asyncio.gather(answering, return_exceptions=True)
                return await blocking(leases.give_way, claim)
            turn, outcome = await answering
            outcome.trace.calls = unbilled.copy()
            unbilled.clear()
            seconds = time.perf_counter() - began
            with telemetry.span("store"):
                more = await blocking(leases.finish, claim, turn, outcome, seconds)
            telemetry.report(claim, outcome.trace, seconds)
            return more
    finally:
        for task in companions:
            task.cancel()


async def _is_overtaken(claim: Claim, tools: LiveTools, answering: asyncio.Task[Any]) -> bool:
    """Waits for the answer, or for a further message while the turn has changed nothing."""
    if not claim.is_open or claim.attempt > 1:  # an earlier attempt may have made a change
        return False
    with wakeups.listening(claim.conversation_id, since=claim.progress) as bell:
        while not (answering.done() or tools.has_acted):
            ringing = asyncio.create_task(bell.wait())
            await asyncio.wait([answering, ringing], return_when=asyncio.FIRST_COMPLETED)
            if not ringing.cancel() and await blocking(leases.is_overtaken, claim):
                return not tools.has_acted
    return False


async def _answer(claim: Claim, tools: LiveTools, spent: list[ModelCall]) -> tuple[Turn, Outcome]:
    deadline = time.monotonic() + settings.TURN_SECONDS
    situation = Situation(claim.turn, Basics(claim.agent.spec()), deadline)
    try:
        # One further attempt reads the rulebook, for its fallback. That too may be what kills.
        if claim.attempt <= MOST_ATTEMPTS + 1:
            rulebook = await open_rulebook(claim.agent)
            situation.basics = rulebook.basics
        if claim.attempt > MOST_ATTEMPTS:
            raise Unavailable(
                notice("interrupted", "The turn was interrupted %(n)s times.", n=MOST_ATTEMPTS)
            )
        ports = Ports(rulebook, await reasoners.for_rulebook(rulebook), tools)
        with telemetry.span("brief"):
            turn, warnings = await brief(
                claim.turn,
                rulebook,
                conversation_id=claim.conversation_id,
                message_offset=claim.message_offset,
            )
        situation = situation_of(turn, ports, deadline - time.monotonic())
        situation.trace.warnings += warnings
        with telemetry.span("respond"):
            outcome = await carry_out(situation, ports)
    except DatabaseError:
        raise  # the lease runs out, and the sweeper tries again
    except Unavailable as error:
        outcome = give_up(situation, str(error))
    except Exception as error:
        logger.exception("A turn failed")
        kind = type(error).__name__
        cause = notice("internal_error", "Internal error: %(kind)s. See the log.", kind=kind)
        outcome = give_up(situation, cause)
    finally:
        spent += situation.trace.calls
    if claim.attempt > 1:
        outcome = own_up(situation, await blocking(earlier_changes, claim)) or outcome
    return situation.turn, outcome


async def _keep_lease(claim: Claim) -> None:
    while True:
        await asyncio.sleep(leases.LEASE.total_seconds() / 4)
        with suppress(DatabaseError):
            await loop.renewing(leases.renew, claim)


async def _preamble(claim: Claim) -> None:
    if claim.agent.preamble and claim.attempt == 1:
        await asyncio.sleep(settings.PREAMBLE_AFTER)
        await blocking(leases.say_preamble, claim, claim.agent.preamble)


async def sweep_for_ever() -> None:
    """Resume the turns of processes that died."""
    while True:
        try:
            for conversation_id in await blocking(leases.abandoned):
                if conversation_id not in under_way and under_way.has_room_for(conversation_id):
                    schedule(conversation_id)
        except Exception as error:
            logger.warning("Could not look for unanswered messages: %s", error)
            # Living turns could not renew their leases either, so they get time to do it.
            await asyncio.sleep(leases.LEASE.total_seconds() / 4)
        await asyncio.sleep(SWEEP_EVERY)


async def answer_to(conversation_id: str, offset: int) -> TurnRecord | None:
    """Wait until a message is dealt with. None means that a person has it."""

    def look() -> tuple[bool, TurnRecord | None]:
        if Conversation.objects.filter(pk=conversation_id, answered__lt=offset).exists():
            return True, None
        sent = TurnRecord.objects.filter(
            conversation_id=conversation_id, message_offset=offset, reply_offset__isnull=False
        )
        return False, sent.first()

    with wakeups.listening(conversation_id) as bell, loop.outlasting_restarts():
        while True:
            waiting, record = await blocking(look)
            if not waiting:
                return record
            await bell.wait()
