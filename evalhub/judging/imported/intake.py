"""Stores judgments that were made elsewhere. A judge's new score replaces their old one.

They are matched with the stored ones in the database, so neither side is held in memory.
"""

import datetime
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import F
from django.utils import timezone

from evalhub.core.bulk import copy_rows, in_batches
from evalhub.core.changes import actor_name
from evalhub.formats.matching import as_typed
from evalhub.formats.ratings.records import Rating
from evalhub.judging import counts
from evalhub.judging.models import Campaign, Criterion, Item, Judge
from evalhub.judging.setup import services

PLAIN_CAMPAIGN = "imported"
"""Holds all judgments that do not come with a campaign of their own."""

_ANSWER = "place judge kind scores spans comment seconds"
_INCOMING = """
CREATE TEMPORARY TABLE incoming (
    place int, judge bigint, kind text, scores jsonb, spans jsonb, comment text, seconds float8,
    criterion bigint, number int, document int, submission bigint,
    item bigint, state text DEFAULT 'done', answered timestamptz)"""
_SAME_ITEM = """i.campaign_id = %(campaign)s AND i.criterion_id = n.criterion
    AND i.number = n.number AND (i.panels -> 0 -> 0)::bigint = n.submission"""
_ADD_ITEMS = f"""
WITH added AS (
    INSERT INTO judging_item (campaign_id, criterion_id, position, number, document_number, panels,
                              content, blind, open, returned)
    SELECT %(campaign)s, criterion, %(items)s + row_number() OVER (ORDER BY min(place)), number,
           document, jsonb_build_array(jsonb_build_array(submission)), '{{}}', false, 0, false
    FROM incoming n
    WHERE item IS NULL AND NOT EXISTS (SELECT FROM judging_item i WHERE {_SAME_ITEM})
    GROUP BY criterion, number, document, submission ORDER BY min(place)
    RETURNING criterion_id)
SELECT criterion_id, count(*) FROM added GROUP BY criterion_id"""
# A spreadsheet keeps 15 digits of a score. A bare score takes no remarks from the same score.
_SAME_ANSWER = """a.state = m.state
    AND (m.spans, m.comment) IN ((a.spans, a.comment), ('[]'::jsonb, '')) AND (
    a.scores = m.scores OR (jsonb_array_length(a.scores) = 1 AND jsonb_array_length(m.scores) = 1
                            AND abs((a.scores -> 0)::float8 - (m.scores -> 0)::float8) < 1e-9))"""
# A judge's second rating of an item is a repeat. The nth of a kind revises the nth that is stored.
_MERGE = f"""
WITH placed AS (
    SELECT i.id AS item, place, judge, kind, scores, spans, comment, seconds, state, answered
    FROM incoming n JOIN judging_item i ON {_SAME_ITEM}
    UNION ALL
    SELECT item, place, judge, kind, scores, spans, comment, seconds, state, answered
    FROM incoming WHERE item IS NOT NULL),
sent AS (
    SELECT place, item, judge, scores, spans, comment, seconds, state, answered,
           CASE WHEN kind = 'first' AND row_number() OVER same > 1 THEN 'repeat' ELSE kind END kind
    FROM placed WINDOW same AS (PARTITION BY item, judge, kind ORDER BY place)),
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
    SET scores = m.scores, spans = m.spans, comment = m.comment, state = m.state,
        updated = coalesce(m.answered, %(now)s), imports = %(imports)s::jsonb,
        history = a.history || jsonb_build_object(
            'scores', a.scores, 'spans', a.spans, 'comment', a.comment, 'state', a.state,
            'at', a.updated, 'imports', a.imports)
    FROM matched m WHERE a.id = m.id AND NOT ({_SAME_ANSWER})
    RETURNING 1),
added AS (
    INSERT INTO judging_assignment (item_id, judge_id, sequence, kind, state, rotation, scores,
                                    spans, comment, seconds, history, updated, imports)
    SELECT item, judge, j.sequence + row_number() OVER (PARTITION BY judge ORDER BY place), kind,
           m.state, 0, scores, spans, comment, m.seconds, '[]', coalesce(answered, %(now)s),
           %(imports)s::jsonb
    FROM matched m JOIN judging_judge j ON j.id = judge WHERE m.id IS NULL ORDER BY place
    RETURNING 1),
repeated AS (
    UPDATE judging_assignment a SET imports = a.imports || %(imports)s::jsonb FROM matched m
    WHERE a.id = m.id AND {_SAME_ANSWER}
        AND (EXISTS (SELECT FROM added) OR EXISTS (SELECT FROM revised)))
SELECT (SELECT count(*) FROM added), (SELECT count(*) FROM revised)"""
_NOTE_TIES = """
UPDATE judging_item SET content = jsonb_set(
    content, '{imports}', coalesce(content -> 'imports', '[]') || %(imports)s::jsonb)
WHERE id = ANY(%(items)s)"""


@dataclass
class Person:
    """A judge as a file describes them."""

    name: str
    group: str = ""
    simulated: bool = False
    excluded: bool | None = None


class Located(NamedTuple):
    """A score of one version, for the plain campaign."""

    rating: Rating
    submission: int
    number: int
    document_number: int


