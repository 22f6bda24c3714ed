from django.db import models
from django.utils.translation import gettext_lazy as _

from chat.models import TurnRecord
from chat.workbench.models.jobs import Job


class ImpactPreview(Job):
    """First it screens recent turns, then it replays those that the draft could touch."""

    size = models.PositiveIntegerField()  # how many turns were asked for
    screened = models.PositiveIntegerField(null=True)  # how many there were; null until known
    estimated_tokens = models.PositiveBigIntegerField(default=0)
    estimated_cost = models.FloatField(default=0)

    class Meta:
        verbose_name = _("impact preview")
        verbose_name_plural = _("impact previews")
        default_permissions = ("add", "view")

    def __str__(self) -> str:
        return str(self.draft)


class ReplayedTurn(models.Model):
    """A real turn under the live rules and under a draft. It is erased with its conversation."""

    preview = models.ForeignKey(ImpactPreview, models.CASCADE, related_name="turns")
    record = models.ForeignKey(TurnRecord, models.CASCADE, related_name="+")
    verdict = models.CharField(max_length=10, blank=True)  # same, changed, failed; empty until then
    before = models.JSONField(null=True)  # chat.workbench.impact.replay.Answer
    after = models.JSONField(null=True)
    tokens_before = models.PositiveIntegerField(default=0)
    tokens_after = models.PositiveIntegerField(default=0)
    cost = models.FloatField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.verdict


class TurnVectors(models.Model):
    """What a turn searches with, so that each preview need not embed it again."""

    record = models.OneToOneField(TurnRecord, models.CASCADE, primary_key=True, related_name="+")
    digest = models.BigIntegerField(default=0)  # of the embedder's name and the texts
    vectors = models.BinaryField()
    english_digest = models.BigIntegerField(default=0)  # the same two from the English model
    english_vectors = models.BinaryField(default=bytes)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.pk)
