"""The order of versions, and what a second upload may change about one."""

import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalhub.exchange import imports
from evalhub.scores.results import leaderboard
from evalhub.systems.editing import edit_version
from evalhub.systems.models import System, Version
from evalhub.systems.services import ensure_version
from scoring import InputError
from tests.service.conftest import GOOD, POOR, make_corpus, submit

MAY, JUNE = datetime.date(2026, 5, 1), datetime.date(2026, 6, 1)


def labels(system="mt"):
    return list(Version.objects.filter(system__name=system).values_list("label", flat=True))


def verdict(corpus):
    [sentence] = leaderboard(corpus)["verdicts"]
    return sentence.partition(" (")[0]


def test_a_version_that_is_deleted_and_uploaded_again_returns_to_its_place(corpus, api):
    _, second, _ = (submit(corpus, f"Acme@{n}", x) for n, x in enumerate([POOR, POOR, GOOD], 1))
    api.delete(f"/api/v1/versions/{second.version_id}/")
    submit(corpus, "Acme@2", POOR)
    assert verdict(corpus) == "Acme@3 is better than Acme@2"


@pytest.mark.parametrize(
    ("uploaded", "ordered"),
    [
        ("step-30000 step-9000 step-28000", "step-9000 step-28000 step-30000"),
        ("v1.10 V1.9 v1.9.1 v2", "V1.9 v1.9.1 v1.10 v2"),
        ("2027-01-04.2 2026-12-28 2027-01-04", "2026-12-28 2027-01-04 2027-01-04.2"),
        ("1 3 hotfix 2", "1 2 3 hotfix"),
        ("old new best", "old new best"),
        ("9a12345 1a12345", "9a12345 1a12345"),
        ("28.12.2026 04.01.2027", "28.12.2026 04.01.2027"),
        ("Q4-2026 Q1-2027", "Q4-2026 Q1-2027"),
    ],
)
def test_labels_go_by_their_numbers_where_those_are_an_order(project, uploaded, ordered):
    for label in uploaded.split():
        ensure_version(project, f"mt@{label}")
    assert labels() == ordered.split()


def test_numbered_labels_end_in_order_however_they_arrive(project):
    @settings(max_examples=20)
    @given(st.lists(st.integers(0, 10**6), min_size=1, max_size=6))
    def check(steps):
        System.objects.all().delete()
        for step in steps:
            ensure_version(project, f"mt@step{step}")
            ensure_version(project, f"other@{step}")
        assert labels() == [f"step{step}" for step in sorted(set(steps))]

    check()


def test_a_date_that_is_given_counts_before_the_label(project):
    ensure_version(project, "mt@1", date=JUNE)
    second = ensure_version(project, "mt@2", date=MAY)
    assert labels() == ["2", "1"]
    edit_version(second, date=JUNE)
    assert labels() == ["1", "2"]


def test_a_corrected_label_moves_its_version(project):
    _, typo = ensure_version(project, "mt@28000"), ensure_version(project, "mt@3000")
    edit_version(typo, label="30000")
    assert labels() == ["28000", "30000"]


def test_a_managers_order_holds_through_later_uploads_and_renaming(corpus, api):
    first, second = submit(corpus, "mt@1", GOOD), submit(corpus, "mt@2", POOR)
    path = f"/api/v1/versions/{first.version_id}/"
    api.patch(path, {"after": second.version_id}, "application/json")
    assert verdict(corpus) == "mt@1 is better than mt@2"
    api.patch(path, {"label": "0"}, "application/json")
    submit(corpus, "mt@3", GOOD)
    assert labels() == ["2", "0", "3"]


def test_a_version_cannot_follow_another_systems(project):
    with pytest.raises(InputError, match="only after another version of mt"):
        edit_version(ensure_version(project, "mt@1"), after=ensure_version(project, "other@1"))


@pytest.mark.parametrize("detail", [{"date": MAY}, {"note": "new"}, {"metadata": {"beam": 4}}])
def test_an_upload_on_a_second_corpus_leaves_the_version_as_it_is(project, corpus, detail):
    submit(corpus, "mt@1", POOR)
    submit(corpus, "mt@2", GOOD)
    before = list(Version.objects.values())
    stored = imports.submit(make_corpus(project, "dogs"), "mt@2", translations=GOOD, **detail)
    assert (stored.created, list(Version.objects.values())) == (True, before)
    assert f"also on cats, so it keeps its own {next(iter(detail))}" in stored.notices[0]


@pytest.mark.parametrize("name", ["mt@1", "mt@2"])
def test_an_upload_cannot_make_a_machine_system_human(project, corpus, name):
    submit(corpus, "mt@1", POOR)
    with pytest.raises(InputError, match="mt is a machine system"):
        submit(make_corpus(project, "dogs"), name, GOOD, human=True)
    assert (System.objects.get().is_human, labels()) == (False, ["1"])


def test_an_upload_of_the_same_text_says_what_else_it_changed(corpus):
    def outcome(**details):
        return imports.submit(corpus, "mt@1", translations=GOOD, **details).outcome

    assert [outcome(), outcome(note="a"), outcome(note="a")] == [
        "Stored.",
        "The text was stored already. Changed: note.",
        "That was stored already.",
    ]
