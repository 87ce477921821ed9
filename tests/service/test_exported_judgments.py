"""EvalHub's own export of judgments, imported into its corpus and into a copy of that."""

import csv
import io
import random

import numpy as np
import pytest
from django.utils import timezone

from evalhub.exchange.judgment_exports import judgments_file
from evalhub.exchange.judgments import import_judgments
from evalhub.judging import counts
from evalhub.judging.analysis.results import judgments
from evalhub.judging.imported.withdrawal import ImportRemoval
from evalhub.judging.models import Assignment, Campaign, Item, Judge, JudgmentImport
from evalhub.judging.setup import services
from scoring import InputError
from tests.service.conftest import GOOD, POOR, SIZE, make_corpus, submit
from tests.support import file_of

OUTPUTS = {"mt@1": POOR, "mt@2": GOOD[:30] + POOR[30:], "other@1": GOOD[:10] + POOR[10:]}
RELEASED_COLUMNS = 21


def with_versions(corpus):
    for name, lines in OUTPUTS.items():
        submit(corpus, name, lines)
    return corpus


def answer(campaign, first=0, last=None):
    """Every judge answers those items that need one, now and then with a repeat or a control."""
    chance = random.Random(f"{campaign} {first}")
    items = list(campaign.items.filter(open__gt=0).order_by("pk"))[first:last]
    for judge in campaign.judges.all():
        checks = [(x, kind) for x in items[::4] for kind in ("repeat", "control")]
        work = [(item, "first") for item in items] + checks
        Assignment.objects.bulk_create(
            Assignment(
                item=item,
                judge=judge,
                sequence=judge.sequence + turn,
                kind=kind,
                seconds=chance.randrange(20, 90) / 10,
                updated=timezone.now(),
                **any_answer(item, chance),
            )
            for turn, (item, kind) in enumerate(work, 1)
        )
    counts.recount(campaign.judges.all())


def any_answer(item, chance):
    protocol = item.criterion.protocol
    if chance.random() < 0.05:
        return {"state": "skipped", "comment": "=unclear, to me"}
    given = {"state": "late" if chance.random() < 0.05 and protocol.widget == "scale" else "done"}
    if protocol.widget == "pair":
        return given | {"scores": chance.choice([[100, 0], [50, 50], [0, 100]])}
    if protocol.widget == "mqm":
        error = {"start": 0, "end": 1, "severity": "major", "category": "Other"}
        spans = [error] * chance.randrange(3)
        return given | {"scores": [protocol.penalty(spans)], "spans": spans}
    return given | {"scores": [chance.randint(protocol.low, protocol.high) for _ in item.panels]}


def campaign_on(corpus, name, criteria, **settings):
    judges = ["Anna:business", "Ben:students", "careless"]
    return services.create_campaign(corpus, name, criteria, judges=judges, **settings)


@pytest.fixture
def original(corpus):
    with_versions(corpus)
    tone = {"name": "tone", "question": "Is it polite?", "low": 1, "high": 3}
    answer(campaign_on(corpus, "all", ["fluency", "usability", "mqm", tone], sample=12))
    answer(campaign_on(corpus, "unfinished", ["pairwise", "fluency"], sample=40), last=25)
    two = {"versions": ["mt@1", "mt@2"], "changed_only": True, "sample": 10}
    answer(campaign_on(corpus, "update", ["fluency", "pairwise"], **two))
    some = {"among": np.arange(SIZE) < 6, "selection": "what was rejected"}
    answer(campaign_on(corpus, "review", ["fluency"], **some))
    Assignment.objects.filter(state="late").exclude(kind="first").update(state="done")
    counts.recount(Judge.objects.all())
    rows = [f"mt@2,{n},Anna,z,{(n - 3.5) / 7}" for n in range(1, 9)] + ["mt@1,1,Ben,fluency,2"]
    import_judgments(corpus, file_of(["system,segment,judge,criterion,score", *rows], "t.csv"))
    Judge.objects.filter(name="careless").update(excluded=True)
    return corpus