class Restored(NamedTuple):
    """An answer to an item that is stored."""

    campaign: str
    item: int
    rating: Rating
    scores: list[float]
    state: str
    time: datetime.datetime | None


def folded(name: str) -> str:
    """What the spellings of one name share."""
    return as_typed(name).casefold()


class Roster:
    """One campaign's judges. `Anna` and `anna` are one, unless both were stored as two before."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.exact = {judge.name: judge for judge in campaign.judges.all()}
        self.alike = {folded(name): judge for name, judge in reversed(self.exact.items())}
        self.groups = {folded(judge.group): judge.group for judge in self.exact.values()}

    def judge_for(self, person: Person) -> Judge:
        """One who is stored keeps their group, and stays in or out of the results."""
        if known := self.exact.get(person.name) or self.alike.get(folded(person.name)):
            return known
        group = self.groups.setdefault(folded(person.group), person.group)
        judge = services.add_judge(self.campaign, person.name, group, person.simulated)
        if person.excluded:
            judge.excluded = True
            judge.save(update_fields=["excluded"])
        self.alike[folded(person.name)] = judge
        return judge


class Intake:
    """One import, into campaigns that are locked. Needs a transaction."""

    def __init__(
        self,
        campaigns: dict[str, Campaign],
        criteria: dict[tuple[str, str], Criterion],
        judges: dict[tuple[str, str], Judge],
        file: str,
    ) -> None:
        """`criteria` and `judges` go by their campaign's name and their own, as the file has it."""
        self.criteria = criteria
        self.judges = judges
        self.plain = campaigns.get(PLAIN_CAMPAIGN)
        # An import is listed under one campaign, and its answers name it in all of them.
        listed_under = self.plain or next(iter(campaigns.values()))
        self.entry = listed_under.imports.create(file=file, imported_by=actor_name())
        self._imports = json.dumps([str(self.entry.pk)])
        self.count = 0
        with connection.cursor() as cursor:
            cursor.execute(_INCOMING)

    def stage(self, ratings: Iterable[Located]) -> None:
        submissions = set[int]()
        for batch in in_batches(ratings):
            rows = (self._plain_row(located) for _, located in batch)
            copy_rows("incoming", f"{_ANSWER} criterion number document submission", rows)
            submissions.update(located.submission for _, located in batch)
        if self.plain:
            _enter(self.plain, submissions)

    def _plain_row(self, located: Located) -> tuple[object, ...]:
        rating, submission, number, document = located
        answer = self._answer(PLAIN_CAMPAIGN, rating, f"[{rating.score}]")
        criterion = self.criteria[PLAIN_CAMPAIGN, rating.criterion]
        return *answer, criterion.pk, number, document, submission

    def stage_restored(self, answers: Iterable[Restored]) -> None:
        rows = [
            (*self._answer(x.campaign, x.rating, json.dumps(x.scores)), x.item, x.state, x.time)
            for x in answers
        ]
        copy_rows("incoming", f"{_ANSWER} item state answered", rows)

    def _answer(self, campaign: str, rating: Rating, scores: str) -> tuple[object, ...]:
        self.count += 1
        judge = self.judges[campaign, rating.judge]
        spans = json.dumps(rating.spans) if rating.spans else "[]"
        return self.count, judge.pk, rating.kind, scores, spans, rating.comment, rating.seconds

    def note_items(self, campaign: Campaign, items: list[Item]) -> None:
        """That were added to the campaign."""
        _count_items(Counter(item.criterion_id for item in items).items())
        _enter(campaign, {version for item in items for panel in item.panels for version in panel})

    def note_ties(self, items: list[int]) -> None:
        """A tie has no answer to name the imports that gave it, so its item does."""
        with connection.cursor() as cursor:
            cursor.execute(_NOTE_TIES, {"imports": self._imports, "items": items})

    def merge(self) -> tuple[int, int]:
        """How many of those staged were added, and how many revised."""
        judges = list({judge.pk for judge in self.judges.values()})
        values: dict[str, Any] = {
            "campaign": self.plain and self.plain.pk,
            "judges": judges,
            "now": timezone.now(),
            "imports": self._imports,
        }
        with connection.cursor() as cursor:
            # The planner has no statistics of rows this new, and would loop over them pairwise.
            cursor.execute("ANALYZE incoming; SET LOCAL enable_nestloop = off")
            if self.plain:
                cursor.execute(_ADD_ITEMS, values | {"items": counts.progress(self.plain)["items"]})
                _count_items(cursor.fetchall())
            cursor.execute(_MERGE, values)
            self.entry.added, self.entry.revised = cursor.fetchone()
            cursor.execute("DROP TABLE incoming; RESET enable_nestloop")
        if self.entry.added or self.entry.revised:
            counts.recount(Judge.objects.filter(pk__in=judges))
            self.entry.save(update_fields=["added", "revised"])
        return self.entry.added, self.entry.revised


def _count_items(added: Iterable[tuple[int, int]]) -> None:
    for criterion, count in added:
        Criterion.objects.filter(pk=criterion).update(item_count=F("item_count") + count)


def _enter(campaign: Campaign, submissions: set[int]) -> None:
    for submission in submissions:
        campaign.entrants.get_or_create(submission_id=submission)
