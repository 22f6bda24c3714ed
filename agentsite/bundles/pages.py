"""Import and export in the admin."""

import mimetypes
from collections import Counter
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from agentsite.bundles.exporting import FORMATS, export
from agentsite.bundles.importing import Import, read_import
from guidelines import access, sections
from guidelines.admin import drafting
from guidelines.admin.agent_pages import admin_page, choose_agent
from guidelines.admin.drafts import happened
from guidelines.files import MAX_BYTES, FileError
from guidelines.files.errors import problem
from guidelines.history.differences import differences, model_for
from guidelines.models import Agent
from guidelines.pace import giving_way, paced
from guidelines.specs.base import digest
from guidelines.writes import Written

VIEW, CHANGE = "guidelines.view_guideline", "guidelines.change_guideline"
MOST_SHOWN = 50


def files(request: HttpRequest) -> HttpResponse:
    """The browser sends the file twice, to preview it and to save it, so none is kept here."""
    may_create = access.holds_everywhere(request.user, "guidelines.add_agent")
    first = may_create and not Agent.objects.exists()
    agent = None if first else choose_agent(request, VIEW)
    context: dict[str, Any] = {
        "title": _("Import and export"),
        "agent": agent,
        "may_create": may_create,
        "may_import": first or bool(agent and access.may(request.user, CHANGE, agent.pk)),
    }
    if request.method == "POST":
        new_slug = request.POST.get("new_slug", "").strip()
        if not (may_create if new_slug else context["may_import"]):
            raise PermissionDenied
        context["new_slug"] = new_slug
        try:
            pending = _read(request, agent, new_slug)
            planned = pending.save(actor=request.user, dry_run=True)
            with giving_way():
                seen = str(digest(pending.slug, [digest(_dumped(e)) for e in paced(planned.edits)]))
            if request.POST.get("seen") == seen:
                return _save(request, pending)
            context["notices"] = pending.parsed.notices[:MOST_SHOWN]
            context |= _preview(planned) | {"seen": seen, "outdated": "seen" in request.POST}
        except FileError as error:
            context["problems"] = error.problems[:MOST_SHOWN]
            context["more"] = len(error.problems[MOST_SHOWN:])
    return admin_page(request, "admin/bundles/files.html", **context)


def _read(request: HttpRequest, agent: Agent | None, new_slug: str) -> Import:
    if not (file := request.FILES.get("file")):
        raise problem("", _("Choose a file."))
    name, data = file.name or "", file.read(MAX_BYTES + 1)
    if agent and not new_slug:
        return read_import(name, data, agent.slug, drafting.working_draft(request, agent))
    if not (new_slug and new_slug.isprintable()):
        raise problem("", _("Type a short name for the new agent."))
    if Agent.objects.filter(slug=new_slug).exists():
        raise problem("", _("Another agent has this short name."))
    return read_import(name, data, new_slug)


def _dumped(edit: Any) -> list[Any]:
    return [spec and spec.dump() for spec in (edit.before, edit.after)]


def _preview(planned: Written) -> dict[str, Any]:
    def kind(edit: Any) -> Any:
        return model_for(edit.ref.section)._meta.verbose_name

    # What is overwritten or deleted matters most, so it comes before what is only added.
    shown = sorted(planned.edits, key=lambda edit: edit.before is None)[:MOST_SHOWN]
    counts = Counter((edit.ref.section, edit.verb) for edit in planned.edits)
    samples = {(edit.ref.section, edit.verb): edit for edit in planned.edits}
    return {
        "draft": planned.draft,
        "counts": [(kind(edit), happened(edit), counts[name]) for name, edit in samples.items()],
        "edits": [
            (
                kind(edit),
                edit.ref.key,
                happened(edit),
                differences(edit.ref.section, *_dumped(edit)),
            )
            for edit in shown
        ],
        "more": len(planned.edits) - len(shown),
    }


def _save(request: HttpRequest, pending: Import) -> HttpResponse:
    written = pending.save(actor=request.user)
    messages.success(request, _("Imported. Items added or changed: %s.") % len(written.edits))
    drafting.announce(request, written)
    if written.draft:
        return redirect("admin:guidelines_draft_change", written.draft.pk)
    where = {"agent__id__exact": pending.parsed.agent.pk}
    return redirect(reverse("admin:guidelines_guideline_changelist", query=where))


def download(request: HttpRequest) -> HttpResponse:
    agent = choose_agent(request, VIEW)
    if (format := request.GET.get("format", "yaml")) not in FORMATS:
        raise Http404
    hidden = [
        section.name
        for section in sections.all_sections()
        if not access.may(request.user, access.permission("view", section.model), agent.pk)
    ]
    name = f"{agent.slug}.{format}"
    return HttpResponse(
        export(agent, format, leave_out=hidden),
        mimetypes.guess_type(name)[0] or "application/octet-stream",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
