import json
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from guidelines.models.base import IndexedItem, Item
from guidelines.models.tools import Tool
from guidelines.specs import GuidelineSpec, RelationSpec
from guidelines.text.cues import ALWAYS
from guidelines.text.phrases import plain


class ReadableJSON(json.JSONEncoder):
    """Stores Chinese as Chinese, so that SQLite can search it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.ensure_ascii = False


def list_field(label: Any, help_text: Any = "") -> models.JSONField:
    return models.JSONField(
        label, default=list, blank=True, help_text=help_text, encoder=ReadableJSON
    )


class CheckColumn(models.JSONField):
    """Holds a check, which forms show as the builder."""


def check_field(label: Any, help_text: Any = "") -> CheckColumn:
    return CheckColumn(label, default=dict, blank=True, help_text=help_text, encoder=ReadableJSON)


def only_if_field() -> CheckColumn:
    return check_field(
        _("only if"), _("Facts that code checks, such as the customer's tier or today's date.")
    )


class Guideline(IndexedItem):
    spec_class = GuidelineSpec
    is_ranked = True

    condition = models.TextField(
        _("when (condition)"),
        help_text=_("The situation, such as “The customer asks where an order is”."),
    )
    action = models.TextField(
        _("then (action)"),
        blank=True,
        help_text=_(
            "What the agent should do. Customers never see this text. "
            "Leave it empty for a guideline that only notices a situation."
        ),
    )
    examples = list_field(
        _("example messages"),
        _("What customers might write, one a line. Five to ten make matching much better."),
    )
    counter_examples = list_field(
        _("messages it should not answer"), _("Look-alikes that mean something else, one a line.")
    )
    label = models.CharField(
        _("button label"),
        max_length=200,
        blank=True,
        default="",
        help_text=_("Shown when customers are asked what they mean. If empty, an example is."),
    )
    canned_responses = list_field(
        _("shared canned responses"), _("The first one whose fields are all known is used.")
    )
    tools = list_field(_("tools"), _("The agent can use these only while this guideline applies."))
    after_tools = list_field(
        _("judge only after these tools"),
        _("For a condition about a tool's result, such as “The order has already shipped”."),
    )
    journey = models.CharField(
        _("only inside this journey"), max_length=200, blank=True, db_index=True
    )
    domain = models.CharField(
        _("domain"),
        max_length=200,
        blank=True,
        help_text=_("A topic for grouping and filtering, such as “orders”."),
    )
    priority = models.IntegerField(
        _("priority"),
        default=0,
        help_text=_("Higher comes first when several apply. To silence one, add a relation."),
    )
    always_check = models.BooleanField(
        _("check on every message"),
        default=False,
        help_text=_("For rules that must never be missed, such as “Never promise a date”."),
    )
    repeat = models.CharField(
        _("repeat"),
        max_length=10,
        default="when_new",
        choices=[
            ("when_new", _("When the situation arises anew")),
            ("once", _("Once in a conversation")),
            ("always", _("Whenever the condition holds")),
        ],
    )
    enabled = models.BooleanField(_("enabled"), default=True)
    only_if = only_if_field()

    class Meta(IndexedItem.Meta):
        verbose_name = _("guideline")
        verbose_name_plural = _("guidelines")
        indexes = [
            models.Index(fields=["agent", "updated_at"]),
            models.Index(fields=["agent", "domain"]),
            # With the agent alone, SQLite finds it no better than the foreign key's index.
            models.Index(
                fields=["agent", "journey"],
                condition=models.Q(always_check=True),
                name="always_checked",
            ),
        ]

    @property
    def heading(self) -> str:
        """Its condition, unless that is an “Always” which only stands for a search."""
        if self.tools and plain(self.condition) in ALWAYS:
            own = Tool.objects.filter(agent=self.agent_id, key__in=self.tools)
            if set(own.values_list("kind", flat=True)) == {"knowledge"}:
                return str(_("A question that the documents may answer"))
        return self.condition


class Relation(Item):
    spec_class = RelationSpec

    source = models.CharField(_("first guideline"), max_length=210)
    kind = models.CharField(
        _("relation"),
        max_length=20,
        default="overrides",
        choices=[
            ("overrides", _("overrides: silences the second when both apply")),
            ("requires", _("requires: holds only if the second does too")),
            ("entails", _("entails: brings the second in as well")),
            ("disambiguates", _("disambiguates: asks whether the second is what is meant")),
        ],
    )
    target = models.CharField(_("second guideline"), max_length=210)

    class Meta(Item.Meta):
        verbose_name = _("relation")
        verbose_name_plural = _("relations")

    def __str__(self) -> str:
        return f"{self.source} {self.kind} {self.target}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.key = self.spec().key
        super().save(*args, **kwargs)
