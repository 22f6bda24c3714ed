"""The conversations that the inbox lists."""

from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Left
from django.utils import timezone

from chat.desk import approval_cards
from chat.desk.teamwork import VIEW, name_of
from chat.models import Approval, Conversation, Event
from guidelines import access
from guidelines.translation import shown

MOST_HANDED_OFF = 200  # of all, of one's own and of nobody's
MOST_RECENT = 30
MOST_RESOLVED = 50
RECENT = timedelta(minutes=30)


def visible(user: Any, perm: str) -> QuerySet:
    return Conversation.objects.filter(agent__in=access.agents_for(user, perm))


def listed(user: Any) -> dict[str, list[dict[str, Any]]]:
    rows = summarised(visible(user, VIEW))
    longest_wait = F("waiting_since").asc(nulls_last=True)
    handed_off = rows.filter(handed_off_at__isnull=False).order_by(longest_wait, "-updated_at")
    with_staff = list(handed_off[:MOST_HANDED_OFF])
    if len(with_staff) == MOST_HANDED_OFF:
        for assignee in (user, None):
            with_staff += handed_off.filter(assignee=assignee)[:MOST_HANDED_OFF]
    recent = rows.filter(
        handed_off_at=None, resolved_at=None, asked__gte=0, updated_at__gte=timezone.now() - RECENT
    ).order_by("-updated_at")
    asking = rows.filter(pk__in=_pending().values("conversation")).order_by("updated_at")
    current = [*asking[:MOST_HANDED_OFF], *with_staff, *recent[:MOST_RECENT]]
    resolved = rows.filter(resolved_at__isnull=False).order_by("-resolved_at")[:MOST_RESOLVED]
    requests = approval_cards.requests_in([row for row in current if row.needs_approval])
    return {
        name: [summary(row) | {"requests": requests.get(row.pk, [])} for row in dict.fromkeys(some)]
        for name, some in {"conversations": current, "resolved": list(resolved)}.items()
    }


def _pending() -> QuerySet[Approval]:
    return Approval.objects.filter(status=Approval.Status.PENDING)


def summarised(rows: QuerySet) -> QuerySet:
    said = Event.objects.filter(conversation=OuterRef("pk"), offset=OuterRef("asked"))
    last = Left(Subquery(said.values("text")), 120)
    rows = rows.annotate(needs_approval=Exists(_pending().filter(conversation=OuterRef("pk"))))
    rows = rows.select_related("customer", "assignee")
    return rows.annotate(agent_name=F("agent__name"), zone=F("agent__timezone"), last_said=last)


def local_time(row: Any, at: datetime) -> str:
    """On the clocks of the conversation's agent. `row` comes from `summarised`."""
    return at.astimezone(ZoneInfo(row.zone or settings.TIME_ZONE)).isoformat()


def summary(row: Any) -> dict[str, Any]:
    # What belongs to someone who has left must show up as nobody's.
    assignee = row.assignee if row.assignee and row.assignee.is_active else None
    times = ("waiting_since", "overdue_at", "resolved_at", "updated_at")
    return {
        "id": row.reference,
        "agent": row.agent_name,
        "customer": str(row.customer or ""),
        "last_said": row.last_said or "",
        "handed_off": bool(row.handed_off_at),
        "is_agent_helping": row.is_agent_helping,
        "needs_approval": row.needs_approval,
        "reason": shown(row.handoff_reason),
        "taken_by": row.taken_by,
        "assignee": assignee.username if assignee else "",
        "assignee_name": name_of(assignee) if assignee else "",
    } | {name: (at := getattr(row, name)) and local_time(row, at) for name in times}
