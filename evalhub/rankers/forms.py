from typing import Any

from django import forms

from evalhub.accounts.models import Project
from evalhub.judging.setup.forms import PROTOCOL_CHOICES
from evalhub.rankers.decisions import Rule
from evalhub.rankers.evaluations import is_current
from evalhub.rankers.labels import labels_of
from evalhub.rankers.models import FeatureColumn, Ranker, RegisteredModel
from evalhub.rankers.recipes import ALL
from evalhub.scores.models import ImportedMetric
from evalhub.systems.models import Submission
from scoring.ranking.documents import LEVELS


def _several(label: str, help_text: str, required: bool = False) -> forms.MultipleChoiceField:
    return forms.MultipleChoiceField(
        label=label, help_text=help_text, required=required, widget=forms.CheckboxSelectMultiple
    )


def _as_choices(names: Any) -> list[tuple[str, str]]:
    return [(name, name) for name in dict.fromkeys(names)]


def outputs_in(project: Project) -> Any:
    found = Submission.objects.filter(corpus__project=project, corpus__has_source=True)
    return found.select_related("corpus", "version__system").order_by("corpus__name", "id")


class RankerForm(forms.Form):
    name = forms.CharField(help_text="A name that exists gets a new version.")
    on = _several("Train on", "Versions whose documents have references or judgments.", True)
    label = forms.ChoiceField(label="Predict", initial="bleu")
    level = forms.ChoiceField(label="For each", choices=_as_choices(LEVELS))
    pseudo_references = _several(
        "Pseudo-references",
        "Other MT systems, whose agreement is the strongest sign of quality. They must also "
        "translate whatever is ranked.",
    )
    training_data = _several(
        "Training data", "Text for language models and coverage. Without, the documents' own."
    )
    features = _several("More features", "Imported columns, or scores that need no reference.")
    time_constrained = forms.BooleanField(
        required=False, label="Time-constrained: use no back-translation"
    )
    method = forms.ChoiceField(
        choices=[("auto", "Choose by cross-validation"), ("m5p", "M5P, a readable tree")]
    )
    source_model = forms.ChoiceField(required=False, label="Source language model")
    target_model = forms.ChoiceField(required=False, label="Target language model")

    def __init__(self, project: Project, *arguments: Any) -> None:
        super().__init__(*arguments)
        outputs, corpora = list(outputs_in(project)), list(project.corpora.all())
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
            **dict.fromkeys(
                ["source_model", "target_model"], models and [("", "Estimate one"), *models]
            ),
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]
            if not (options or self.fields[name].required):
                del self.fields[name]


class PromiseForm(forms.Form):
    quality = forms.FloatField()
    risk = forms.FloatField(initial=Rule.risk)
    confidence = forms.FloatField(initial=Rule.confidence)
    evaluation = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)

    def __init__(self, ranker: Ranker, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        evaluations = ranker.evaluations.defer("result", "points")
        self.fields["evaluation"].choices = [  # type: ignore[attr-defined]
            ("", "cross-validation"),
            *((one.pk, str(one.submission)) for one in evaluations if is_current(one)),
        ]


class ReviewForm(forms.Form):
    name = forms.CharField(help_text="The campaign's. You add its judges next.")
    criteria = forms.MultipleChoiceField(
        choices=[choice for choice in PROTOCOL_CHOICES if choice[0] != "pairwise"],
        widget=forms.CheckboxSelectMultiple,
        initial=["adequacy"],
    )
    sample = forms.IntegerField(
        min_value=1, required=False, help_text="Segments to judge. If empty, all the rejected."
    )
