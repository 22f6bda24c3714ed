"""The staff websocket behind the inbox. Login and rights are checked anew for every step."""

import asyncio
from importlib import import_module
from typing import Any

from django.conf import settings
from django.contrib import auth
from django.db.models import QuerySet
from django.http import HttpRequest, parse_cookie
from django.urls import reverse
from django.utils import timezone, translation

from chat.concurrency import loop
from chat.concurrency.loop import blocking
from chat.desk import advice, approval_cards, canned_replies, details, lists, teamwork
from chat.desk.teamwork import CHANGE, VIEW
from chat.models import Conversation, Event
from chat.models.references import named
from chat.runtime import handoff, intake, log, wakeups
from chat.runtime.intake import Rejected
from chat.transport import origins
from chat.transport.sockets import JsonSocket, client_id_of
from guidelines.specs.base import MAX_KEY, UNSTORABLE
from guidelines.translation import shown

BREATHER = 0.2  # seconds between two lists, however much is going on


class InboxConsumer(JsonSocket):
    language = settings.LANGUAGE_CODE

    async def open(self) -> None:
        # The browser sends the login cookie whichever site opens the socket.
        if not origins.is_own_page(self.caller):
            raise Rejected("forbidden_origin", "The inbox opens from the admin only.")
        username, now = (await blocking(self._user)).get_username(), timezone.now()
        await self.send_frame({"type": "hello", "now": now.isoformat(), "user": username})
        self.feed("list", self._send_lists())

    def _user(self) -> Any:
        request, headers = HttpRequest(), self.caller.headers
        request.COOKIES = parse_cookie(headers.get("cookie", ""))
        request.META["HTTP_ACCEPT_LANGUAGE"] = headers.get("accept-language", "")
        self.language = translation.get_language_from_request(request)
        key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
        request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
        user: Any = auth.get_user(request)
        if not (user.is_staff and user.has_perm(VIEW)):
            raise Rejected("signed_out", "Log in as someone who may read conversations.")
        return user

    async def refuse(self, refusal: Rejected, client_id: Any = None) -> None:
        await super().refuse(Rejected(refusal.code, self._shown(refusal.detail)), client_id)

    def _shown(self, text: str) -> str:
        with translation.override(self.language):
            return shown(text)

    async def handle(self, frame: dict[str, Any]) -> None:
        name = frame.get("conversation")
        if not (isinstance(name, str) and name.isalnum()):
            raise Rejected("bad_frame", "The frame must name a conversation.")
        match frame.get("type"):
            case "open":
                self.feed("conversation", self._send_conversation(name))
            case "canned":
                await self.send_frame(await blocking(self._canned, name, frame))
            case "advise":
                _, conversation_id = await blocking(self._answerable, name)
                self.feed("advice", self._send_advice(name, conversation_id))
            case _:
                await blocking(self._act, name, frame)
                await self.send_frame({"type": "done", "id": client_id_of(frame)})

    def _answerable(self, name: str) -> tuple[Any, str]:
        user = self._user()
        if not (conversation_id := _id_of(name, lists.visible(user, CHANGE))):
            raise Rejected("forbidden", "You may not answer this conversation.")
        return user, conversation_id

    def _act(self, name: str, frame: dict[str, Any]) -> None:
        user, conversation_id = self._answerable(name)
        if frame.get("type") in ("approve", "decline"):
            approval_cards.decide(conversation_id, frame, user)
            return
        if frame.get("type") == "typing":
            teamwork.set_typing(conversation_id, user, is_typing=not frame.get("stopped"))
            return
        if (seen := frame.get("seen")) is not None and type(seen) is not int:
            raise Rejected("bad_frame", "“seen” must be an offset.")
        with log.editing(conversation_id) as conversation:
            match frame.get("type"):
                case "take_over":
                    handoff.take_over(conversation, user)
                    teamwork.assign(conversation, user, user.get_username())
                case "hand_back":
                    handoff.hand_back(conversation)
                case "assign":
                    teamwork.assign(conversation, user, frame.get("to"))
                case "resolve":
                    if seen is not None:
                        teamwork.check_resolve(conversation, seen)
                    handoff.resolve(conversation, user)
                case "reopen":
                    handoff.reopen(conversation, user)
                case "note":
                    text = intake.clean_text(frame.get("text"))
                    teamwork.write_note(conversation, user, text, client_id_of(frame))
                case "reply":
                    text, key = intake.clean_text(frame.get("text")), client_id_of(frame)
                    anyway = frame.get("anyway") is True
                    teamwork.reply(conversation, user, text, key, seen=seen, anyway=anyway)
                case _:
                    raise Rejected("bad_frame", "That is not a type of frame.")

    def _canned(self, name: str, frame: dict[str, Any]) -> dict[str, Any]:
        conversation = Conversation.objects.get(pk=self._answerable(name)[1])
        query = UNSTORABLE.sub("", str(frame.get("query", "")))[:MAX_KEY]
        found = canned_replies.matching(conversation, query)
        return {"type": "canned", "conversation": name, "query": query, "responses": found}

    async def _send_advice(self, name: str, conversation_id: str) -> None:
        frame: dict[str, Any] = {"type": "advice", "conversation": name}
        # Shielded, so that what the model costs is counted even if the reader moves on.
        asking = asyncio.wrap_future(loop.submit(advice.advise(conversation_id, self.language)))
        try:
            made = await asyncio.shield(asking)
            frame |= {"summary": made.summary, "reply": made.reply, "offset": made.last_offset}
        except Rejected as refusal:
            frame["trouble"] = self._shown(refusal.detail)
        await self.send_frame(frame)

    async def _send_lists(self) -> None:
        sent = None
        with wakeups.listening(log.INBOX) as bell:
            while True:
                if (rows := await blocking(self._list)) != sent:
                    await self.send_frame({"type": "list", **rows})
                    sent = rows
                await asyncio.sleep(BREATHER)
                await bell.wait()

    def _list(self) -> dict[str, Any]:
        user = self._user()
        with translation.override(self.language):
            return lists.listed(user)

    async def _send_conversation(self, name: str) -> None:
        conversation_id = await blocking(_id_of, name, Conversation.objects.all())
        offset, sent = 0, None
        with wakeups.listening(conversation_id) as bell:
            while True:
                about, events = await blocking(self._read, conversation_id, offset)
                if events or about != sent:
                    # Under the name that was asked for, which in an old bookmark is the id.
                    frame = {"type": "conversation", **about, "id": name, "events": events}
                    await self.send_frame(frame)
                    sent, offset = about, offset + len(events)
                if len(events) < log.PAGE:
                    await bell.wait()

    def _read(self, conversation_id: str, offset: int) -> tuple[dict[str, Any], list[Any]]:
        user = self._user()
        row = lists.summarised(lists.visible(user, VIEW)).filter(pk=conversation_id).first()
        if not row:
            raise Rejected("gone", "There is no such conversation.")
        with translation.override(self.language):
            about = details.about(row, user)
        return about, [_event(row, event) for event in log.read(conversation_id, offset)]


def _event(conversation: Conversation, event: Event) -> dict[str, Any]:
    at = lists.local_time(conversation, event.created_at)
    frame = log.frame(event) | {"author": event.author, "at": at}
    if event.kind == "attachment":
        frame["url"] = reverse("admin:chat_attachment", args=[conversation.reference, event.offset])
    return frame


def _id_of(name: str, rows: QuerySet) -> str:
    return rows.filter(named(name)).values_list("pk", flat=True).first() or ""
