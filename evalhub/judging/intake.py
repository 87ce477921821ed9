"""Stores judgments that were made elsewhere. A judge's new score replaces their old one.

They are matched with the stored ones in the database, so neither side is held in memory.
"""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import F
from django.utils import timezone

from evalhub.accounts.changes import actor_name
from evalhub.corpora.columns import copy_rows, in_batches
from evalhub.formats.ratings import Rating
from evalhub.judging import counts, services
from evalhub.judging.models import Campaign, Criterion, Judge

_COLUMNS = "place criterion number document submission judge kind scores spans comment seconds"
_INCOMING = """
CREATE TEMPORARY TABLE incoming (
    place int, criterion bigint, number int, document int, submission bigint, judge bigint,
    kind text, scores jsonb, spans jsonb, comment text, seconds float8)"""
_SAME_ITEM = """i.campaign_id = %(campaign)s AND i.criterion_id = n.criterion
    AND i.number = n.number AND (i.panels -> 0 -> 0)::bigint = n.submission"""
_ADD_ITEMS = f"""
WITH added AS (
    INSERT INTO judging_item (campaign_id, criterion_id, position, number, document_number, panels,
                              content, blind, open, returned)
    SELECT %(campaign)s, criterion, %(items)s + row_number() OVER (ORDER BY min(place)), number,
           document, jsonb_build_array(jsonb_build_array(submission)), '{{}}', false, 0, false
    FROM incoming n WHERE NOT EXISTS (SELECT FROM judging_item i WHERE {_SAME_ITEM})
    GROUP BY criterion, number, document, submission ORDER BY min(place)
    RETURNING criterion_id)
SELECT criterion_id, count(*) FROM added GROUP BY criterion_id"""
# A judge's second rating of an item is a repeat. The nth of a kind revises the nth that is stored.
_MERGE = f"""
WITH sent AS (
    SELECT place, i.id AS item, judge, scores, spans, comment, seconds,
           CASE WHEN kind = 'first' AND row_number() OVER same > 1 THEN 'repeat' ELSE kind END kind
    FROM incoming n JOIN judging_item i ON {_SAME_ITEM}
    WINDOW same AS (PARTITION BY i.id, judge, kind ORDER BY place)),
stored AS (
    SELECT id, item_id AS item, judge_id AS judge, kind,
           row_number() OVER (PARTITION BY item_id, judge_id, kind ORDER BY id) AS turn
    FROM judging_assignment WHERE judge_id = ANY(%(judges)s)),
matched AS (
    SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY item, judge, kind ORDER BY place) turn
                   FROM sent) numbered
    LEFT JOIN stored USING (item, judge, kind, turn)),
revised AS (
    UPDATE judging_assignment a
    SET scores = m.scores, spans = m.spans, comment = m.comment, updated = %(now)s,
        imports = %(imports)s::jsonb,
        history = a.history || jsonb_build_object(
            'scores', a.scores, 'spans', a.spans, 'comment', a.comment, 'at', a.updated,
            'imports', a.imports)
    FROM matched m
    WHERE a.id = m.id AND (a.scores, a.spans, a.comment) <> (m.scores, m.spans, m.comment)
    RETURNING 1),
added AS (
    INSERT INTO judging_assignment (item_id, judge_id, sequence, kind, state, rotation, scores,
                                    spans, comment, seconds, history, updated, imports)
    SELECT item, judge, j.sequence + row_number() OVER (PARTITION BY judge ORDER BY place), kind,
           'done', 0, scores, spans, comment, seconds, '[]', %(now)s, %(imports)s::jsonb
    FROM matched m JOIN judging_judge j ON j.id = judge WHERE m.id IS NULL ORDER BY place
    RETURNING 1),
repeated AS (
    UPDATE judging_assignment a SET imports = a.imports || %(imports)s::jsonb FROM matched m
    WHERE a.id = m.id AND (a.scores, a.spans, a.comment) = (m.scores, m.spans, m.comment)
        AND (EXISTS (SELECT FROM added) OR EXISTS (SELECT FROM revised)))
SELECT (SELECT count(*) FROM added), (SELECT count(*) FROM revised)"""


class Located(NamedTuple):
    rating: Rating
    criterion: Criterion
    submission: int
    number: int
    document_number: int


def store(campaign: Campaign, ratings: Iterable[Located], file: str) -> tuple[int, int, int]:
    """How many were added, revised and unchanged. Needs a transaction.

    The import is listed, so that it can be taken back, unless it changed nothing.
    """
    entry = campaign.imports.create(file=file, imported_by=actor_name())
    with connection.cursor() as cursor:
        cursor.execute(_INCOMING)
        count, judges = _stage(campaign, ratings)
        items = counts.progress(campaign)["items"]
        values: dict[str, Any] = {
            "campaign": campaign.pk,
            "items": items,
            "judges": judges,
            "now": timezone.now(),
            "imports": json.dumps([str(entry.pk)]),
        }
        # The planner has no statistics of rows this new, and would loop over them for each other.
        cursor.execute("ANALYZE incoming; SET LOCAL enable_nestloop = off")
        cursor.execute(_ADD_ITEMS, values)
        for criterion, new in cursor.fetchall():
            campaign.criteria.filter(pk=criterion).update(item_count=F("item_count") + new)
        cursor.execute(_MERGE, values)
        added, revised = cursor.fetchone()
        cursor.execute("DROP TABLE incoming; RESET enable_nestloop")
    if added or revised:
        counts.recount(Judge.objects.filter(pk__in=judges))
        campaign.imports.filter(pk=entry.pk).update(added=added, revised=revised)
    else:
        entry.delete()
    return added, revised, count - added - revised


def _stage(campaign: Campaign, ratings: Iterable[Located]) -> tuple[int, list[int]]:
    """Fills `incoming`. Gives the number of ratings, and the ids of their judges."""
    judges: dict[str, int] = {}
    count, submissions = 0, set[int]()
    for batch in in_batches(ratings):
        for _, (rating, *_) in batch:
            if rating.judge not in judges:
                judges[rating.judge] = _judge_of(campaign, rating).pk
        copy_rows("incoming", _COLUMNS, (_row(at, one, judges) for at, one in batch))
        submissions.update(one.submission for _, one in batch)
        count += len(batch)
    for submission in submissions:
        campaign.entrants.get_or_create(submission_id=submission)
    return count, list(judges.values())


def _judge_of(campaign: Campaign, rating: Rating) -> Judge:
    known = campaign.judges.filter(name=rating.judge).first()
    return known or services.add_judge(campaign, rating.judge, rating.group, rating.simulated)


def _row(place: int, located: Located, judges: dict[str, int]) -> tuple[object, ...]:
    rating, criterion, submission, number, document = located
    about = place, criterion.pk, number, document, submission, judges[rating.judge], rating.kind
    spans = json.dumps(rating.spans) if rating.spans else "[]"
    return *about, f"[{rating.score}]", spans, rating.comment, rating.seconds
