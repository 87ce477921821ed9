import html
import random
import re

import pytest

from evalhub.calibration import services as calibration
from evalhub.calibration.tasks import calibrate
from evalhub.comparing.results import compare
from evalhub.comparing.texts import pair_named
from evalhub.corpora.references import correct_one
from evalhub.exchange.judgments import import_judgments
from evalhub.exchange.scores import import_scores
from evalhub.formats.files import InputFile
from evalhub.jobs.models import Job
from evalhub.scores.results import leaderboard
from evalhub.systems.services import changed_segments
from scoring.checks.faults import faults_of
from scoring.text.words import words_of
from tests.service.conftest import GOOD, POOR, REFERENCE, SIZE, make_corpus, run_jobs, submit
from tests.support import file_of, lines_of


@pytest.mark.parametrize("system", ["system1", "system2"])
def test_the_white_papers_dictionary_updates_are_gains(project, data, system):
    folder = data / "ltv-whitepaper"
    corpus = make_corpus(
        project, source=None, references=[InputFile.open(folder / "reference.en")], docs=None
    )
    for label in ("before", "after"):
        submit(corpus, f"mt@{label}", lines_of(folder / f"{system}-{label}.en"))
    found = compare(pair_named(corpus, "mt@before", "mt"))
    assert found["verdict"].startswith("mt@after is better than mt@before")
    assert {one["change"] for one in found["metrics"].values()} == {"better"}
    assert all(one["low"] < one["delta"] < one["high"] for one in found["metrics"].values())
    itself = compare(pair_named(corpus, "mt", "mt"))
    assert (itself["changed_segments"], {one["p_value"] for one in itself["metrics"].values()}) == (
        0,
        {1},
    )


def test_a_dictionary_update_is_explained_entry_by_entry(api, corpus):
    old = [line.replace("mat", "rug").replace("cat", "feline") for line in REFERENCE]
    new = ["", *(line.replace("cat", "feline") for line in REFERENCE[1:])]
    submit(corpus, "mt@1", old, glossary=file_of(["Katze\tcat", "Matte\trug"]))
    submit(corpus, "mt@2", new, glossary=file_of(["Katze\tcat", "Matte\tmat", "Hund\tdog"]))
    path = f"/api/v1/corpora/{corpus.pk}/{{}}/?old=mt@1&new=mt@2"
    found = api.get(path.format("compare")).json()
    assert (found["metrics"]["terms"]["old"], found["metrics"]["terms"]["new"]) == (
        0,
        pytest.approx(100 * 59 / 120),
    )
    entries = [
        (e["source"], e["change"], e["segments"], e["used_before"], e["used_after"])
        for e in found["glossary"]
    ]
    assert entries == [("matte", "changed", 60, 0, 59), ("hund", "added", 0, 0, 0)]
    assert found["gained"][0] == {"text": "on the mat", "count": 59}
    assert found["checks"]["empty"] == {"old": 0, "new": 1}
    assert sum(part["size"] for part in found["domains"]) == SIZE
    worst, second = api.get(path.format("changes")).json()["results"][:2]
    assert (worst["number"], worst["faults"]) == (1, ["empty"])
    assert [piece["text"] for piece in second["old"] + second["new"] if piece["changed"]] == [
        "rug",
        "mat",
    ]
    assert (
        api.get(path.format("changes") + "&search=NUMMER 7 &show=better&domain=news").json()[
            "count"
        ]
        == 1
    )


def test_a_version_that_is_worse_everywhere_wins_nowhere(api, corpus):
    submit(corpus, "mt@1", GOOD)
    submit(corpus, "mt@2", POOR)
    assert (
        api.get(f"/api/v1/corpora/{corpus.pk}/changes/?old=mt@1&new=mt@2&show=better").json()[
            "count"
        ]
        == 0
    )


