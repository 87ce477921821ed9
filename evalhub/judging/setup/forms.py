from typing import Any

from django import forms

from evalhub.corpora.models import Corpus
from evalhub.judging.protocols import BUILT_IN, MAX_POINTS, parse_scale
from evalhub.systems.services import submissions_of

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


def _lines(help_text: str) -> forms.CharField:
    return forms.CharField(required=False, widget=forms.Textarea({"rows": 3}), help_text=help_text)


class CampaignForm(forms.Form):
    OWN = ("own_name", "own_question", "own_scale", "own_anchors")

    name = forms.CharField(help_text="Judges do not see it.")
    versions = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    criteria = forms.MultipleChoiceField(
        required=False,
        choices=PROTOCOL_CHOICES,
        widget=forms.CheckboxSelectMultiple,
    )
    against = forms.ChoiceField(
        label="Judges compare with",
        required=False,
        choices=[
            ("", "What the protocol prescribes"),
            *((x, f"The {x}") for x in ("source", "reference")),
            ("both", "Both"),
        ],
    )
    judges = _lines(
        "One a line, as a name, or a name, a colon and a group. You can add more later."
    )
    open_link = forms.BooleanField(
        label="Also make a link at which anybody can join", required=False
    )
    first_come = forms.BooleanField(
        label="Let anyone take any item, instead of an equal share", required=False
    )
    per_item = forms.IntegerField(label="Judgments per item", initial=1)
    sample = forms.IntegerField(required=False, initial=100, help_text="Segments. If empty, all.")
    changed_only = forms.BooleanField(label="Only where two versions differ", required=False)
    checks = forms.IntegerField(
        initial=10, help_text="The percentage of repeats and degraded controls."
    )
    seed = forms.IntegerField(
        required=False,
        help_text="The same seed draws the same sample. If empty, what earlier campaigns on these "
        "versions asked about comes last.",
    )
    own_name = forms.CharField(label="Its name", required=False)
    own_question = forms.CharField(label="Its question", required=False)
    own_scale = forms.CharField(label="Its scale", required=False, initial="1-5")
    own_anchors = _lines("Words for the points, one a line, lowest first.")

    def __init__(self, corpus: Corpus, *arguments: Any) -> None:
        super().__init__(*arguments)
        names = [str(submission.version) for submission in submissions_of(corpus)]
        self.fields["versions"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        self.fields["versions"].initial = names[-_MOST_VERSIONS_PRESELECTED:]

    def arguments(self) -> dict[str, Any]:
        """As `create_campaign` takes them."""
        data = dict(self.cleaned_data)
        name, question, scale, anchors = map(data.pop, self.OWN)
        against, criteria = data.pop("against"), [{"name": name} for name in data["criteria"]]
        if name or question:
            low, high = parse_scale(scale)
            widget = "scale" if high - low < MAX_POINTS else "slider"
            own = {
                "question": question,
                "low": low,
                "high": high,
                "anchors": _filled(anchors),
                "widget": widget,
            }
            criteria.append({"name": name, **own})
        for criterion in criteria if against else []:
            criterion |= {} if criterion["name"] == "fluency" else {"shows": against}
        data["equal_shares"] = not data.pop("first_come")
        return data | {"criteria": criteria, "judges": _filled(data["judges"])}


def _filled(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
