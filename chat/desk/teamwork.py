"""Sharing conversations among staff. The inbox and the API both work through these."""

from datetime import timedelta
from typing import Any

from django.contrib.auth import get_user_model
from django.contrib.auth.models import Permission
from django.db.models import Q, QuerySet
from django.utils import timezone

from chat.models import Conversation, Event, Note, Typist
from chat.runtime import handoff, log, masking, wakeups
from chat.runtime.intake import Rejected
from guidelines.models import Membership
from guidelines.notices import notice

VIEW, CHANGE = "chat.view_conversation", "chat.change_conversation"
JUST_NOW = timedelta(minutes=2)
TYPING = timedelta(seconds=8)  # the inbox says so again every three


def name_of(user: Any) -> str:
    return user.get_full_name() or user.get_username()


def colleagues(agent_id: int) -> QuerySet:
    """Those who may answer this agent's conversations."""
    right = Permission.objects.filter(
        content_type__app_label="chat", codename=CHANGE.partition(".")[2]
    )
    members = Membership.objects.filter(agent=agent_id, group__permissions__in=right)
    users = get_user_model().objects.filter(is_active=True)
    everywhere = users.filter(Q(user_permissions__in=right) | Q(groups__permissions__in=right))
    return users.filter(
        Q(is_superuser=True) | Q(pk__in=everywhere.values("pk")) | Q(pk__in=members.values("user"))
    ).order_by("first_name", "username")


def assign(conversation: Conversation, user: Any, username: object) -> None:
    """To nobody if `username` is empty. Call inside `log.editing`."""
    assignee = None
    if username not in (None, ""):
        known = colleagues(conversation.agent_id)
        if not (assignee := next((one for one in known if one.username == username), None)):
            why = notice("no_colleague", "Nobody of that name may answer this conversation.")
            raise Rejected("unknown_assignee", why)
    if conversation.assignee != assignee:
        conversation.assignee = assignee
        _record(conversation, user, Note.ASSIGNED, assignee.username if assignee else "")
    if assignee and not (conversation.handed_off_at or conversation.resolved_at):
        handoff.hand_off(conversation, "")  # or it would be in nobody's list


def write_note(conversation: Conversation, user: Any, text: str, client_id: str = "") -> Note:
    """A repeated `client_id` returns the first note. Call inside `log.editing`."""
    client_id = masking.stored_id(conversation.agent, client_id)
    if client_id and (written := conversation.notes.filter(client_id=client_id).first()):
        return written
    text = masking.cards_masked(conversation.agent, text)
    return _record(conversation, user, Note.WRITTEN, text, client_id)


def _record(conversation: Conversation, user: Any, kind: str, text: str, key: str = "") -> Note:
    wakeups.announce(conversation.pk)
    wakeups.announce(log.INBOX)
    return conversation.notes.create(
        kind=kind,
        author=user.get_username(),
        text=text,
        before_offset=conversation.next_offset,
        client_id=key,
    )


def reply(
    conversation: Conversation,
    user: Any,
    text: str,
    client_id: str,
    *,
    seen: int | None,
    anyway: bool,
    **data: Any,
) -> Event:
    """Takes it over. A repeated `client_id` returns the first reply. Call inside `log.editing`."""
    client_id = masking.stored_id(conversation.agent, client_id)
    if client_id and (sent := conversation.events.filter(client_id=client_id).first()):
        return sent  # a late retry must not take over what has been handed back since
    if seen is not None:
        _check_reply(conversation, user, seen, anyway=anyway)
    handoff.take_over(conversation, user)
    set_typing(conversation.pk, user, is_typing=False)
    return handoff.say(conversation, user, text, client_id=client_id, **data)


def _check_reply(conversation: Conversation, user: Any, seen: int, *, anyway: bool) -> None:
    """Refuse a reply that may cross a colleague's. Call inside `log.editing`.

    `seen` is the last offset that its writer has been shown. `anyway` answers a warning, and so
    does not cover a reply that they have still not been shown.
    """
    messages = conversation.events.filter(kind="message").order_by("-offset")
    replies, me = messages.filter(source="staff"), user.get_username()
    theirs = replies.exclude(author=me).filter(offset__gt=seen).first()
    last = replies.first()
    if not theirs and (anyway or (last and last.author == me and not _moved(conversation, last))):
        return
    if not theirs and last and last.author != me and last.created_at > timezone.now() - JUST_NOW:
        theirs = last
    if theirs:
        who = get_user_model().objects.filter(username=theirs.author).first()
        name = name_of(who) if who else theirs.author
        raise Rejected(
            "just_answered", notice("just_answered", "%(name)s has just answered.", name=name)
        )
    if conversation.assignee not in (None, user):
        name = name_of(conversation.assignee)
        why = notice("assigned_elsewhere", "This conversation is assigned to %(name)s.", name=name)
        raise Rejected("assigned_elsewhere", why)


def _moved(conversation: Conversation, since: Any) -> bool:
    return conversation.notes.filter(kind=Note.ASSIGNED, before_offset__gt=since.offset).exists()


def check_resolve(conversation: Conversation, seen: int) -> None:
    """Refuse to close over what the customer has sent since `seen`."""
    sent = conversation.events.filter(source="customer", offset__gt=seen).exclude(kind="status")
    if sent.exists():
        why = notice("unread_message", "The customer has just written again. Read that first.")
        raise Rejected("unread", why)


def set_typing(conversation_id: str, user: Any, *, is_typing: bool) -> None:
    own = {"conversation_id": conversation_id, "user": user}
    if is_typing:
        Typist.objects.update_or_create(**own, defaults={"until": timezone.now() + TYPING})
    else:
        Typist.objects.filter(**own).delete()
    wakeups.announce(conversation_id)


def others_typing(conversation_id: str, user: Any) -> list[str]:
    rows = Typist.objects.filter(conversation=conversation_id, until__gt=timezone.now())
    return [name_of(row.user) for row in rows.exclude(user=user).select_related("user")]
