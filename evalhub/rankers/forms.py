from typing import Any

from django import forms

from evalhub.accounts.models import Project
from evalhub.core.declared_forms import DeclaredForm
from evalhub.judging.setup.forms import PROTOCOL_CHOICES
from evalhub.rankers.decisions import Rule
from evalhub.rankers.evaluations import is_current
from evalhub.rankers.labels import labels_of
from evalhub.rankers.models import FeatureColumn, Ranker, RegisteredModel
from evalhub.rankers.recipes import ALL
from evalhub.scores.models import ImportedMetric
from evalhub.systems.models import Submission
from evalhub_client.operations.judging import REVIEW_REJECTED
from evalhub_client.operations.ranking import RULE, TRAIN
from evalhub_client.options import pick


def _as_choices(names: Any) -> list[tuple[str, str]]:
    return [(name, name) for name in dict.fromkeys(names)]


def outputs_in(project: Project) -> Any:
    found = Submission.objects.filter(corpus__project=project, corpus__has_source=True)
    return found.select_related("corpus", "version__system").order_by("corpus__name", "id")


class RankerForm(DeclaredForm):
    options = TRAIN

    def __init__(self, project: Project, *arguments: Any) -> None:
        outputs = list(outputs_in(project))
        corpora = list(project.corpora.all())
        labels = {corpus.pk: labels_of(corpus) for corpus in corpora}
        columns = FeatureColumn.objects.filter(submission__in=outputs).values_list(
            "name", flat=True
        )
        scores = ImportedMetric.objects.filter(corpus__in=corpora).values_list("name", flat=True)
        systems = project.systems.filter(is_human=False).values_list("name", flat=True)
        models = _as_choices(RegisteredModel.objects.values_list("name", flat=True))
        choices = {
            "on": [(f"{x.corpus}:{x.version}", str(x)) for x in outputs if labels[x.corpus_id]],
            "label": list({k: v for one in labels.values() for k, v in one.items()}.items()),
            "pseudo_references": [(ALL, "All others"), *_as_choices(systems)],
            "training_data": _as_choices(corpus.name for corpus in corpora),
            "features": _as_choices([*columns, *scores]),
            "method": [("auto", "Choose by cross-validation"), ("m5p", "M5P, a readable tree")],
            "source_model": models,
            "target_model": models,
        }
        super().__init__(*arguments, choices=choices)
        for name, offered in choices.items():
            if not (offered or self.fields[name].required):
                del self.fields[name]


class PromiseForm(DeclaredForm):
    options = pick(RULE, "quality", "risk", "confidence")

    evaluation = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)

    def __init__(self, ranker: Ranker, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["quality"].required = True
        self.fields["risk"].initial = Rule.risk
        self.fields["confidence"].initial = Rule.confidence
        evaluations = ranker.evaluations.defer("result", "points")
        self.fields["evaluation"].choices = [  # type: ignore[attr-defined]
            ("", "cross-validation"),
            *((one.pk, str(one.submission)) for one in evaluations if is_current(one)),
        ]


class ReviewForm(DeclaredForm):
    options = REVIEW_REJECTED

    def __init__(self, *arguments: Any) -> None:
        of_one_version = [choice for choice in PROTOCOL_CHOICES if choice[0] != "pairwise"]
        super().__init__(*arguments, choices={"criteria": of_one_version})
        self.fields["criteria"].help_text = ""
