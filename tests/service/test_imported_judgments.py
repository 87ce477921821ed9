"""Public judgments give their published figures."""

from statistics import mean

import pytest

from evalhub.exchange import imports
from evalhub.exchange.judgment_exports import judgments_file
from evalhub.exchange.judgments import import_judgments
from evalhub.formats.files import InputFile
from evalhub.judging.analysis.results import judgments
from evalhub.judging.models import Assignment
from scoring import InputError
from tests.service.conftest import GOOD, POOR, make_corpus, submit
from tests.support import file_of, lines_of

HEADER = "system,segment,judge,criterion,score\n"


def by_system(corpus, criterion):
    return {entry["system"]: entry for entry in judgments(corpus)["criteria"][criterion]["systems"]}


def figures(text):
    words = text.split()
    return dict(zip(words[::2], map(float, words[1::2]), strict=True))


def test_mqm_brings_its_corpus_and_gives_the_published_means(project, data):
    file = InputFile.open(data / "mqm-ted-en-de/mqm_ted_ende.tsv")
    corpus = imports.import_corpus(project, "ted", file=file, languages="en-de").corpus
    found = by_system(corpus, "mqm")
    assert (corpus.segment_count, corpus.document_count, found["ref"]["human"]) == (529, 5, True)
    assert {name: round(entry["mean"], 2) for name, entry in found.items()} == figures(
        "ref 0.91 Facebook-AI 1.06 Online-W 1.12 VolcTrans-AT 1.24 metricsystem3 1.44 "
        "VolcTrans-GLAT 1.49 HuaweiTSC 1.50 metricsystem1 1.63 metricsystem2 1.69 "
        "metricsystem5 1.72 UEdin 1.77 metricsystem4 1.78 Nemo 2.14 "
        "eTranslation 1.97"  # published as 1.96; the released rows come to 1.969
    )
    assert next(iter(found)) == "ref"
    assert sum(entry["errors"]["Style/Awkward"] for entry in found.values()) == 1491
    assert import_judgments(corpus, file)[:3] == (0, 0, 529 * 14)


@pytest.mark.parametrize("first_line", [0, 1], ids=["with its canary line", "without it"])
def test_wmt24_esa(project, data, first_line):
    folder = data / "wmt24/en-ja"
    expected = figures(
        "refA 93.0 Claude-3.5 92.1 ONLINE-B 91.6 Unbabel-Tower70B 91.1 CommandR-plus 91.1 "
        "Aya23 91.0 GPT-4 90.3 Gemini-1.5-Pro 90.3 IOL-Research 90.3 NTTSU 89.5 Team-J 88.4 "
        "Llama3-70B 87.2 IKUN-C 83.7"
    )
    source, reference, docs = (
        file_of(lines_of(next(folder.glob(f"{name}/*")))[first_line:])
        for name in ("sources", "references", "documents")
    )
    corpus = make_corpus(
        project, source=source, references=[reference], docs=docs, languages="en-ja"
    )
    for system in set(expected) - {"refA"}:
        imports.submit(
            corpus,
            system,
            translations=lines_of(folder / f"system-outputs/{system}.txt")[first_line:],
        )
    for path in sorted(folder.glob("human-esa/*.csv")):
        import_judgments(corpus, InputFile.open(path))
    found = by_system(corpus, "esa")
    assert sum(entry["n"] for entry in found.values()) == 8242
    assert {
        name: round(mean(entry["domains"].values()), 1) for name, entry in found.items()
    } == expected


def test_wmt22_direct_assessment(project, data):
    folder = data / "wmt22/de-en"
    references = [InputFile.open(path) for path in sorted(folder.glob("references/*"))]
    corpus = make_corpus(
        project, source=None, references=references, docs=InputFile.open(folder / "de-en.docs")
    )
    for path in folder.glob("system-outputs/*"):
        imports.submit(corpus, path.name.split(".")[-2], file=InputFile.open(path))
    documents = [line.split("\t")[1] for line in lines_of(folder / "de-en.docs")]
    line_of = sorted(range(len(documents)), key=documents.__getitem__)  # as its ids are ordered
    rows = [line.split() for line in lines_of(folder / "human-da/ad-deen-good-stnd-redup.csv")[1:]]
    table = [
        f"{r[6].partition('.')[0]},{line_of[int(r[9]) - 1] + 1},{r[1]},da,{r[10]},{r[8]}"
        for r in rows
    ]
    import_judgments(corpus, file_of([HEADER.strip() + ",type", *table], "da.csv"))
    published = [line.split() for line in lines_of(folder / "human-da/ad-sys-scores-de-en.csv")]
    z, name = (published[0].index(heading) for heading in ("Z.SCR", "SYS"))
    expected = {row[name].partition(".")[0]: float(row[z]) for row in published[1:]}
    # The released scores are z-scores already, so their mean is the published z.
    assert {s: entry["mean"] for s, entry in by_system(corpus, "da").items()} == pytest.approx(
        expected, abs=0.001
    )


