import secrets
from functools import cached_property

from django.db import models
from django.db.models import Q

from evalhub.accounts.models import InProject, Role, name_field
from evalhub.corpora.models import Corpus
from evalhub.judging.protocols import Protocol
from evalhub.systems.models import Submission


def new_nonce() -> str:
    return secrets.token_hex(8)


def _count_field(help_text: str) -> "models.PositiveIntegerField[int, int]":
    return models.PositiveIntegerField(default=0, db_default=0, help_text=help_text)


class Campaign(InProject):
    project_path = "corpus__project"

    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"
        IMPORTED = "imported"

    corpus = models.ForeignKey(Corpus, models.PROTECT, related_name="campaigns", db_index=False)
    name = name_field()
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    seed = models.PositiveIntegerField(default=1)
    per_item = models.PositiveSmallIntegerField("judgments per item", default=1)
    checks = models.PositiveSmallIntegerField(
        default=10, help_text="The percentage of a judge's work that is repeats and controls."
    )
    changed_only = models.BooleanField(default=False)
    selection = models.TextField(blank=True, help_text="What it is on, if not the whole corpus.")
    equal_shares = models.BooleanField(
        default=False, help_text="Each judge is dealt a share. Otherwise anyone takes any item."
    )
    open_nonce = models.CharField(max_length=16, blank=True, help_text="Set if guests may join.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["corpus", "name"], name="campaign_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def has_open_link(self) -> bool:
        return bool(self.open_nonce) and self.state != Campaign.State.CLOSED

    @property
    def is_running(self) -> bool:
        """Whether it is being judged, or can be later."""
        return self.state not in (Campaign.State.CLOSED, Campaign.State.IMPORTED)


class JudgmentImport(InProject):
    """One file of judgments, which can be taken back."""

    project_path = "campaign__corpus__project"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="imports")
    file = models.TextField(help_text="Its name.")
    added = models.PositiveIntegerField(default=0)
    revised = models.PositiveIntegerField(default=0)
    imported_by = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name = "import"
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.pk} ({self.file})"