@pytest.fixture
def copy(project):
    return with_versions(make_corpus(project, "copy"))


def exported(corpus, kind="csv", campaign=None):
    export = judgments_file(corpus, kind, campaign)
    return file_of(b"".join(export.chunks), f"export.{export.suffix}")


def edited(file, change):
    header, *rows = csv.reader(io.StringIO(file.rewound().read().decode("utf-8-sig")))
    buffer = io.StringIO()
    csv.writer(buffer).writerows(change(header, rows))
    return file_of(buffer.getvalue(), "edited.csv")


def as_released(file):
    def change(header, rows):
        return [row[:RELEASED_COLUMNS] for row in [header, *rows] if "identical" not in row]

    return edited(file, change)


def plain(value):
    """Without ids, the order of judges, or the last digits."""
    if isinstance(value, dict):
        return {
            key: sorted(map(str, plain(part))) if key in ("judges", "notes") else plain(part)
            for key, part in value.items()
            if key not in ("id", "submission", "corpus")
        }
    if isinstance(value, list):
        return [plain(part) for part in value]
    return round(value, 8) + 0.0 if isinstance(value, float) else value


def all_results(corpus):
    campaigns = {one.name: one for one in corpus.campaigns.all()} | {"": None}
    return {name: plain(judgments(corpus, one)) for name, one in campaigns.items()}


def everything():
    models = (Campaign, Item, Judge, Assignment, JudgmentImport)
    return [list(model.objects.order_by("pk").values()) for model in models]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl", "text"])
def test_in_its_own_corpus_it_changes_nothing(original, kind):
    before = everything()
    imported = import_judgments(original, exported(original, kind))
    assert imported == (0, 0, Assignment.objects.count(), [])
    assert everything() == before


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl", "text"])
def test_in_a_copy_it_gives_the_originals_results(original, copy, kind):
    import_judgments(copy, exported(original, kind))
    assert all_results(copy) == all_results(original)


def test_the_order_of_its_rows_does_not_matter(original, copy):
    def by_version(header, rows):
        return [header, *sorted(rows, key=lambda row: row[5:8], reverse=True)]

    import_judgments(copy, edited(exported(original), by_version))
    assert all_results(copy) == all_results(original)


def test_a_second_import_into_the_copy_changes_nothing(original, copy):
    first = import_judgments(copy, exported(original))
    assert import_judgments(copy, exported(original))[:3] == (0, 0, first.added)


def test_the_copys_export_is_known_to_the_original(original, copy):
    first = import_judgments(copy, exported(original))
    assert import_judgments(original, exported(copy)) == (0, 0, first.added, [])


def test_taking_it_back_leaves_only_what_the_copy_had(original, copy):
    import_judgments(copy, file_of(["system,segment,judge,fluency", "other,1,Cem,4"], "t.csv"))
    before = all_results(copy)
    import_judgments(copy, exported(original))
    gone = ImportRemoval(JudgmentImport.objects.last()).carry_out()
    assert (gone["goes"]["campaigns"], all_results(copy)) == (4, before)


@pytest.mark.parametrize("taken_back", [0, 1], ids=["the earlier", "the later"])
def test_taking_back_one_of_two_exports_leaves_the_other(corpus, copy, taken_back):
    campaign, results = campaign_on(with_versions(corpus), "c", ["pairwise"]), []
    for first, last in [(0, 10), (10, None)]:
        answer(campaign, first, last)
        import_judgments(copy, exported(corpus))
        results.append(all_results(corpus))
    ImportRemoval(JudgmentImport.objects.all()[taken_back]).carry_out()
    assert all_results(copy) == results[1 - taken_back]
    ImportRemoval(JudgmentImport.objects.get()).carry_out()
    assert not copy.campaigns.exists()