def test_a_salient_word_that_is_still_missed_is_a_candidate(project):
    reference = ["the opec cut output", "the opec met today", *["the rain fell today"] * 18]
    corpus = make_corpus(
        project,
        source=None,
        references=[file_of(reference)],
        docs=file_of([n // 2 for n in range(20)]),
    )
    submit(
        corpus, "mt@1", [line.replace("opec", "cartel").replace("the ", "") for line in reference]
    )
    assert compare(pair_named(corpus, "mt", "mt"))["missed_words"] == [{"text": "opec", "count": 2}]


def test_a_large_corpus_is_sampled_but_counted_whole(corpus, monkeypatch):
    monkeypatch.setattr("evalhub.comparing.texts.MOST_SEGMENTS", 10)
    submit(corpus, "mt@1", POOR)
    submit(corpus, "mt@2", GOOD)
    found = compare(pair_named(corpus, "mt@1", "mt@2"))
    assert (found["changed_segments"], sum(part["size"] for part in found["lengths"])) == (SIZE, 10)
    assert "sample of 10" in found["notes"][0]


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("Preis: 1.250,50 €", "Price: €1,250.50", []),
        ("Preis: 15 €", "Price: €50", ["numbers"]),
        ("Drücke <b>{key}</b>", "Press <b>{Taste}</b>", ["markup"]),
        ("100% sicher, %s", "100% safe, %s", []),
        ("Danke", "thank you thank you thank you thank you", ["repetition"]),
        ("Danke", "Danke", ["untranslated"]),
        ("42", "42", []),
    ],
)
def test_faults(source, output, expected):
    assert faults_of(source, [], output, words_of(output)) == expected


def test_a_translation_that_is_empty_on_one_side_has_changed(corpus):
    old = submit(corpus, "mt@1", ["", "", "a", "a", *GOOD[4:]])
    new = submit(corpus, "mt@2", ["", "a", "", "b", *GOOD[4:]])
    assert changed_segments(old, new).tolist() == [2, 3, 4]


def test_each_bar_of_a_comparison_lists_its_own_segments(api, pages, corpus):
    submit(corpus, "mt@1", [line.replace("number 7 ", "") for line in REFERENCE])
    submit(corpus, "mt@2", [line.replace("mat", "rug") for line in REFERENCE[:3]] + REFERENCE[3:])

    def numbers(query):
        reply = api.get(f"/api/v1/corpora/{corpus.pk}/changes/?old=mt@1&new=mt@2&{query}")
        return sorted(row["number"] for row in reply.json()["results"])

    assert numbers("document=doc0") == [1, 2]
    assert (numbers("length=1-9"), numbers("length=50%2B")) == ([1, 2, 3, 8], [])
    assert (numbers("frequency=1"), numbers("frequency=100%2B")) == ([8], [])
    path = f"/admin/corpus/{corpus.pk}/compare/"
    link = re.search(r'href="(\?[^"]*document=doc0)#', pages.get(path).text)[1]
    assert "Segments: 2<" in pages.get(path + html.unescape(link)).text


def test_a_page_leaves_the_comparison_of_a_large_corpus_to_a_job(pages, corpus, monkeypatch):
    submit(corpus, "mt@1", POOR)
    submit(corpus, "mt@2", GOOD)
    monkeypatch.setattr(type(corpus), "is_small", False)
    path = f"/admin/corpus/{corpus.pk}/compare/"
    assert "data-unfinished" in pages.get(path).text
    run_jobs()
    assert "mt@2 is better than mt@1" in pages.get(path).text


@pytest.fixture
def judged(corpus):
    """Seven versions of rising quality, six of them judged, and an imported metric of noise."""
    chance, ratings, noise = (
        random.Random(0),
        ["system,segment,judge,criterion,score"],
        ["system;segment;score"],
    )
    for version in range(7):
        good = [chance.random() < (version + 1) / 8 for _ in range(SIZE)]
        submit(corpus, f"mt@{version}", [(POOR, GOOD)[g][n] for n, g in enumerate(good)])
        noise += [f"mt@{version};{n};0,{chance.randrange(100):02}" for n in range(1, SIZE + 1)]
        ratings += [
            f"mt@{version},{n},a,usability,{1 + 3 * g + chance.randrange(2)}"
            for n, g in enumerate(good, 1)
            if version != 3
        ]
    import_judgments(corpus, file_of(ratings, "j.csv"))
    import_scores(corpus, "Noise", file_of(noise, "s.csv"))
    calibration.refresh_all()
    run_jobs()
    return corpus


