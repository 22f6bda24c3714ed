from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext, pgettext_lazy

from guidelines.admin import drafting
from guidelines.admin.check_builder import as_sentence, for_viewers
from guidelines.admin.fields import text_box
from guidelines.admin.forms import KeyedForm
from guidelines.admin.items import IndexedItemAdmin, badge
from guidelines.admin.preview import TemplateBox
from guidelines.admin.reply_text import reply_text
from guidelines.admin.rule_health import NO_REPLY, Use, flag_missing_replies, note_replies
from guidelines.connections import language_models
from guidelines.contents import Contents
from guidelines.models import Agent, Guideline
from guidelines.specs import GuidelineSpec
from guidelines.writes import Change
from guidelines.writes.replies import own_reply_key, with_reply

MOST_DOMAINS = 50

# Sent with `request`, `agent` and `key` once a form's save has committed.
guideline_saved = Signal()


class GuidelineForm(KeyedForm):
    key_source = "condition"
    reply = forms.CharField(
        label=_("Reply (canned response)"),
        required=False,
        widget=TemplateBox,
        help_text=_("The exact words that customers get."),
    )

    class Meta:
        widgets = {"condition": text_box(2), "action": text_box(2)}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        own, keys = own_reply_key(self.instance.key), self.instance.canned_responses
        if not self.adding and own in keys:
            reply = self.contents(self.instance.agent).get("canned_responses", own)
            self.initial["reply"] = reply.template if reply else ""
            self.initial["canned_responses"] = [key for key in keys if key != own]

    def changes_for(self, spec: GuidelineSpec) -> list[Change]:
        own, keys = own_reply_key(spec.key), spec.canned_responses
        if own in self.instance.canned_responses and own not in keys:
            spec = spec.edited(canned_responses=[own, *keys])
        if not self.adding and "reply" not in self.changed_data:
            return super().changes_for(spec)
        items = dict(with_reply(spec, self.cleaned_data["reply"]))
        changes = super().changes_for(items.pop(spec.ref))
        return changes + [Change(ref, item) for ref, item in items.items()]


class DomainFilter(admin.SimpleListFilter):
    title = _("domain")
    parameter_name = "domain"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        rules = model_admin.get_queryset(request).exclude(domain="")
        if (agent := request.GET.get("agent__id__exact", "")).isdecimal():
            rules = rules.filter(agent=agent)
        domains = rules.order_by("domain").values_list("domain", flat=True).distinct()
        chosen = filter(None, [self.value()])
        return [(name, name) for name in dict.fromkeys([*domains[:MOST_DOMAINS], *chosen])]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(domain=self.value()) if self.value() else queryset


@admin.display(description=_("Reply (canned response)"))
def own_reply(rule: Any) -> str:
    return rule.own_reply or "—"


def _warning(rule: Any) -> Any:
    if rule.lacks_reply:
        return NO_REPLY
    return " ".join(rule.broken) or rule.tool_warning or rule.brace_warning