def test_an_earlier_export_brings_no_excluded_judge_back(original):
    file = exported(original)
    Judge.objects.filter(name="Anna").update(excluded=True)
    before = all_results(original)
    import_judgments(original, file)
    assert all_results(original) == before


def test_a_file_does_not_overwrite_what_a_judge_answered_here(original):
    file = exported(original)
    revised = Assignment.objects.filter(item__criterion__name="tone", state="done").first()
    Assignment.objects.filter(pk=revised.pk).update(scores=[revised.scores[0] % 3 + 1])
    before = everything()
    assert "1 of its judgments differ" in import_judgments(original, file).notices[0]
    assert everything() == before


def test_another_campaign_of_the_same_name_is_not_taken_for_stored(original, copy):
    campaign_on(copy, "all", ["fluency"])
    with pytest.raises(InputError, match="has a campaign all, but not this judgment in it"):
        import_judgments(copy, exported(original))


def test_it_is_refused_where_a_version_of_that_name_has_other_text(original, project):
    other = make_corpus(project, "other")
    for name in OUTPUTS:
        submit(other, name, GOOD)
    with pytest.raises(InputError, match=r"it judges 'a cat .*but segment .* is 'the cat"):
        import_judgments(other, exported(original))


def test_a_preference_that_lost_one_side_is_refused(original, copy):
    def without_a_version(header, rows):
        return [header, *(row for row in rows if row[5:7] != ["mt", "1"])]

    file = exported(original, campaign=original.campaigns.get(name="update"))
    with pytest.raises(InputError, match="Have rows been removed"):
        import_judgments(copy, edited(file, without_a_version))
    assert not copy.campaigns.exists()


@pytest.mark.parametrize("protocol", ["{", "[]", '{"low": "a"}', '{"weights": []}', '{"x": 1}'])
def test_a_damaged_protocol_is_refused(corpus, copy, protocol):
    answer(campaign_on(with_versions(corpus), "c", ["da"], sample=1))
    file = edited(exported(corpus), lambda header, rows: [header, [*rows[0][:-1], protocol]])
    with pytest.raises(InputError, match="line 2: its protocol is not as EvalHub wrote it"):
        import_judgments(copy, file)


def test_an_export_of_the_first_release_changes_nothing_in_its_own_corpus(original):
    imported = import_judgments(original, as_released(exported(original)))
    assert imported[:3] == (0, 0, Assignment.objects.count())


def test_an_export_of_the_first_release_is_pooled_only_when_told(original, copy):
    campaign = original.campaigns.get(name="all")
    file = as_released(exported(original, campaign=campaign))
    with pytest.raises(InputError, match="--whole-corpus or --no-whole-corpus"):
        import_judgments(copy, file)
    import_judgments(copy, file, whole_corpus=False)
    assert judgments(copy)["criteria"] == {}
    theirs, ours = all_results(original)["all"]["criteria"], all_results(copy)["all"]["criteria"]
    assert [ours[name] == theirs[name] for name in ("fluency", "usability", "mqm")] == [True] * 3


def test_a_campaigns_download_holds_only_that_campaign(original, api, pages):
    campaign = original.campaigns.get(name="update")
    for client, path in [
        (pages, f"/admin/corpus/{original.pk}/export/?judgments&"),
        (api, f"/api/v1/corpora/{original.pk}/export-judgments/?"),
    ]:
        text = client.get(f"{path}type=csv&campaign={campaign.pk}").getvalue().decode("utf-8-sig")
        assert {row["campaign"] for row in csv.DictReader(io.StringIO(text))} == {"update"}


def test_a_campaign_of_another_corpus_is_not_found(corpus, copy, api, pages):
    query = f"type=csv&campaign={campaign_on(copy, 'c', ['da'], sample=1).pk}"
    assert pages.get(f"/admin/corpus/{corpus.pk}/export/?judgments&{query}").status_code == 404
    assert api.get(f"/api/v1/corpora/{corpus.pk}/export-judgments/?{query}").status_code == 404