class Entrant(models.Model):
    """Keeps what is being judged from being deleted."""

    listed_when_deleted = None

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="entrants")
    submission = models.ForeignKey(Submission, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"{self.submission} in {self.campaign}"


class Criterion(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="criteria")
    name = name_field()
    definition = models.JSONField(help_text="The protocol's fields.")
    share = models.FloatField(
        default=1, help_text="The part of the corpus that the sample speaks for."
    )
    seconds = models.FloatField(default=0, help_text="An estimate, for judging each item once.")
    item_count = models.PositiveIntegerField(default=0)
    asked = models.PositiveIntegerField(default=0, help_text="The items that need judges.")
    shared = models.PositiveIntegerField(default=0, help_text="Items spared by identical outputs.")

    class Meta:
        verbose_name_plural = "criteria"
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def protocol(self) -> Protocol:
        return Protocol(**self.definition)


class Item(models.Model):
    """One screen. Its texts are copied, so a corrected reference leaves it as it was judged."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items", db_index=False)
    criterion = models.ForeignKey(Criterion, models.CASCADE, related_name="items")
    position = models.PositiveIntegerField(default=0, help_text="In the pool, from 1.")
    number = models.PositiveIntegerField(help_text="Its segment, or its document's first.")
    document_number = models.PositiveIntegerField()
    panels = models.JSONField(help_text="For each text shown, the submissions that gave it.")
    content = models.JSONField(default=dict)
    blind = models.BooleanField(default=False, help_text="It shows neither source nor reference.")
    open = models.PositiveSmallIntegerField(default=0, help_text="Judges still wanted.")
    returned = models.BooleanField(default=False, help_text="A judge gave it back to the pool.")

    class Meta:
        indexes = [
            models.Index(fields=["campaign", "position"], condition=Q(open__gt=0), name="pool"),
            models.Index(
                fields=["campaign", "position"],
                condition=Q(open__gt=0, returned=True),
                name="returned",
            ),
        ]

    def __str__(self) -> str:
        return f"Item {self.position} of {self.campaign}"


class Judge(InProject):
    """Needs no account. One who leaves is deactivated, and their work stays."""

    project_path = "campaign__corpus__project"
    viewer_role = Role.MANAGER

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="judges", db_index=False)
    name = name_field()
    group = models.CharField(max_length=200, blank=True)
    active = models.BooleanField(default=True, help_text="Whether their link works.")
    excluded = models.BooleanField(default=False, help_text="Whether results leave them out.")
    simulated = models.BooleanField(default=False)
    guest = models.BooleanField(
        default=False, db_default=False, help_text="They can come back by name, at the open link."
    )
    nonce = models.CharField(
        max_length=16, default=new_nonce, help_text="A new one revokes the link."
    )
    cursor = models.PositiveIntegerField(default=0, help_text="How far into the pool they are.")
    sequence = models.PositiveIntegerField(default=0, help_text="Their latest assignment's.")
    # Which items are dealt to them. Their own row has it, since that is all that their work locks.
    hand = _count_field("Their place among those who share the work, from 0.")
    hands = models.PositiveIntegerField(
        default=1, db_default=1, help_text="How many share it. With 1, they take any item."
    )
    shuffle = _count_field("Differs from one deal to the next.")
    share = _count_field("About how many items fall to them in all.")
    doubted = models.BooleanField(
        default=False, db_default=False, help_text="Their checks so far call for more."
    )
    last_active = models.DateTimeField(null=True, help_text="Of their latest answer.")
    # Counted as they work, so that no page counts judgments.
    done = models.PositiveIntegerField(default=0, help_text="Their judgments.")
    checks = models.PositiveIntegerField(default=0, help_text="The repeats and controls in those.")
    skipped = models.PositiveIntegerField(default=0)
    late = _count_field("Answers that came too late to count.")
    revision = models.PositiveIntegerField(default=0, help_text="Rises when their answers change.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["campaign", "name"], name="judge_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def firsts(self) -> int:
        return self.done - self.checks

    @property
    def is_at_work(self) -> bool:
        return self.active and not self.excluded


class Assignment(models.Model):
    """An item in a judge's hands and, once it is done, their judgment of it."""

    listed_when_deleted = Q(state__in=["done", "late"])

    class Kind(models.TextChoices):
        FIRST = "first"
        REPEAT = "repeat"
        CONTROL = "control"  # the item again, degraded on purpose

    class State(models.TextChoices):
        LEASED = "leased"
        DONE = "done"
        SKIPPED = "skipped"
        EXPIRED = "expired"
        LATE = "late"  # answered after others had filled the item: kept, and not counted

    # It goes with its judge, whose campaign is the item's. A cascade here would load every item.
    item = models.ForeignKey(Item, models.DO_NOTHING, related_name="assignments")
    judge = models.ForeignKey(Judge, models.CASCADE, related_name="assignments", db_index=False)
    sequence = models.PositiveIntegerField(help_text="Among the judge's, from 1.")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.FIRST)
    state = models.CharField(max_length=10, choices=State, default=State.LEASED)
    rotation = models.PositiveIntegerField(default=0, help_text="Which panel is shown first.")
    scores = models.JSONField(default=list, help_text="One for each of the item's panels.")
    spans = models.JSONField(default=list)
    comment = models.TextField(blank=True, help_text="Or the reason for a skip.")
    seconds = models.FloatField(null=True)
    history = models.JSONField(default=list, help_text="The answers that this one replaced.")
    imports = models.JSONField(
        default=list, db_default=[], help_text="The ids, as text, of those that gave this answer."
    )
    updated = models.DateTimeField(help_text="When it was leased or answered.")

    class Meta:
        verbose_name = "judgment"
        constraints = [
            models.UniqueConstraint(fields=["judge", "sequence"], name="assignment_sequence"),
            models.UniqueConstraint(
                fields=["item", "judge"], condition=Q(kind="first"), name="judged_once"
            ),
        ]
        indexes = [
            models.Index(fields=["updated"], condition=Q(state="leased"), name="leases"),
            models.Index(fields=["judge", "updated"], condition=~Q(comment=""), name="remarks"),
        ]

    def __str__(self) -> str:
        return f"{self.item} by {self.judge}"
