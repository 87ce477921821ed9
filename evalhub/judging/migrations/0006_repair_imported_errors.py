"""Repairs imported MQM penalties and Appraise's span ends, where their origin can be told."""

import re

from django.db import migrations
from django.db.models import F

from scoring.text.languages import same_language, tag_for

WEIGHTS = {
    "minor": 1,
    "major": 5,
    "neutral": 0,
    "minor/Fluency/Punctuation": 0.1,
    "Non-translation": 25,
}
# Appraise names its users by the two languages, the campaign's number and their own.
APPRAISE_USER = re.compile(r"([a-z]{3})([a-z]{3})[0-9a-f]{4}")
BATCH = 2000


def old_weight(span):
    severity, category = span["severity"], span["category"]
    keys = (f"{severity}/{category}", category, severity)
    return next((WEIGHTS[key] for key in keys if key in WEIGHTS), None)


def new_weight(span):
    label = f"{span['severity']}:{span['category']}".lower()
    if span["severity"] == "neutral" or span["category"] in WEIGHTS:
        return old_weight(span)
    if re.match("minor:.*punctuation", label):
        return 0.1
    if re.search(":source|reinterpretation", label):
        return 0
    return 25 if re.search("non.translation", label) else old_weight(span)


def weighed_again(answer):
    """A score that does not follow from its errors came from a table, and stays."""
    old = list(map(old_weight, answer["spans"]))
    if None in old or answer["scores"] != [round(sum(old), 9)]:
        return answer
    errors = [x for x in answer["spans"] if not re.fullmatch("no.error", x["category"].lower())]
    return answer | {"spans": errors, "scores": [round(sum(map(new_weight, errors)), 9)]}


def with_last_characters(answer):
    spans = [x if x["end"] is None else x | {"end": x["end"] + 1} for x in answer["spans"]]
    return answer | {"spans": spans}


def is_from_appraise(judge):
    found, corpus = APPRAISE_USER.fullmatch(judge.name), judge.campaign.corpus
    if not found:
        return False
    pairs = zip(found.groups(), (corpus.source_language, corpus.target_language), strict=True)
    return all(tag_for(code) and same_language(tag_for(code), own) for code, own in pairs)


def repair(assignments, repaired):
    """Earlier answers too, since taking an import back restores them."""
    batch, judges = [], set()
    for row in assignments.exclude(spans=[], history=[]).iterator(BATCH):
        before = [*row.history, {"scores": row.scores, "spans": row.spans}]
        if (after := list(map(repaired, before))) != before:
            *row.history, answer = after
            row.scores, row.spans = answer["scores"], answer["spans"]
            batch.append(row)
            judges.add(row.judge_id)
        if len(batch) == BATCH:
            assignments.model.objects.bulk_update(batch, ["scores", "spans", "history"])
            batch = []
    assignments.model.objects.bulk_update(batch, ["scores", "spans", "history"])
    return judges


def carry_over(apps, schema_editor):
    assignments = apps.get_model("judging", "Assignment").objects
    judges = apps.get_model("judging", "Judge").objects.filter(campaign__state="imported")
    criteria = apps.get_model("judging", "Criterion").objects.filter(campaign__state="imported")
    from_appraise = [x.pk for x in judges.select_related("campaign__corpus") if is_from_appraise(x)]
    changed = set()
    for criterion in criteria:
        own = assignments.filter(item__criterion=criterion)
        if criterion.definition["widget"] != "mqm":
            changed |= repair(own.filter(judge__in=from_appraise), with_last_characters)
        elif criterion.definition["weights"] == WEIGHTS:
            changed |= repair(own, weighed_again)
    # Results are stored under their judges' revisions.
    judges.filter(pk__in=changed).update(revision=F("revision") + 1)


class Migration(migrations.Migration):
    dependencies = [("judging", "0005_count_judges_work")]

    operations = [migrations.RunPython(carry_over)]
