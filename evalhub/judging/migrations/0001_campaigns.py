import django.db.models.deletion
from django.db import migrations, models

import evalhub.accounts.models
import evalhub.judging.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpora", "0001_initial"),
        ("systems", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Campaign",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=200, validators=[evalhub.accounts.models.validate_name]
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                            ("imported", "Imported"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("seed", models.PositiveIntegerField(default=1)),
                (
                    "per_item",
                    models.PositiveSmallIntegerField(default=1, verbose_name="judgments per item"),
                ),
                (
                    "checks",
                    models.PositiveSmallIntegerField(
                        default=10,
                        help_text="The percentage of a judge's work that is repeats and controls.",
                    ),
                ),
                ("changed_only", models.BooleanField(default=False)),
                (
                    "selection",
                    models.TextField(
                        blank=True, help_text="What it is on, if not the whole corpus."
                    ),
                ),
                (
                    "open_nonce",
                    models.CharField(
                        blank=True, help_text="Set if guests may join.", max_length=16
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "corpus",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="campaigns",
                        to="corpora.corpus",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Criterion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=200, validators=[evalhub.accounts.models.validate_name]
                    ),
                ),
                ("definition", models.JSONField(help_text="The protocol's fields.")),
                (
                    "share",
                    models.FloatField(
                        default=1, help_text="The part of the corpus that the sample speaks for."
                    ),
                ),
                (
                    "seconds",
                    models.FloatField(
                        default=0, help_text="An estimate, for judging each item once."
                    ),
                ),
                ("item_count", models.PositiveIntegerField(default=0)),
                (
                    "asked",
                    models.PositiveIntegerField(default=0, help_text="The items that need judges."),
                ),
                (
                    "shared",
                    models.PositiveIntegerField(
                        default=0, help_text="Items spared by identical outputs."
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="criteria",
                        to="judging.campaign",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "criteria",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Entrant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entrants",
                        to="judging.campaign",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="systems.submission",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "position",
                    models.PositiveIntegerField(default=0, help_text="In the pool, from 1."),
                ),
                (
                    "number",
                    models.PositiveIntegerField(help_text="Its segment, or its document's first."),
                ),
                ("document_number", models.PositiveIntegerField()),
                (
                    "panels",
                    models.JSONField(
                        help_text="For each text shown, the submissions that gave it."
                    ),
                ),
                ("content", models.JSONField(default=dict)),
                (
                    "blind",
                    models.BooleanField(
                        default=False, help_text="It shows neither source nor reference."
                    ),
                ),
                (
                    "open",
                    models.PositiveSmallIntegerField(default=0, help_text="Judges still wanted."),
                ),
                (
                    "returned",
                    models.BooleanField(
                        default=False, help_text="A judge gave it back to the pool."
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="judging.campaign",
                    ),
                ),
                (
                    "criterion",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="judging.criterion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Judge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=200, validators=[evalhub.accounts.models.validate_name]
                    ),
                ),
                ("group", models.CharField(blank=True, max_length=200)),
                (
                    "active",
                    models.BooleanField(default=True, help_text="Whether their link works."),
                ),
                (
                    "excluded",
                    models.BooleanField(default=False, help_text="Whether results leave them out."),
                ),
                ("simulated", models.BooleanField(default=False)),
                (
                    "nonce",
                    models.CharField(
                        default=evalhub.judging.models.new_nonce,
                        help_text="A new one revokes the link.",
                        max_length=16,
                    ),
                ),
                (
                    "cursor",
                    models.PositiveIntegerField(
                        default=0, help_text="How far into the pool they are."
                    ),
                ),
                (
                    "sequence",
                    models.PositiveIntegerField(default=0, help_text="Their latest assignment's."),
                ),
                ("done", models.PositiveIntegerField(default=0, help_text="Their judgments.")),
                (
                    "checks",
                    models.PositiveIntegerField(
                        default=0, help_text="The repeats and controls in those."
                    ),
                ),
                ("skipped", models.PositiveIntegerField(default=0)),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="Rises when their answers change."
                    ),
                ),
                (
                    "campaign",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judges",
                        to="judging.campaign",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sequence", models.PositiveIntegerField(help_text="Among the judge's, from 1.")),
                (
                    "kind",
                    models.CharField(
                        choices=[("first", "First"), ("repeat", "Repeat"), ("control", "Control")],
                        default="first",
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("leased", "Leased"),
                            ("done", "Done"),
                            ("skipped", "Skipped"),
                            ("expired", "Expired"),
                            ("late", "Late"),
                        ],
                        default="leased",
                        max_length=10,
                    ),
                ),
                (
                    "rotation",
                    models.PositiveIntegerField(default=0, help_text="Which panel is shown first."),
                ),
                (
                    "scores",
                    models.JSONField(default=list, help_text="One for each of the item's panels."),
                ),
                ("spans", models.JSONField(default=list)),
                ("comment", models.TextField(blank=True, help_text="Or the reason for a skip.")),
                ("seconds", models.FloatField(null=True)),
                (
                    "history",
                    models.JSONField(default=list, help_text="The answers that this one replaced."),
                ),
                ("updated", models.DateTimeField(help_text="When it was leased or answered.")),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="assignments",
                        to="judging.item",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="judging.judge",
                    ),
                ),
            ],
            options={
                "verbose_name": "judgment",
            },
        ),
        migrations.AddConstraint(
            model_name="campaign",
            constraint=models.UniqueConstraint(fields=("corpus", "name"), name="campaign_name"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("open__gt", 0)), fields=["campaign", "position"], name="pool"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("open__gt", 0), ("returned", True)),
                fields=["campaign", "position"],
                name="returned",
            ),
        ),
        migrations.AddConstraint(
            model_name="judge",
            constraint=models.UniqueConstraint(fields=("campaign", "name"), name="judge_name"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("state", "leased")), fields=["updated"], name="leases"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("comment", ""), _negated=True),
                fields=["judge", "updated"],
                name="remarks",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                fields=("judge", "sequence"), name="assignment_sequence"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                condition=models.Q(("kind", "first")), fields=("item", "judge"), name="judged_once"
            ),
        ),
    ]