@admin.register(Guideline)
class GuidelineAdmin(IndexedItemAdmin):
    empty_text = _(
        "A guideline says when it applies and what the agent answers. Write one for the question "
        "that you get most, or import a spreadsheet."
    )
    # Set by the app that keeps conversations. It takes the user, the agent and rules' keys.
    find_use: Callable[[Any, Agent, list[str]], dict[str, Use]]
    form = GuidelineForm
    change_form_template = "admin/workbench/authoring/guideline_form.html"
    change_list_template = "admin/guidelines/guideline_list.html"
    list_display = ["when", "then", "used", "health"]
    list_filter = ["enabled", DomainFilter, "always_check"]
    search_fields = ["key", "condition", "action", "examples"]
    actions = ["enable", "disable"]
    fieldsets = [
        (
            None,
            {"fields": ["agent", "condition", "action", "reply", "examples", "only_if", "enabled"]},
        ),
        (_("Tools and shared replies"), {"fields": ["tools", "canned_responses"]}),
        (
            _("Fine-tuning"),
            {
                "fields": [
                    *("counter_examples", "label", "priority", "always_check", "repeat", "domain"),
                    *("after_tools", "journey", "key"),
                ]
            },
        ),
    ]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        fieldsets = super().get_fieldsets(request, obj)
        if obj and not self.has_change_permission(request, obj):
            return for_viewers(
                fieldsets, only_if=as_sentence(Guideline, "only_if"), reply=own_reply
            )
        return fieldsets

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        page = super().get_changelist_instance(request)
        if request.method == "GET" and (rules := list(page.result_list)):
            agent = rules[0].agent
            flag_missing_replies(rules, agent)
            note_replies(rules, Contents(agent))
            found = self.find_use(request.user, agent, [rule.key for rule in rules])
            for rule in rules:
                rule.use = found.get(rule.key)
        return page

    def title_of(self, row: Any) -> str:
        return Truncator(row.heading).chars(80)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if rule := kwargs.get("obj"):
            flag_missing_replies([rule], rule.agent)
            note_replies([rule], drafting.contents(request, rule.agent))
            context["warning"] = _warning(rule)
            rule.own_reply = context["adminform"].form.initial.get("reply", "")
        context["may_suggest"] = language_models.has_model(rule.agent_id if rule else None)
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        flag_missing_replies([obj], form.agent)
        note_replies([obj], drafting.contents(request, form.agent))
        if (warning := _warning(obj)) and "_continue" not in request.POST:
            self.message_user(request, warning, messages.WARNING)
        saved = {"request": request, "agent": form.agent, "key": obj.key}
        transaction.on_commit(lambda: guideline_saved.send(Guideline, **saved), robust=True)

    @admin.display(description=pgettext_lazy("heads a condition", "When"), ordering="condition")
    def when(self, rule: Guideline) -> str:
        priority = _("priority %s") % rule.priority if rule.priority else ""
        details = " · ".join(filter(None, [rule.key, rule.domain, priority]))
        return format_html("{}<br><small>{}</small>", Truncator(rule.heading).chars(120), details)

    @admin.display(description=_("reply"))
    def then(self, rule: Any) -> str:
        action = Truncator(rule.action).chars(120)
        if not (replies := getattr(rule, "replies", None)):
            return format_html('<span class="quiet">{}</span>', action)
        more = _("and %s more") % (len(replies) - 1) if replies[1:] else ""
        return format_html("{} <small>{}</small>", reply_text(replies[0]), more)

    @admin.display(description=_("used in 30 days"))
    def used(self, rule: Any) -> str:
        if not (use := getattr(rule, "use", None)):
            return "–"
        if not use.conversations:
            return format_html('<span class="quiet">{}</span>', _("Not used"))
        text = ngettext("%(count)s conversation", "%(count)s conversations", use.conversations)
        return format_html('<a href="{}">{}</a>', use.address, text % {"count": use.conversations})

    @admin.display(description=_("health"))
    def health(self, rule: Any) -> str:
        """The worst that is true of it."""
        if not rule.enabled:
            return badge(_("Switched off"), "plain")
        if broken := getattr(rule, "broken", None):
            return badge(_("Cannot answer"), "bad", " ".join(broken))
        if getattr(rule, "lacks_reply", False):
            return badge(_("No reply to give"), "warn", NO_REPLY)
        if warning := getattr(rule, "tool_warning", ""):
            return badge(_("Lacks its tool"), "warn", warning)
        if warning := getattr(rule, "brace_warning", ""):
            return badge(_("Field not filled in"), "warn", warning)
        if rule.index_error is None and (use := getattr(rule, "use", None)) and use.let_down:
            text = badge(_("Did not help in %s") % use.let_down, "warn")
            return format_html('<a href="{}">{}</a>', use.let_down_address, text)
        return self.index_state(rule)

    @admin.action(description=_("Enable selected guidelines"), permissions=["change"])
    def enable(self, request: HttpRequest, rules: QuerySet) -> None:
        self.edit_selected(request, rules, enabled=True)

    @admin.action(description=_("Disable selected guidelines"), permissions=["change"])
    def disable(self, request: HttpRequest, rules: QuerySet) -> None:
        self.edit_selected(request, rules, enabled=False)
