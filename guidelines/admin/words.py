from collections.abc import Sequence
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from guidelines.admin import drafting
from guidelines.admin.forms import KeyedForm, WritingForm
from guidelines.admin.items import IndexedItemAdmin
from guidelines.admin.preview import TemplateBox, single_braces
from guidelines.admin.reply_text import reply_text
from guidelines.models import CannedResponse, Term
from guidelines.specs import Spec, TermSpec
from guidelines.writes import Change, uses


class TermForm(WritingForm):
    requoted: Sequence[Spec] = ()

    def changes_for(self, spec: TermSpec) -> list[Change]:
        if not self.adding and spec.name != self.instance.name:
            contents = self.contents(self.agent)
            self.requoted = uses.with_term_renamed(contents, self.instance.spec(), spec)
        return [*super().changes_for(spec), *map(Change.save, self.requoted)]


@admin.register(Term)
class TermAdmin(IndexedItemAdmin):
    empty_text = _(
        "Add the words of your business, such as the names of plans, so that the agent knows what"
        " they mean."
    )
    form = TermForm
    fields = ["agent", "name", "description", "synonyms"]
    list_display = ["name", "meaning", "also_called", "index_state"]
    search_fields = ["name", "description", "synonyms"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if keys := ", ".join(reply.ref.key for reply in form.requoted):
            self.message_user(request, _("Replies that quote it now use the new name: %s.") % keys)

    @admin.display(description=_("meaning"))
    def meaning(self, term: Term) -> str:
        return Truncator(term.description).chars(120)

    @admin.display(description=_("synonyms"))
    def also_called(self, term: Term) -> str:
        return ", ".join(term.synonyms)


class CannedResponseForm(KeyedForm):
    key_source = "template"

    class Meta:
        widgets = {"template": TemplateBox}


@admin.register(CannedResponse)
class CannedResponseAdmin(IndexedItemAdmin):
    empty_text = _(
        "Add wording that several guidelines share. A reply that you type on a guideline is "
        "listed here too."
    )
    form = CannedResponseForm
    fields = ["agent", "template", "key"]
    list_display = ["key", "text", "index_state"]
    search_fields = ["key", "template"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if warning := single_braces(drafting.contents(request, form.agent)).warning(obj.template):
            self.message_user(request, warning, messages.WARNING)

    @admin.display(description=_("text"))
    def text(self, response: CannedResponse) -> str:
        return reply_text(response.template)
