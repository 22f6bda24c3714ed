"""Admin pages that show a user only the agents they have rights on, one at a time."""

from functools import partial
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import capfirst
from unfold.admin import ModelAdmin

from guidelines import access
from guidelines.admin import workspace
from guidelines.admin.once import once
from guidelines.models import Agent


class ScopedAdmin(ModelAdmin):
    empty_text: Any = ""  # what to do next, when the list is empty
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def agents(self, request: HttpRequest, action: str) -> QuerySet[Agent]:
        return access.agents_for(request.user, access.permission(action, self.model))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if self.model is not Agent:
            self._narrow_to_one_agent(request)
        title = {"title": capfirst(self.opts.verbose_name_plural)}
        return super().changelist_view(request, title | (extra_context or {}))

    def _narrow_to_one_agent(self, request: HttpRequest) -> None:
        """Through the query, so that paging and sorting stay with it whatever another tab does."""
        asked = workspace.asked_for(request)
        if request.method == "POST" and not asked:
            return  # a program's action, on the rows that it names
        agent = workspace.among(request, self.agents(request, "view"))
        if request.method == "POST" and asked != str(agent and agent.pk):
            raise PermissionDenied
        if agent:
            workspace.enter(request, agent.pk)
            query = request.GET.copy()
            query.pop("agent", None)
            query[workspace.LIST_PARAMETER] = str(agent.pk)
            request.GET = query  # type: ignore[assignment]

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if row := super().get_object(request, object_id, from_field):
            workspace.enter(request, row.pk if self.model is Agent else row.agent_id)
        return row

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        agent = workspace.current(request)
        return {"agent": agent and agent.pk, **super().get_changeform_initial_data(request)}

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        save = partial(super().changeform_view, request, *args, **kwargs)
        return once(request, save, adds=request.path.endswith("/add/"))

    def title_of(self, row: Any) -> str:
        return str(row)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if row := context["original"]:
            context |= {"title": self.title_of(row), "subtitle": capfirst(self.opts.verbose_name)}
        return super().render_change_form(request, context, *args, **kwargs)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        field = "pk" if self.model is Agent else "agent"
        perm = access.permission("view", self.model)
        return access.visible(request.user, perm, super().get_queryset(request), field)

    def allows(self, request: HttpRequest, action: str, obj: Any = None) -> bool:
        perm = access.permission(action, self.model)
        if obj is None:
            return request.user.has_perm(perm)
        return access.may(request.user, perm, obj.pk if self.model is Agent else obj.agent_id)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.allows(request, "view", obj)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.allows(request, "change", obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.allows(request, "delete", obj)


class ReadOnlyAdmin(ScopedAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