def test_alpha_on_wmt12(project, data):
    scores = lines_of(data / "wmt12-qe/training_set_annotations/target_system.effort3scores")
    corpus = make_corpus(project, source=file_of(["x"] * len(scores)), references=[], docs=None)
    imports.submit(corpus, "moses", translations=["y"] * len(scores))
    rows = [
        f"moses,{n},{j},effort,{x}\n"
        for n, line in enumerate(scores, 1)
        for j, x in enumerate(line.split())
    ]
    import_judgments(corpus, file_of(HEADER + "".join(rows), "t.csv"), "1-5")
    alpha = judgments(corpus)["criteria"]["effort"]["alpha"]
    assert alpha == pytest.approx(
        {"interval": 0.597462, "ordinal": 0.609203, "nominal": 0.256869}, abs=1e-6
    )


@pytest.fixture
def judged(corpus):
    submit(corpus, "old", POOR)
    submit(corpus, "mt@2", GOOD)
    return lambda rows, **options: import_judgments(corpus, file_of(rows, "t.csv"), **options)


def test_an_items_judgments_are_averaged_before_the_items(corpus, judged):
    judged(HEADER + "mt,1,a,da,100\nmt,1,b,da,9\n")
    assert [by_system(corpus, "da")["mt"][key] for key in ("mean", "n", "version")] == [
        54.5,
        2,
        "2",
    ]
    judged("Scores\nJudge;System;Segment;Criterion;Score\n\na;mt;2;DA;0,5\n")
    assert by_system(corpus, "da")["mt"]["mean"] == 27.5


def test_criteria_never_mix_and_a_constant_judge_is_flagged(corpus, judged):
    scores = {"fluency": 5, "adequacy": 3, "usability": 1}
    judged(
        HEADER + "".join(f"mt,{n},a,{name},{x}\n" for name, x in scores.items() for n in (1, 2, 3))
    )
    criteria = judgments(corpus)["criteria"]
    assert {name: result["systems"][0]["mean"] for name, result in criteria.items()} == scores
    assert criteria["adequacy"]["systems"][0]["z"] == 0
    assert criteria["adequacy"]["judges"][0]["flags"] == ["gives every item the same score"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("mt,2,a,da,9999", "line 3: the score 9999 is outside"),
        ("mt,2,a,da,good", "line 3: the score 'good' is not a number"),
        ("mt,61,a,da,5", "line 3: cats has no segment '61'"),
        ("mt,0,a,da,5", "numbered from 1"),
        ("other,2,a,da,5", "line 3: 'other' has not been submitted"),
        ("mt,2,,da,5", "line 3: it has no judge"),
    ],
)
def test_a_bad_row_is_refused_and_nothing_is_stored(corpus, judged, row, message):
    with pytest.raises(InputError, match=message):
        judged(f"{HEADER}mt,1,a,da,0\n{row}\n")
    assert not corpus.campaigns.exists()


@pytest.mark.parametrize("escape", ["ud800", "u0000"])
def test_spans_that_the_database_cannot_hold_are_refused(judged, escape):
    spans = f'"[{{""severity"": ""\\{escape}""}}]"'
    with pytest.raises(InputError, match="line 2: its error spans cannot be read"):
        judged(f"{HEADER.strip()},spans\nmt,1,a,esa,5,{spans}\n")


def test_a_second_import_revises_and_keeps_the_history(judged):
    assert [judged(f"{HEADER}mt,1,a,da,{x}\n")[:3] for x in (0, 0, 7)] == [
        (1, 0, 0),
        (0, 0, 1),
        (0, 1, 0),
    ]
    assert [(one.scores, one.history[0]["scores"]) for one in Assignment.objects.all()] == [
        ([7], [0])
    ]


def test_appraises_short_and_python_style_exports(corpus, judged):
    judged("j,old+mt@2,3,TGT,deu,eng,10\nj,old,3,BAD,deu,eng,0\nj,old,4,TGT,eng,ces,99\n")
    judged("j,mt,1,TGT,deu,eng,20,doc0,False,\"{'start_i': 0, 'end_i': 3, 'severity': 'major'}\"\n")
    criteria = judgments(corpus)["criteria"]
    assert [entry["mean"] for entry in criteria["da"]["systems"]] == [10, 10]
    assert criteria["da"]["judges"][0]["controls_passed"] == 1
    assert criteria["esa"]["systems"][0]["errors"] == {"major": 1}


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl"])
def test_an_export_imports_again_as_the_same_judgments(corpus, judged, kind):
    judged(HEADER + "old,1,=a,da,90\nmt@2,1,=a,da,0\nmt@2,1,=a,da,5\n")
    content = b"".join(judgments_file(corpus, kind).chunks)
    assert import_judgments(corpus, file_of(content, f"t.{kind}"))[:3] == (0, 0, 3)
