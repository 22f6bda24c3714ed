"""Reading conversations, and answering them as a person."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from chat.api import retries, shapes
from chat.api.turns import find_conversation
from chat.desk import teamwork
from chat.models import Conversation, Event, TurnRecord
from chat.outcomes.keeping import catch_up
from chat.runtime import handoff, log
from chat.runtime.intake import Rejected
from chat.search.criteria import Criteria, words_filter
from chat.search.paging import OnePassPaginator
from guidelines.api.bodies import checked, json_body
from guidelines.api.errors import ApiError
from guidelines.api.schema import error
from guidelines.api.views import ApiView, Filters, Listing, Pages


def described(operation: str, summary: str, **more: Any) -> Any:
    name = f"conversations_{operation}"
    return extend_schema(operation_id=name, tags=["conversations"], summary=summary, **more)


@contextmanager
def as_conflict() -> Iterator[None]:
    try:
        yield
    except Rejected as refusal:
        raise ApiError(409, refusal.code, refusal.detail) from None


class ConversationFilter(Criteria):
    search = words_filter(help_text="Words, or phrases in quotation marks, in any message.")
    customer = filters.CharFilter("customer__key")
    handed_off = filters.BooleanFilter("handed_off_at", "isnull", exclude=True)
    resolved = filters.BooleanFilter("resolved_at", "isnull", exclude=True)
    assignee = filters.CharFilter("assignee__username")
    unassigned = filters.BooleanFilter("assignee", "isnull")

    class Meta:
        model = Conversation
        fields = {"updated_at": ["gte", "lt"]}


class AgentsFilters(Filters):
    def get_filterset_kwargs(self, request: Request, queryset: QuerySet, view: Any) -> Any:
        return super().get_filterset_kwargs(request, queryset, view) | {"agents": view.agents}


class OnePassPages(Pages):
    django_paginator_class = OnePassPaginator


@extend_schema_view(get=described("list", "List them, the latest first"))
class ConversationList(Listing):
    queryset = Conversation.objects.select_related("customer", "assignee").order_by(
        "-updated_at", "pk"
    )
    serializer_class = shapes.ConversationSerializer
    filterset_class = ConversationFilter
    filter_backends = [AgentsFilters]
    pagination_class = OnePassPages

    def get_queryset(self) -> QuerySet[Conversation]:
        return super().get_queryset().filter(next_offset__gt=0)  # not those only opened

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        self.agents = [self.agent("chat.view_conversation").pk]
        catch_up(self.agents)
        return super().list(request, *args, **kwargs)


class ConversationView(ApiView):
    def conversation(self, action: str) -> Conversation:
        agent = self.agent("chat.view_conversation", f"chat.{action}_conversation")
        return find_conversation(agent, self.kwargs["id"])

    def about(self, conversation: Conversation) -> Response:
        return Response(shapes.ConversationSerializer(conversation, context={"view": self}).data)


class ConversationDetail(ConversationView):
    @described("read", "Read one", responses=shapes.ConversationSerializer)
    def get(self, request: Request, slug: str, id: str) -> Response:
        return self.about(self.conversation("view"))

    @described("delete", "Erase one, with its events and traces", responses={204: None})
    def delete(self, request: Request, slug: str, id: str) -> Response:
        self.conversation("delete").delete()
        return Response(status=204)


@extend_schema_view(get=described("events", "List its messages and status changes, in order"))
class EventList(ConversationView, Listing):
    queryset = Event.objects.none()
    serializer_class = shapes.EventSerializer
    filterset_fields = {"offset": ["gte"], "kind": ["exact"], "source": ["exact"]}
    search_fields = ["text"]

    def get_queryset(self) -> QuerySet[Event]:
        return self.conversation("view").events.order_by("offset")


@extend_schema_view(get=described("traces", "List how each message was answered"))
class TraceList(ConversationView, Listing):
    queryset = TurnRecord.objects.none()
    serializer_class = shapes.TurnSerializer
    filterset_fields = ["message_offset", "supervision", "fell_back"]
    search_fields = ["reply"]

    def get_queryset(self) -> QuerySet[TurnRecord]:
        return self.conversation("view").turns.order_by("message_offset")


class HandOff(ConversationView):
    @described(
        "hand_off",
        "Pass it to a person",
        request=shapes.HandOffRequest,
        responses=shapes.ConversationSerializer,
    )
    def post(self, request: Request, slug: str, id: str) -> Response:
        found = self.conversation("change")
        reason = checked(shapes.HandOffRequest, json_body(request))["reason"]
        with log.editing(found.pk) as conversation:
            handoff.hand_off(conversation, reason or "")
        return self.about(conversation)


class StaffReply(ConversationView):
    @described(
        "reply",
        "Answer as a person, taking it over if need be",
        parameters=[retries.HEADER],
        request=shapes.StaffReplyRequest,
        responses={
            201: shapes.EventSerializer,
            409: error("It may cross a colleague's reply, or the Idempotency-Key was reused."),
        },
    )
    def post(self, request: Request, slug: str, id: str) -> Response:
        found = self.conversation("change")
        given = checked(shapes.StaffReplyRequest, json_body(request))
        text, client_id = given["message"], retries.derived_id(request, "staff reply")
        options = {"seen": given["seen"], "anyway": given["anyway"]}
        options |= {"name": given["name"]} if given["name"] else {}
        with as_conflict(), log.editing(found.pk) as conversation:
            event = teamwork.reply(conversation, request.user, text, client_id, **options)
        if event.text != handoff.as_sent(conversation.agent, text):
            raise retries.reused()
        return Response(shapes.EventSerializer(event).data, 201)


class HandBack(ConversationView):
    @described(
        "hand_back",
        "Let the agent answer again",
        request=None,
        responses=shapes.ConversationSerializer,
    )
    def post(self, request: Request, slug: str, id: str) -> Response:
        with log.editing(self.conversation("change").pk) as conversation:
            handoff.hand_back(conversation)
        return self.about(conversation)
