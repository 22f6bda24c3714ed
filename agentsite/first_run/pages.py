"""One page for each step."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from agentsite.demos import removing
from agentsite.first_run import steps
from agentsite.first_run.forms import KnownModelForm, NameForm, TeachForm, WebsiteForm
from chat.admin.connecting.forms import CHOOSING, ConnectForm
from guidelines import access
from guidelines.admin import workspace
from guidelines.admin.agent_pages import admin_page, choose_agent
from guidelines.admin.agents import snippets
from guidelines.admin.once import once
from guidelines.connections.language_models import has_model
from guidelines.connections.models import ModelEndpoint
from guidelines.index import outbox
from guidelines.models import Agent, Document, Guideline, Passage

EDITING = "guidelines.change_agent"
SUGGESTED = 3  # messages to try
THIS_COMPUTER = {"localhost", "127.0.0.1", "::1"}


def _page(request: HttpRequest, route: str, agent: Agent | None, **context: Any) -> HttpResponse:
    later = list(steps.TITLES)[list(steps.TITLES).index(route) + 1 :]
    return admin_page(
        request,
        f"admin/first_run/{route}.html",
        title=steps.TITLES[route],
        subtitle=agent and agent.name,
        agent=agent,
        offers_model=True,
        steps=steps.progress(request, agent, route),
        skip=agent and later and steps.address(later[0], agent),
        **context,
    )


def name(request: HttpRequest) -> HttpResponse:
    if not access.holds_everywhere(request.user, "guidelines.add_agent"):
        raise PermissionDenied

    def save() -> HttpResponse:
        form = NameForm(request, Agent())
        if form.save():
            workspace.remember(request, form.agent.pk)  # a form sent twice goes on without a query
            return redirect(steps.address("start_model", form.agent))
        return _page(request, "start", None, form=form)

    return once(request, save, adds=True)


@sensitive_post_parameters("value")
def model(request: HttpRequest) -> HttpResponse:
    agent = choose_agent(request, EDITING)
    onward, context = redirect(steps.address("start_teach", agent)), dict[str, Any]()
    picks_known = "endpoint" in request.POST
    if access.may(request.user, CHOOSING, agent.pk) and ModelEndpoint.objects.exists():
        context["known"] = KnownModelForm(request, agent, is_sent=picks_known)
        if context["known"].save():
            return onward
    if access.holds_everywhere(request.user, "connections.add_modelendpoint") and not picks_known:
        form = ConnectForm(request, ModelEndpoint(), agent)
        if form.connect():
            return onward
        context["adminform"] = form.sections
    return _page(request, "start_model", agent, is_connected=has_model(agent.pk), **context)


def teach(request: HttpRequest) -> HttpResponse:
    agent = choose_agent(request, EDITING)
    form = TeachForm(request, agent)
    if not form.save():
        return _page(request, "start_teach", agent, form=form)
    for notice in form.cleaned_data["uploads"].notices:
        messages.warning(request, notice)
    return redirect(steps.address("start_try", agent))


def try_out(request: HttpRequest) -> HttpResponse:
    agent = choose_agent(request, EDITING)
    rules = Guideline.objects.filter(agent=agent)
    examples = rules.filter(enabled=True).exclude(examples=[]).values_list("examples", flat=True)
    page = _page(
        request,
        "start_try",
        agent,
        rules=rules.count(),
        documents=Document.objects.filter(agent=agent).count(),
        examples=[each[0] for each in examples.order_by("-pk")[:SUGGESTED]],
        is_reading=bool(outbox.waiting(outbox.kind_of(Passage), agent.pk, 1)),
        teach=steps.address("start_teach", agent),
    )
    steps.note_tried(request, agent)
    return page


def website(request: HttpRequest) -> HttpResponse:
    agent = choose_agent(request, EDITING)
    form = WebsiteForm(request, agent)
    if form.save():
        return redirect(steps.address("start_website", agent))
    server = request.build_absolute_uri("/").rstrip("/")
    return _page(
        request,
        "start_website",
        agent,
        form=form,
        snippet=snippets(server, agent.slug)["script"],
        is_local=urlsplit(server).hostname in THIS_COMPUTER,
    )


def remove_demos(request: HttpRequest) -> HttpResponse:
    if not request.user.has_perm(removing.RIGHT):
        raise PermissionDenied
    demos = removing.present(request.user)
    if request.method == "POST":
        slugs = {demo.slug for demo in demos} & set(request.POST.getlist("demos"))
        if ticked := Agent.objects.filter(slug__in=slugs).order_by("pk"):
            admin.site.get_model_admin(Agent).log_deletions(request, ticked)
            removing.remove(ticked)
            messages.success(request, _("Removed for good: %s.") % ", ".join(map(str, ticked)))
        return redirect("admin:index")
    listed = [(demo, removing.was_edited(demo)) for demo in demos]
    return admin_page(
        request, "admin/first_run/demos.html", title=_("Remove the demos"), demos=listed
    )


def urls(protected: Callable[..., Any]) -> list[Any]:
    return [
        path("start/", protected(name), name="start"),
        path("start/model/", protected(model), name="start_model"),
        path("start/teach/", protected(teach), name="start_teach"),
        path("start/try/", protected(try_out), name="start_try"),
        path("start/website/", protected(website), name="start_website"),
        path("demos/remove/", protected(remove_demos), name="remove_demos"),
    ]
