from typing import Any

from django import forms

from evalhub.core.declared_forms import DeclaredForm, LinesField
from evalhub.corpora.models import Corpus
from evalhub.judging.protocols import BUILT_IN, MAX_POINTS, parse_scale
from evalhub.systems.services import submissions_of
from evalhub_client.operations.judging import CREATE_CAMPAIGN

_LABELS = {
    "fluency": "Fluency: the translation alone, on five points",
    "adequacy": "Adequacy: how much meaning is kept, on five points",
    "usability": "Usability: whole documents side by side, on five points",
    "da": "Direct Assessment: 0 to 100",
    "esa": "Error Span Annotation: mark errors, then 0 to 100",
    "mqm": "MQM: errors by kind and severity",
    "pairwise": "Pairwise preference",
}
PROTOCOL_CHOICES = [(name, _LABELS[name]) for name in BUILT_IN]
_MOST_VERSIONS_PRESELECTED = 4
_FIRST_SAMPLE = 100


class CampaignForm(DeclaredForm):
    """The page adds a plainer way to say what JSON says of a criterion."""

    options = CREATE_CAMPAIGN
    OWN = ("own_name", "own_question", "own_scale", "own_anchors")
    field_order = ["name", "versions", "criteria", "against"]

    against = forms.ChoiceField(
        label="Judges compare with",
        required=False,
        choices=[
            ("", "What the protocol prescribes"),
            ("source", "The source"),
            ("reference", "The reference"),
            ("both", "Both"),
        ],
    )
    own_name = forms.CharField(label="Its name", required=False)
    own_question = forms.CharField(label="Its question", required=False)
    own_scale = forms.CharField(label="Its scale", required=False, initial="1-5")
    own_anchors = LinesField(
        required=False, help_text="Words for the points, one a line, lowest first."
    )

    def __init__(self, corpus: Corpus, *arguments: Any) -> None:
        names = [str(submission.version) for submission in submissions_of(corpus)]
        super().__init__(
            *arguments,
            choices={"versions": [(name, name) for name in names], "criteria": PROTOCOL_CHOICES},
            initial={"versions": names[-_MOST_VERSIONS_PRESELECTED:], "sample": _FIRST_SAMPLE},
        )
        self.fields["criteria"].required = False  # one of the user's own will do
        self.fields["criteria"].help_text = ""

    def arguments(self) -> dict[str, Any]:
        """As `create_campaign` takes them."""
        data = dict(self.cleaned_data)
        name, question, scale, anchors = map(data.pop, self.OWN)
        against = data.pop("against")
        criteria = [{"name": name} for name in data["criteria"]]
        if name or question:
            low, high = parse_scale(scale)
            widget = "scale" if high - low < MAX_POINTS else "slider"
            own = {
                "question": question,
                "low": low,
                "high": high,
                "anchors": anchors,
                "widget": widget,
            }
            criteria.append({"name": name, **own})
        for criterion in criteria:
            if against and criterion["name"] != "fluency":
                criterion["shows"] = against
        return data | {"criteria": criteria}
