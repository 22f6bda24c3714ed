"""One short form for each step. Each saves through `guidelines.writes`."""

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import admin
from django.db import transaction
from django.http import HttpRequest
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from agentsite.first_run import teaching
from chat.admin.connecting.forms import use
from guidelines.admin import drafting
from guidelines.admin.document_form import FilesInput
from guidelines.admin.fields import LinesField
from guidelines.connections.models import ModelEndpoint
from guidelines.errors import Refused
from guidelines.files import FileError
from guidelines.models import Agent
from guidelines.specs import AgentSpec
from guidelines.translation import shown
from guidelines.writes import NEW, Change, Written, write
from guidelines.writes.keys import first_free

LONGEST_STEM = 40  # of a short name, which leaves room for a number


def free_slug(name: str) -> str:
    """A name with no Latin letter or digit, such as a Chinese one, gives "agent"."""
    stem = slugify(name)[:LONGEST_STEM].strip("-_") or "agent"
    taken = set(Agent.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return first_free(stem, taken)


def usual_settings(request: HttpRequest) -> dict[str, Any]:
    """What the admin's own form offers for a new agent, which is more careful than a bundle."""
    blank = admin.site.get_model_admin(Agent).get_form(request)()
    offered = {box.name: box.initial for box in blank if box.name in AgentSpec.model_fields}
    return {name: value for name, value in offered.items() if value is not None}


class StepForm(forms.Form):
    def __init__(self, request: HttpRequest, agent: Agent, *, is_sent: bool = True) -> None:
        """`is_sent` is false if a POST is meant for another form on the page."""
        is_bound = is_sent and request.method == "POST"
        super().__init__(*((request.POST, request.FILES) if is_bound else ()))
        self.request, self.agent = request, agent
        self.draft = drafting.working_draft(request, agent) if agent.pk else None

    def store(self) -> Written:
        raise NotImplementedError

    def save(self) -> bool:
        """False if the form now shows why not."""
        if not self.is_valid():
            return False
        try:
            with transaction.atomic():
                drafting.announce(self.request, self.store())
        except Refused as refused:
            for problem in refused.problems:
                name = str(problem.path[0]) if problem.path else ""
                self.add_error(name if name in self.fields else None, shown(problem.message))
        except FileError as error:
            self.add_error("uploads", forms.ValidationError(teaching.places_and_causes(error)))
        return not self.errors

    def write(self, changes: list[Change]) -> Written:
        return write(self.agent, changes, actor=self.request.user, draft=self.draft)


class NameForm(StepForm):
    name = forms.CharField(
        label=_("Name"),
        max_length=200,
        help_text=_("Customers see this name."),
        widget=forms.TextInput({"autofocus": True}),
    )
    description = forms.CharField(
        label=_("Role and tone"),
        required=False,
        help_text=_("Whom the agent helps, and how it should sound. You can leave this for later."),
        widget=forms.Textarea({"rows": 2}),
    )

    def store(self) -> Written:
        given = self.cleaned_data | {"slug": free_slug(self.cleaned_data["name"])}
        return self.write([Change.save(AgentSpec.parse(usual_settings(self.request) | given), NEW)])


class KnownModelForm(StepForm):
    endpoint = forms.ModelChoiceField(
        ModelEndpoint.objects.all(),
        to_field_name="name",
        empty_label=None,
        label=_("A model that is connected already"),
    )

    def store(self) -> Written:
        return use(self.request, self.agent, self.cleaned_data["endpoint"])


class TeachForm(StepForm):
    uploads = forms.Field(
        label=_("A sheet or documents"),
        required=False,
        widget=FilesInput({"accept": ",".join(teaching.SUFFIXES)}),
        help_text=_(
            "Policies and FAQs as PDF, Word, HTML, Markdown or text. Or an Excel or CSV sheet "
            "with the columns question and answer, or condition, action, examples and reply."
        ),
    )
    condition = forms.CharField(
        label=pgettext_lazy("heads a condition", "When"),
        required=False,
        help_text=_("Such as: The customer asks about opening hours"),
    )
    examples = LinesField(
        label=_("Example messages"),
        required=False,
        help_text=_("A few ways in which customers might put it, one a line."),
    )
    reply = forms.CharField(label=_("Reply"), required=False, widget=forms.Textarea({"rows": 2}))

    def clean_uploads(self) -> teaching.Brought:
        contents = drafting.contents(self.request, self.agent)
        return teaching.read_files(self.request.FILES.getlist("uploads"), contents, self.draft)

    def clean(self) -> None:
        typed = self.cleaned_data
        if self.errors:
            return
        if typed["condition"] or typed["examples"] or typed["reply"]:
            for name in [name for name in ("condition", "reply") if not typed[name]]:
                self.add_error(name, _("This field is required."))
        elif not self.request.FILES:
            raise forms.ValidationError(_("Choose a file or write a rule, or skip this step."))

    def store(self) -> Written:
        typed, brought = self.cleaned_data, self.cleaned_data["uploads"]
        if brought.sheet:
            self.draft = brought.sheet.save(actor=self.request.user).draft or self.draft
        contents = drafting.contents(self.request, self.agent)
        changes = teaching.searchable(contents, brought.documents)
        if typed["condition"]:
            rule = typed["condition"], typed["examples"], typed["reply"]
            changes += teaching.first_rule(contents, *rule)
        return Written(self.write(changes).edits, self.draft)


class WebsiteForm(StepForm):
    allowed_origins = forms.CharField(
        label=_("Your website"),
        max_length=2000,
        help_text=_(
            "Paste the address of any of its pages, such as https://www.shop.example. Only the "
            "websites that you add may show the chat."
        ),
        widget=forms.TextInput({"inputmode": "url"}),
    )

    def clean_allowed_origins(self) -> list[str]:
        """People paste any page's address. A browser names only its scheme, host and port."""
        typed = self.cleaned_data["allowed_origins"]
        try:
            url = urlsplit(typed if "://" in typed else f"https://{typed}")
            host, port = (url.hostname or "").encode("idna").decode(), url.port
        except ValueError:
            raise forms.ValidationError(_("This is not a website's address.")) from None
        host = f"[{host}]" if ":" in host else host
        is_usual = port in (None, {"http": 80, "https": 443}.get(url.scheme))
        return [f"{url.scheme}://{host}" + ("" if is_usual else f":{port}")]

    def store(self) -> Written:
        settings = drafting.contents(self.request, self.agent).settings()
        origins = [*settings.allowed_origins, *self.cleaned_data["allowed_origins"]]
        edited = settings.edited(allowed_origins=list(dict.fromkeys(origins)))
        return self.write([Change.save(edited)])