def test_calibration_recommends_a_metric_and_estimates_an_unjudged_version(pages, judged):
    study = calibration.stored(judged)
    rows = {(row["metric"], row["level"]): row for row in study["correlations"]}
    assert [rows["ter", level]["n"] for level in ("system", "document", "segment")] == [6, 180, 360]
    assert rows["ter", "segment"]["pearson"] > 0.8  # turned round, as lower is better
    assert abs(rows["noise", "segment"]["pearson"]) < 0.15
    advice = study["recommended"]["usability"]
    assert "noise" not in [advice["metric"], *advice["as_good"]]
    [estimate] = study["estimates"]
    assert (estimate["version"], estimate["estimate"]) == ("mt@3", pytest.approx(3, abs=0.5))
    assert "estimate from" in pages.get(f"/admin/corpus/{judged.pk}/").text
    assert re.search(
        r"only\s+6\s+points", pages.get(f"/admin/corpus/{judged.pk}/calibration/").text
    )
    assert (
        compare(pair_named(judged, "mt@0", "mt@6"))["criteria"]["usability"]["change"] == "better"
    )


def test_past_its_limit_calibration_samples_all_but_the_system_level(judged, monkeypatch):
    def chrf():
        return [
            row for row in calibration.stored(judged)["correlations"] if row["metric"] == "chrf"
        ]

    whole = chrf()
    monkeypatch.setattr("evalhub.calibration.tasks.MOST_UNITS", 40)
    calibrate(lambda share: None, judged.pk)
    assert [row["n"] for row in chrf()] == [6, 120, 240]
    assert chrf()[0]["pearson"] == whole[0]["pearson"]
    assert calibration.stored(judged)["sampled"] == {"usability": 40}


def test_calibration_is_redone_only_when_its_inputs_change(judged):
    assert calibration.refresh(judged) == []
    import_judgments(
        judged, file_of("system,segment,judge,criterion,score\nmt@3,1,b,usability,5\n", "j.csv")
    )
    assert calibration.stored(judged)["stale"]
    assert [job.state for job in calibration.refresh(judged)] == [Job.State.QUEUED]


def test_imported_scores_work_as_any_metric_even_with_no_reference(project):
    corpus = make_corpus(project, references=[])
    rows = ["system,segment,score"]
    for version, value in [("a@1", -0.5), ("b@1", 2)]:
        submit(corpus, version, GOOD)
        rows += [f"{version},{n},{value + n % 2}" for n in range(1, SIZE + 1)]
    import_scores(corpus, "errors", file_of(rows, "s.csv"), lower_is_better=True)
    ranked = [
        (e["system"], e["cluster"], e["scores"]["errors"]["score"])
        for e in leaderboard(corpus, "errors", "news")["systems"]
    ]
    assert ranked == [("a", 1, 0), ("b", 2, 2.5)]


def test_a_study_and_its_estimates_go_with_the_last_campaign(judged, api, pages):
    api.delete(f"/api/v1/campaigns/{judged.campaigns.get().pk}/?judgments=360")
    assert calibration.stored(judged) == {"correlations": [], "estimates": [], "stale": True}
    assert "estimate from" not in pages.get(f"/admin/corpus/{judged.pk}/").text


def test_a_stale_study_gives_no_estimates(judged):
    correct_one(judged.references.get(), 1, "changed")
    judged.refresh_from_db()
    assert calibration.estimates(judged) == calibration.stored(judged)["estimates"] == []


def test_a_new_version_gets_its_estimate_with_no_new_study(judged):
    submit(judged, "mt@7", GOOD)
    assert [one["version"] for one in calibration.estimates(judged)] == ["mt@3", "mt@7"]
