"""Carries stored scores over to the rule that resamples documents from six, and not from twenty.

Totals are summed again from the stored statistics. No text is scored, so imported scores come too.
"""

import hashlib
import io

import numpy as np
from django.db import migrations

from scoring import InputError, Options
from scoring.arrays import sum_by
from scoring.metrics.registry import create_metrics
from scoring.stats.means import Mean
from scoring.stats.resampling import interval

RULE = "documents from 6, pooled into 2000"
MIN_DOCUMENTS = 6


def carry_over(apps, schema_editor):
    for corpus in apps.get_model("corpora", "Corpus").objects.all():
        imported = set(corpus.imported_metrics.values_list("name", flat=True))
        scores = apps.get_model("scores", "Score").objects.filter(submission__corpus=corpus)
        for score in scores.filter(complete=True):
            totals = list(score.totals.filter(resampled="segments").defer("units"))
            if corpus.documents_marked and totals:
                if not (metric := metric_of(score, imported)):
                    continue  # it stays stale until its plug-in scores it again
                sums = sums_by_document(corpus, score)
                for total in totals:
                    sum_again(total, metric, sums)
            score.inputs = hashlib.sha256(f"{score.inputs}\0{RULE}".encode()).hexdigest()
            score.save(update_fields=["inputs"])
    apps.get_model("corpora", "Finding").objects.all().delete()  # worked out again when asked for


def metric_of(score, imported):
    if score.metric in imported:
        return Mean()
    try:
        return create_metrics([score.metric], Options())[0]
    except InputError:
        return None


def sums_by_document(corpus, score):
    """The domain and the summed statistics of each document that has a reference."""
    domains, sizes = zip(
        *corpus.documents.order_by("number").values_list("domain", "size"), strict=True
    )
    blocks = score.blocks.order_by("number").values_list("data", flat=True)
    rows = np.concatenate([np.load(io.BytesIO(data)) for data in blocks])
    sums = sum_by(np.repeat(np.arange(len(sizes)), sizes), rows, len(sizes))
    return [(domain, row[:-1]) for domain, row in zip(domains, sums, strict=True) if row[-1]]


def sum_again(total, metric, sums):
    units = np.array([row for domain, row in sums if total.domain in ("", domain)])
    if len(units) < MIN_DOCUMENTS:
        total.few_documents = len(units)
        total.save(update_fields=["few_documents"])
        return
    packed = io.BytesIO()
    np.save(packed, units)
    total.resampled = "documents"
    total.units = packed.getvalue()
    total.low, total.high = interval(metric, units)
    total.save(update_fields=["resampled", "units", "low", "high"])


class Migration(migrations.Migration):
    dependencies = [("scores", "0002_few_documents")]

    operations = [migrations.RunPython(carry_over)]
