"""What importing a file of judgments would do. The import is carried out, and then undone."""

from itertools import islice
from typing import Any, TypedDict

import numpy as np
from django.db import transaction

from evalhub.corpora.columns import texts_at
from evalhub.corpora.models import Corpus
from evalhub.exchange.judgments import ImportedJudgments, Importer, ImportOptions
from evalhub.exchange.previews import ROWS, PreviewColumn, columns_of
from evalhub.formats.files import InputFile
from evalhub.formats.ratings.records import Rating
from evalhub.judging.imported.intake import PLAIN_CAMPAIGN, folded
from scoring import InputError

_JUDGES_NAMED = 30
_FORMAT_NAMES = {
    "table": "A table",
    "export": "EvalHub's own export",
    "appraise": "An Appraise export",
    "mqm": "MQM annotations",
}


class LandedRow(TypedDict):
    """A row of the file, beside the stored texts that it lands on."""

    line: int
    segment: int
    whole_document: bool
    """If so, the segment and its texts are only the document's first."""
    document: str
    source: str
    version: str
    translation: str
    judge: str
    criterion: str
    score: float | None
    errors: int
    answer: str
    """Its score or errors, in words."""


class UnderstoodCriterion(TypedDict):
    name: str
    campaign: str
    scale: str | None
    scale_from: str | None
    scores: int
    lowest: float | None
    highest: float | None


class JudgmentsPreview(TypedDict):
    format: str
    columns: list[PreviewColumn]
    numbering: str
    rows: list[LandedRow]
    versions: list[str]
    judges: list[str]
    criteria: list[UnderstoodCriterion]
    campaigns: list[str]
    understood: dict[str, str]
    """All that in words, under titles."""
    added: int
    revised: int
    unchanged: int
    notices: list[str]
    problem: str | None
    """Why the import would be refused. The other fields hold what was understood before that."""


@transaction.atomic
def preview(corpus: Corpus, file: InputFile, **options: Any) -> JudgmentsPreview:
    importer = Importer(corpus, file, ImportOptions(**options))
    try:
        outcome = importer.run()
        problem = None
    except InputError as error:
        outcome = ImportedJudgments(0, 0, 0, [])
        problem = str(error)
    is_read = bool(importer.ratings)
    found: JudgmentsPreview = {
        "format": importer.format,
        "columns": columns_of(importer.reading),
        "numbering": _numbering(importer),
        "rows": [_landed(importer, *row) for row in islice(importer.numbered(), ROWS)],
        "versions": _versions(importer) if is_read else [],
        "judges": _judges(importer) if is_read else [],
        "criteria": _criteria(importer) if is_read else [],
        "campaigns": _campaigns(importer),
        "understood": {},
        "added": outcome.added,
        "revised": outcome.revised,
        "unchanged": outcome.unchanged,
        "notices": list(importer.reading.notices),
        "problem": problem,
    }
    found["understood"] = _in_words(found)
    transaction.set_rollback(True)
    return found


def _numbering(importer: Importer) -> str:
    if not importer.placed:
        return ""
    by_segment = any(scores.first.segment for scores in importer.survey.criteria.values())
    return importer.placed.words if by_segment else "None: each row judges a whole document"


def _landed(importer: Importer, rating: Rating, number: int) -> LandedRow:
    corpus = importer.corpus
    submissions = importer.versions.found[rating.system]
    segment = corpus.segments.get(number=number)
    document = corpus.documents.get(number=segment.document_number)
    return {
        "line": rating.line,
        "segment": number,
        "whole_document": not rating.segment,
        "document": document.name if corpus.documents_marked else "",
        "source": segment.text,
        "version": ", ".join(str(one.version) for one in submissions),
        "translation": texts_at(submissions[0].texts.all(), [number])[0],
        "judge": rating.judge,
        "criterion": rating.criterion,
        "score": rating.score,
        "errors": len(rating.spans),
        "answer": _answer_in(rating),
    }


def _versions(importer: Importer) -> list[str]:
    found = importer.versions.found.values()
    return list(dict.fromkeys(str(one.version) for named in found for one in named))


def _judges(importer: Importer) -> list[str]:
    described: dict[tuple[str, str], str] = {}
    for (campaign, name), person in importer.survey.judges.items():
        judge = importer.judges.get((campaign, name), person)
        details = [judge.group, "excluded" if judge.excluded else ""]
        detail = ", ".join(filter(None, details))
        described.setdefault(
            (campaign, folded(name)), f"{judge.name} ({detail})" if detail else judge.name
        )
    return list(dict.fromkeys(described.values()))


def _criteria(importer: Importer) -> list[UnderstoodCriterion]:
    found: list[UnderstoodCriterion] = []
    for (campaign, name), scores in importer.survey.criteria.items():
        scale = importer.scales.get((campaign, name))
        values = np.asarray(scores.values)
        found.append(
            {
                "name": name,
                "campaign": campaign,
                "scale": str(scale) if scale else None,
                "scale_from": scale.origin if scale else None,
                "scores": len(values),
                "lowest": float(values.min()) if len(values) else None,
                "highest": float(values.max()) if len(values) else None,
            }
        )
    return found


def _campaigns(importer: Importer) -> list[str]:
    """Those of an export, each with what becomes of it."""
    found = [f"{name} (judged here, so it stays as it is)" for name in importer.judged_here]
    for name, campaign in importer.campaigns.items():
        if campaign.changed_only or campaign.selection:
            found.append(f"{name} (only {campaign.selection or 'what changed'}, so kept apart)")
        elif name != PLAIN_CAMPAIGN or importer.format == "export":
            found.append(name)
    return found


def _in_words(found: JudgmentsPreview) -> dict[str, str]:
    judges = found["judges"]
    more = f" and {len(judges) - _JUDGES_NAMED:,} more" if len(judges) > _JUDGES_NAMED else ""
    parts = {
        "Read as": _FORMAT_NAMES.get(found["format"], ""),
        "Segments": found["numbering"].capitalize(),
        "Campaigns": ", ".join(found["campaigns"]),
        "Versions": ", ".join(found["versions"]),
        "Judges": ", ".join(judges[:_JUDGES_NAMED]) + more,
        "Criteria": "\n".join(map(_criterion_in_words, found["criteria"])),
    }
    return {title: text for title, text in parts.items() if text}


def _criterion_in_words(criterion: UnderstoodCriterion) -> str:
    words = criterion["name"]
    if criterion["campaign"] != PLAIN_CAMPAIGN:
        words += f" in {criterion['campaign']}"
    if criterion["scale"]:
        words += f", on the scale {criterion['scale']} ({criterion['scale_from']})"
    if count := criterion["scores"]:
        words += f". Scores: {count:,}, from {criterion['lowest']:g} to {criterion['highest']:g}"
    return words


def _answer_in(rating: Rating) -> str:
    if rating.score is not None:
        return f"{rating.score:g}"
    if rating.spans or rating.criterion == "mqm":
        return f"errors: {len(rating.spans)}"
    return "no score"
