"""“Try it”: runs one saved tool with arguments that staff type into a form made from its schema."""

import json
import secrets
import time
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from chat.admin.explanation import guarding
from chat.admin.tool_pages.arguments import ArgumentsForm, CustomerForm
from chat.concurrency import loop
from chat.engine import values
from chat.engine.safeguards import Inspection, Ruling
from chat.engine.schemas import as_text
from chat.engine.situation import Situation
from chat.engine.trace import Guarding, ToolCall
from chat.runtime.briefing import brief
from chat.runtime.leases import customer_values
from chat.runtime.rulebook import open_rulebook
from chat.tools.invocation import Invocation
from chat.tools.runners import execute
from guidelines.admin import drafting
from guidelines.admin.tools import ToolAdmin
from guidelines.errors import Refused
from guidelines.models import Agent, Safeguard
from guidelines.notices import notice
from guidelines.specs import ToolSpec
from guidelines.text.outline import on_lines
from guidelines.translation import shown
from guidelines.writes import Change, write

SAMPLE_ROWS = 20  # of each list: enough to show its fields

TICKET = "tool_trial"


class StandaloneTools:
    """The `Tools` port outside any conversation."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    async def run(
        self, situation: Situation, tool: ToolSpec, arguments: dict[str, Any]
    ) -> ToolCall:
        key = secrets.token_hex(32)
        return await execute(Invocation(tool, arguments, key, self.agent.pk, situation, self))


async def _run(
    agent: Agent, tool: ToolSpec, arguments: dict[str, Any], customer: values.Customer
) -> tuple[ToolCall, list[Guarding]]:
    # What staff typed stands for the customer's message, so a specialist may take values from it.
    turn = values.Turn(message=" ".join(map(as_text, arguments.values())), customer=customer)
    rulebook, tools = await open_rulebook(agent), StandaloneTools(agent)
    turn, _warnings = await brief(turn, rulebook, stand_ins={})
    situation = Situation(turn, rulebook.basics, time.monotonic() + settings.TURN_SECONDS)
    inspection = Inspection(situation, tools, tool.key, arguments)
    call = _held(await inspection.rule(), situation, tool) or inspection.result_of(
        tool.key, arguments
    )
    return call or await tools.run(situation, tool, arguments), situation.trace.safeguards


def _held(ruling: Ruling, situation: Situation, tool: ToolSpec) -> ToolCall | None:
    """An approval belongs to a conversation, so here a call that needs one is not made."""
    if not (failing := ruling.refusing or ruling.for_staff):
        return None
    names = ", ".join(safeguard.key for safeguard in failing)
    detail = (
        notice("safeguarded", "Stopped by: %(names)s.", names=names)
        if ruling.refusing
        else notice("needs_approval", "Staff would have to approve it: %(names)s.", names=names)
    )
    refusal = " ".join(ruling.reasons(situation))
    return ToolCall(tool=tool.key, status="refused", detail=detail, refusal=refusal)


def _first_rows(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: _first_rows(part) for name, part in data.items()}
    return [*map(_first_rows, data[:SAMPLE_ROWS])] if isinstance(data, list) else data


def _shown(call: ToolCall) -> dict[str, Any]:
    result = json.dumps(call.result, ensure_ascii=False, indent=2) if call.status == "ok" else ""
    return {
        "call": call,
        "result": result,
        "sample": json.dumps(_first_rows(call.result), ensure_ascii=False),
        "outline": result and on_lines(call.result),
        "steps": [_shown(step) for step in call.steps],
    }


def _keep_sample(request: HttpRequest, agent: Agent, tool: ToolSpec) -> None:
    try:
        edited = tool.edited(sample=json.loads(request.POST["sample"]))
        written = write(agent, [Change.save(edited)], actor=request.user)
    except (ValueError, RecursionError):
        raise BadRequest from None
    except Refused as refused:
        messages.error(request, shown(refused))
    else:
        drafting.announce(request, written)
        if not written.draft:
            messages.success(request, _("Its fields can now be picked in replies and checks."))


def try_tool(admin: ToolAdmin, request: HttpRequest, pk: int) -> HttpResponse:
    row = get_object_or_404(admin.get_queryset(request), pk=pk)
    if not admin.has_change_permission(request, row):
        raise PermissionDenied
    tool, outcome, judged = row.spec(), None, list[Guarding]()
    if "sample" in request.POST:
        _keep_sample(request, row.agent, tool)
        return redirect(request.path)
    sent = request.POST if request.method == "POST" else None
    form, who = ArgumentsForm(tool, sent), CustomerForm(request.user, row.agent, sent)
    if form.is_valid() and who.is_valid():
        ticket = request.session.pop(TICKET, "") if tool.changes_data else ""
        request.session.save()  # spent before the call, which may take a while
        if tool.changes_data and not request.POST.get("for_real"):
            form.add_error(None, _("Tick the box to confirm that real data may change."))
        elif tool.changes_data and (not ticket or request.POST.get("ticket") != ticket):
            form.add_error(None, _("This page was already sent, so the tool was not run again."))
        else:
            customer = customer_values(who.cleaned_data["customer"])
            call, judged = loop.run(_run(row.agent, tool, form.arguments, customer))
            outcome = _shown(call)
    if tool.changes_data:
        request.session[TICKET] = secrets.token_urlsafe()
    is_guarded = Safeguard.objects.filter(agent=row.agent, tool=tool.key, enabled=True).exists()
    context = admin.admin_site.each_context(request) | {
        "title": _("Try “%s”") % tool.key,
        "opts": admin.opts,
        "original": row,
        "form": form,
        "ticket": request.session.get(TICKET),
        "outcome": outcome,
        "safeguards": [guarding(entry) for entry in judged],
        "who": who if is_guarded or tool.kind == "subagent" else None,
    }
    return TemplateResponse(request, "admin/tools/try.html", context)
