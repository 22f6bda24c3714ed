from collections.abc import Iterable
from typing import Any, ClassVar, Self

from django.db import models, transaction
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from guidelines.models.agent import Agent
from guidelines.specs import Spec, Wording

# Sent with `rows`, a list of (agent id, primary key), however the rows were written or deleted.
rows_changed = Signal()


class SignallingQuerySet(models.QuerySet):
    """Django's bulk operations send no save signal; these do."""

    def update(self, **fields: Any) -> int:
        with transaction.atomic():
            rows = list(self.values_list("agent_id", "pk"))
            count = super().update(**fields)
            rows_changed.send(self.model, rows=rows)
        return count

    def bulk_create(self, objs: Iterable[Any], *args: Any, **kwargs: Any) -> list[Any]:
        with transaction.atomic():
            made = super().bulk_create(objs, *args, **kwargs)
            rows_changed.send(self.model, rows=[(row.agent_id, row.pk) for row in made if row.pk])
        return made


class Owned(models.Model):
    """A row that belongs to one agent and announces its changes."""

    agent = models.ForeignKey(Agent, models.CASCADE, verbose_name=_("agent"), related_name="+")

    objects: ClassVar[Any] = SignallingQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        # Django sends post_save after its own transaction, too late for the outbox.
        with transaction.atomic():
            super().save(*args, **kwargs)


class Indexed(Owned):
    """A row that has a vector in Milvus."""

    is_ranked: ClassVar[bool] = False  # whether a turn ranks it, after the search has found it

    class Meta:
        abstract = True

    def wording(self) -> Wording | None:
        raise NotImplementedError


class Item(Owned):
    """A row that stores one spec: each of the spec's fields is a column of the same name.

    Items refer to each other by key, as bundles do, so that a draft can refer to an item that
    does not exist yet. `Link` records those references.
    """

    spec_class: ClassVar[type[Spec]]

    key = models.CharField(
        _("key"),
        max_length=500,
        help_text=_("A short name that other items and files use. It cannot be changed later."),
    )
    # The rulebook version at which this item last changed.
    version = models.PositiveIntegerField(default=0, editable=False)
    updated_at = models.DateTimeField(_("last changed"), default=timezone.now, editable=False)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint("agent", "key", name="%(class)s_key")]

    def __str__(self) -> str:
        return self.key

    def spec(self) -> Any:
        fields = self.spec_class.model_fields
        return self.spec_class.from_stored({name: getattr(self, name) for name in fields})

    @classmethod
    def from_spec(cls, spec: Spec, **columns: Any) -> Self:
        return cls(**spec.dump() | {"key": spec.ref.key} | columns)


class IndexedItem(Item, Indexed):
    class Meta(Item.Meta):
        abstract = True

    def wording(self) -> Wording | None:
        return self.spec().wording()


class Link(models.Model):
    """Who refers to an item, so that deleting it leaves no dangling key."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="+", db_index=False)
    section = models.CharField(max_length=30)
    key = models.CharField(max_length=500)
    target_section = models.CharField(max_length=30)
    target_key = models.CharField(max_length=500)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["agent", "section", "key"]),
            models.Index(fields=["agent", "target_section", "target_key"]),
        ]

    def __str__(self) -> str:
        return f"{self.key} → {self.target_key}"
