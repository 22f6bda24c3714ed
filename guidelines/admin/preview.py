"""The live preview of a canned response, and the list of fields that it may use."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from zoneinfo import ZoneInfo

from babel.numbers import is_currency
from django import forms
from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.urls import reverse_lazy
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from guidelines.admin import drafting
from guidelines.admin.lookup import requested_agent
from guidelines.admin.sample_fields import Picker, expression
from guidelines.admin.single_braces import SingleBraces
from guidelines.checks.sentences import label
from guidelines.contents import Contents
from guidelines.models import Agent
from guidelines.specs.base import MAX_TEXT
from guidelines.text import templating
from guidelines.text.formats import Locale
from guidelines.translation import shown

FieldPath = tuple[str, ...]
MOST_OF_A_KIND = 30
USUAL_CURRENCIES = {"zh": "CNY", "id": "IDR"}
STANDARD_FIELDS = {
    ("std", "customer", "name"): gettext_lazy("the customer's name"),
    ("std", "agent", "name"): gettext_lazy("the agent's name"),
    ("std", "hours", "open"): gettext_lazy("whether it is within opening hours"),
    ("std", "hours", "next_open"): gettext_lazy("out of hours, when your team is back"),
    ("std", "missing_params"): gettext_lazy("what a tool still needs from the customer"),
    ("std", "confirmation"): gettext_lazy("the change that the customer must confirm"),
    ("std", "failed_tools"): gettext_lazy("the tools that failed"),
    ("std", "options"): gettext_lazy("the things that the customer may mean"),
}
# Other apps add fields that only they know of, such as those that tools have returned.
field_sources: list[Callable[[Agent], Iterable[tuple[FieldPath, str]]]] = []


class TemplateBox(forms.Textarea):
    class Media:
        css = {"all": ["guidelines/template-box.css"]}
        js = ["guidelines/template-box.js"]

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(
            {
                "rows": 3,
                "class": "vLargeTextField",
                "data-preview": reverse_lazy("admin:template_preview"),
                "data-preview-label": gettext_lazy("Preview"),
                "data-fields-label": gettext_lazy("Insert a field"),
                "data-others-label": gettext_lazy("Other fields"),
                "data-currency-label": gettext_lazy("Currency"),
            }
        )


class Sample(str):
    """Stands for any value, so that a template can be previewed with no conversation."""

    __slots__ = ()

    def __getitem__(self, name: Any) -> Any:
        return Sample(f"‹{name}›")

    def __iter__(self) -> Iterator[Any]:
        yield self

    def _holds(self, other: Any) -> bool:
        return True

    __lt__ = __le__ = __gt__ = __ge__ = _holds


def written(path: FieldPath) -> str:
    return f"{{{{ {expression(path)} }}}}"


def _offer(path: FieldPath, meaning: Any = "") -> dict[str, Any]:
    if path in STANDARD_FIELDS:
        name = str(STANDARD_FIELDS[path])
    elif path[:2] == ("std", "glossary"):
        name = _("the meaning of “%s”") % path[2]
    else:
        name = shown(label(path[1:] if path[0] == "std" else path))
    return {"code": written(path), "label": capfirst(name), "meaning": meaning}


def available_fields(contents: Contents, currency: str) -> Iterator[dict[str, Any]]:
    """Tools' fields come first, under each tool's name."""
    seen = {path: meaning for source in field_sources for path, meaning in source(contents.agent)}
    tools = sorted(contents.all("tools"), key=lambda tool: tool.sample is None)
    for tool in [tool for tool in tools if tool.kind != "handoff"][:MOST_OF_A_KIND]:
        if tool.sample is not None:
            own = list(Picker(tool, _locale(contents), currency).fields())
        else:
            hint = _("Try this tool and keep a sample result, to pick its fields here.")
            returned = [_offer(path) for path in seen if path[:2] == ("tools", tool.key)]
            own = returned or [_offer(("tools", tool.key), hint)]
        yield from (field | {"tool": tool.key, "changes_data": tool.changes_data} for field in own)
    others = dict.fromkeys(STANDARD_FIELDS, "")
    for key in contents.rows("glossary").values_list("key", flat=True)[:MOST_OF_A_KIND]:
        others["std", "glossary", key] = ""
    variables = contents.rows("variables").values_list("key", "description")
    for key, description in variables[:MOST_OF_A_KIND]:
        others["std", "variables", key] = description
    for path, meaning in (others | seen).items():
        if path[0] != "tools":
            yield _offer(path, meaning)


def single_braces(contents: Contents) -> SingleBraces:
    return SingleBraces(lambda: available_fields(contents, "USD"))


def _locale(contents: Contents) -> Locale:
    agent = contents.settings()
    return Locale(agent.language or "en", ZoneInfo(agent.timezone or settings.TIME_ZONE))


def _with_stand_ins(sample: Any) -> Any:
    """A field that is empty in the sample may be filled in another result."""
    return templating.with_gaps(sample, Sample("…"))


def preview(contents: Contents, template: str) -> dict[str, str]:
    if problem := templating.fault(template):
        return {"error": shown(problem)}
    if warning := single_braces(contents).warning(template):
        return {"error": warning}
    used = [path[1] for path in templating.fields_used(template) if path[0] == "tools" and path[1:]]
    tools = contents.many("tools", used)
    if unknown := sorted(set(used) - tools.keys()):
        return {"error": _("This agent has no tool “%s”.") % unknown[0]}
    named = [p[2] for p in templating.fields_used(template) if p[1:2] == ("variables",) and p[2:]]
    variables = contents.many("variables", named)
    if unknown := sorted(set(named) - variables.keys()):
        return {"error": _("This agent has no variable “%s”.") % unknown[0]}
    terms = [
        path[2]
        for path in templating.fields_used(template)
        if path[1:2] == ("glossary",) and path[2:]
    ]
    std = {path[1]: Sample(f"‹{path[1]}›") for path in STANDARD_FIELDS} | {
        "agent": {"name": contents.agent.name},
        "variables": {
            key: Sample(f"‹{key}›") if variable.value is None else variable.value
            for key, variable in variables.items()
        },
        "glossary": {name: t.description for name, t in contents.many("glossary", terms).items()},
    }
    results = {
        key: Sample(f"‹{key}›") if tool.sample is None else _with_stand_ins(tool.sample)
        for key, tool in tools.items()
    }
    try:
        fields = {"std": std, "tools": results or Sample("…"), "journey": Sample("…")}
        return {"text": templating.render(template, fields, _locale(contents))}
    except templating.Unusable as why:
        return {"note": _("No preview without a real conversation: %s") % shown(why)}


@require_POST
def template_preview(request: HttpRequest) -> JsonResponse:
    agent = requested_agent(request, "guidelines.view_cannedresponse")
    contents = drafting.contents(request, agent)
    template = request.POST.get("template", "")[:MAX_TEXT]
    if not is_currency(currency := request.POST.get("currency", "")):
        currency = USUAL_CURRENCIES.get(_locale(contents).language, "USD")
    # The list does not depend on what is typed, so a page asks for it just once.
    fields = [] if "typing" in request.POST else list(available_fields(contents, currency))
    answer = {"fields": fields, "currency": currency}
    return JsonResponse(answer | (preview(contents, template) if template.strip() else {}))
