"""A table of judgments lands on the right texts and scale, or is refused with the cause."""

import pytest

from evalhub.exchange import imports
from evalhub.exchange.judgment_previews import preview
from evalhub.exchange.judgments import import_judgments
from evalhub.exchange.scores import import_scores
from evalhub.formats.files import InputFile
from evalhub.judging.analysis.results import judgments
from evalhub.judging.imported.withdrawal import ImportRemoval
from evalhub.judging.models import Assignment, Item, Judge, JudgmentImport
from evalhub.judging.setup import services
from scoring import InputError
from tests.service.conftest import GOOD, POOR, REFERENCE, SOURCE, make_corpus, submit
from tests.support import file_of, lines_of, workbook_of

HEADER = "system,segment,judge,criterion,score"
WITH_DOCUMENTS = "system,document,segment,judge,criterion,score"
MQM = "system\tdoc\tseg_id\trater\tsource\ttarget\tcategory\tseverity"


@pytest.fixture
def corpus(corpus):
    submit(corpus, "mt@1", POOR)
    return corpus


def take(corpus, rows, columns=(), **options):
    return import_judgments(corpus, file_of(rows, "t.csv", columns=columns), **options)


def sheet(criterion, scores, judge="a"):
    return [HEADER, *(f"mt,{n},{judge},{criterion},{x}" for n, x in enumerate(scores, 1))]


def result(corpus, criterion):
    return judgments(corpus)["criteria"][criterion]


def stored():
    rows = Assignment.objects.values_list("item__number", "judge__name", "scores")
    return sorted((number, judge, score) for number, judge, [score] in rows)


@pytest.mark.parametrize(
    ("criterion", "scores", "scale"),
    [
        ("adequacy", [1, 3, 5], (1, 5)),
        ("tone", [2, 3, 4], (1, 5)),
        ("adequacy", [0, 35, 70, 85, 100], (0, 100)),
        ("da", [-1.3, 0.2, 0.4, 1.1, 2], (-20, 20)),
    ],
)
def test_scores_that_leave_no_doubt_need_no_scale(corpus, criterion, scores, scale):
    take(corpus, sheet(criterion, scores))
    assert (result(corpus, criterion)["low"], result(corpus, criterion)["high"]) == scale


def test_a_scale_that_comes_from_the_scores_is_announced(corpus):
    assert take(corpus, sheet("tone", [2, 3, 4])).notices == [
        "t.csv: by its scores, the scale of tone is taken to be 1-5."
    ]


@pytest.mark.parametrize(
    ("criterion", "scores", "message"),
    [
        ("adequacy", [3, 44, 5, 55, 2, 4], "line 3: the score 44 is outside adequacy's scale, 1-5"),
        ("adequacy", [44, 55, 3], "line 2: the score 44 is outside"),
        ("adequacy", [1, 4, 6, 7, 7, 6], "line 4: the score 6 is outside.*--scale"),
        ("tone", [1, 4, 6, 7], r"run from 1 to 7 \(line 5\).*--scale"),
        ("tone", [-3, 0, 2, 3], "run from -3 to 3"),
        ("da", [1, 4, 5, 3], "4 of its 4 scores are 10 or less.*--scale 1-5"),
        ("mqm", [-1, -0.1, -5, 0, 0], "line 2: mqm is a penalty"),
    ],
)
def test_a_scale_in_doubt_is_not_guessed(corpus, criterion, scores, message):
    with pytest.raises(InputError, match=message):
        take(corpus, sheet(criterion, scores))
    assert not corpus.campaigns.exists()


def test_a_scale_that_is_given_settles_the_doubt(corpus):
    take(corpus, sheet("adequacy", [1, 4, 7]), scale="1-7")
    take(corpus, sheet("da", [1, 4, 7]), scale="0-100")
    assert [result(corpus, name)["high"] for name in ("adequacy", "da")] == [7, 100]


def test_a_five_point_sheet_is_not_pooled_with_percentages(corpus):
    take(corpus, sheet("adequacy", [20, 40, 60, 80, 100]))
    five_points = sheet("adequacy", [1, 3, 5, 4, 44], judge="b")
    with pytest.raises(InputError, match="10 or less, but adequacy has the scale 0-100"):
        take(corpus, five_points)
    with pytest.raises(InputError, match=r"on the scale 0-100, not 1-5.*--criterion"):
        take(corpus, five_points[:-1], scale="1-5")
    take(corpus, five_points[:-1], scale="1-5", criterion="adequacy-5")
    assert result(corpus, "adequacy")["systems"][0]["mean"] == 60


def test_a_five_point_sheet_is_not_pooled_with_seven_points(corpus):
    take(corpus, sheet("tone", [1, 7]), scale="1-7")
    with pytest.raises(InputError, match="all 20 of its scores lie from 1 to 5"):
        take(corpus, sheet("tone", [3, 5] * 10, judge="b"))


def test_one_judges_five_point_scores_do_not_hide_among_percentages(corpus):
    rows = sheet("da", range(50, 90)) + sheet("da", [2, 4] * 5, judge="b")[1:]
    with pytest.raises(InputError, match="all scores by b lie from 1 to 10"):
        take(corpus, rows)


def test_two_criteria_are_not_given_one_name(corpus):
    with pytest.raises(InputError, match="both adequacy and fluency"):
        take(corpus, [HEADER, "mt,1,a,fluency,3", "mt,1,a,adequacy,4"], criterion="quality")


@pytest.mark.parametrize("segments", [(1, 2), (7, 8)], ids=["within documents", "throughout"])
def test_the_document_column_places_the_segments(corpus, segments):
    take(corpus, [WITH_DOCUMENTS, *(f"mt,doc3,{n},a,adequacy,4" for n in segments)])
    assert stored() == [(7, "a", 4), (8, "a", 4)]


def test_segments_that_fit_two_numberings_are_refused_until_one_is_chosen(project):
    corpus = make_corpus(project, "long", docs=file_of(["short"] * 2 + ["long"] * 58))
    submit(corpus, "mt@1", POOR)
    rows = [WITH_DOCUMENTS, "mt,long,5,a,adequacy,4"]
    with pytest.raises(InputError, match="--numbering corpus or --numbering document"):
        take(corpus, rows)
    take(corpus, rows, numbering="document")
    assert stored() == [(7, "a", 4)]


def test_ids_that_look_like_other_segments_numbers_are_refused_until_settled(project):
    table = file_of(["id,source", "2,eins", "3,zwei", "4,drei"], "c.csv")
    corpus = imports.import_corpus(project, "ids", file=table, languages="de-en").corpus
    submit(corpus, "mt@1", ["one", "two", "three"])
    with pytest.raises(InputError, match="--numbering corpus or --numbering id"):
        take(corpus, [HEADER, "mt,3,a,adequacy,4"])
    take(corpus, [HEADER, "mt,3,a,adequacy,4"], numbering="id")
    assert stored() == [(2, "a", 4)]


def test_numbers_that_restart_are_refused_where_the_corpus_has_no_documents(project):
    corpus = make_corpus(project, "plain", docs=None)
    submit(corpus, "mt@1", POOR)
    with pytest.raises(InputError, match="line 3: two documents each have a segment 1"):
        take(corpus, [WITH_DOCUMENTS, "mt,a,1,a,adequacy,4", "mt,b,1,a,adequacy,2"])


def test_an_unknown_document_is_named_and_its_column_can_be_left_out(corpus):
    rows = [WITH_DOCUMENTS, "mt,letter,9,a,adequacy,4"]
    with pytest.raises(InputError, match="cats has no document 'letter'"):
        take(corpus, rows)
    take(corpus, rows, ["ignore=document"])
    assert stored() == [(9, "a", 4)]


def test_a_bare_name_never_moves_on_to_a_newer_version(corpus):
    rows = sheet("adequacy", [3, 4])
    take(corpus, rows)
    submit(corpus, "mt@2", GOOD)
    with pytest.raises(InputError, match=r"'mt' could be any of mt@1, mt@2.*--version mt@1"):
        take(corpus, rows)
    assert take(corpus, rows, versions=["mt@1"])[:3] == (0, 0, 2)


def test_a_bare_name_in_a_metrics_scores_needs_its_version_too(corpus):
    submit(corpus, "mt@2", GOOD)
    file = file_of(sheet("", range(60)), "s.csv")
    with pytest.raises(InputError, match="'mt' could be any of mt@1, mt@2"):
        import_scores(corpus, "qe", file)
    assert import_scores(corpus, "qe", file, versions=["mt@1"]).versions == ["mt@1"]


def test_a_chosen_version_does_not_pass_for_a_filter(corpus):
    submit(corpus, "mt@2", GOOD)
    with pytest.raises(InputError, match="mt@2 was chosen, but no row is about it"):
        take(corpus, [HEADER, "mt@1,1,a,adequacy,3"], versions=["mt@2"])


def test_spellings_of_a_name_are_one_judge_within_a_file_and_across_files(corpus):
    take(corpus, [HEADER, "mt,1,Ann O'Neil,adequacy,3", "mt,2,ann  o'neil,adequacy,4"])
    assert take(corpus, [HEADER, "mt,1,ANN O’NEIL,adequacy,5"])[:3] == (0, 1, 0)
    assert stored() == [(1, "Ann O'Neil", 5), (2, "Ann O'Neil", 4)]


def test_judges_who_were_stored_apart_by_case_stay_apart(corpus):
    take(corpus, [HEADER, "mt,1,Anna,adequacy,3", "mt,1,other,adequacy,4"])
    Judge.objects.filter(name="other").update(name="anna")
    assert take(corpus, [HEADER, "mt,1,Anna,adequacy,3", "mt,1,anna,adequacy,4"])[:3] == (0, 0, 2)


def test_rows_of_one_document_count_once_where_whole_documents_are_judged(corpus):
    services.create_campaign(corpus, "c", ["usability"], sample=1)
    take(corpus, sheet("usability", [5, 5, 2]))
    [entry] = result(corpus, "usability")["systems"]
    assert (entry["segments"], entry["n"], entry["mean"]) == (2, 2, 3.5)


def test_a_table_of_documents_needs_no_segments(corpus):
    take(corpus, ["system,document,judge,usability", "mt,doc0,a,5", "mt,doc2,a,2"])
    assert result(corpus, "usability")["resampled"] == "documents"
    assert stored() == [(1, "a", 5), (5, "a", 2)]


def test_a_column_for_each_judge_is_read_and_a_count_beside_them_is_not(corpus):
    rows = ["Segment,Raters,Judge 1,Judge 2", "1,2,4,5", "2,1,-,3"]
    imported = take(corpus, rows, criterion="adequacy", versions=["mt"])
    assert stored() == [(1, "Judge 1", 4), (1, "Judge 2", 5), (2, "Judge 2", 3)]
    assert imported.notices == ["t.csv: these columns are not used: 'Raters'."]


def test_columns_under_peoples_names_are_taken_once_they_are_chosen(corpus):
    rows = [["system", "segment", "Anna", "Ben", "Mean"], ["mt", 1, 4, 5, 4.5]]
    book = workbook_of(Scores=rows)
    with pytest.raises(InputError, match=r"'Anna', 'Ben', 'Mean'.*--column score=HEADING"):
        take(corpus, book, criterion="adequacy")
    take(corpus, book, ["score=3-4"], criterion="adequacy")
    assert stored() == [(1, "Anna", 4), (1, "Ben", 5)]


def test_a_column_for_each_criterion_is_read(corpus):
    take(corpus, ["system,segment,judge,Fluency,Adequacy", "mt,1,a,5,2"])
    assert [result(corpus, x)["systems"][0]["mean"] for x in ("fluency", "adequacy")] == [5, 2]


def test_a_key_that_the_first_json_object_lacks_is_still_read(corpus):
    row = '{"system": "mt", "segment": 1, "judge": "a", "criterion": "da", "score": '
    file = file_of([row + "80}", row + '20, "kind": "control"}'], "t.jsonl")
    import_judgments(corpus, file)
    assert result(corpus, "da")["systems"][0]["mean"] == 80


def test_believability_gives_its_means(project, data):
    folder = data / "believability-ar-en"
    texts = {"source": InputFile.open(folder / "text/ted_test1_en-ar.raw.ar"), "docs": None}
    corpus = make_corpus(project, "ted", **texts, references=[], languages="ar-en")
    output = lines_of(folder / "text/ar-en.general-rm1.tok.en")
    imports.submit(corpus, "general", translations=output)
    for code, name, mean in [("ad", "adequacy", 82.40), ("bl", "believability", 83.49)]:
        file = InputFile.open(folder / f"annotations/ar-en.{code}.annot.raw.csv")
        assert import_judgments(corpus, file, criterion=name, versions=["general"]).added == 19_497
        scores = Assignment.objects.filter(item__criterion__name=name).values_list("scores")
        assert round(sum(score for ([score],) in scores) / 19_497, 2) == mean


def annotation(segment, number, target=None):
    target = target or POOR[number - 1].replace("cat", "<v>cat</v>")
    return f"mt\ttalk\t{segment}\tr\t{SOURCE[number - 1]}\t{target}\tOther\tMajor"


def test_mqm_finds_its_segments_in_a_corpus_that_was_uploaded_as_text(corpus):
    import_judgments(corpus, file_of([MQM, annotation(1, 7), annotation(2, 9)], "m.tsv"))
    assert stored() == [(7, "r", 5), (9, "r", 5)]


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: "\r".join("\t".join(row) for row in rows),
        lambda rows: [";".join(f'"{cell}"' for cell in row) for row in rows],
        lambda rows: ["Errors", "", *(" \t".join(row) for row in rows)],
        lambda rows: workbook_of(Errors=rows),
    ],
    ids=["old Mac lines", "quoted CSV", "title and spaces", "workbook"],
)
def test_mqm_is_read_as_a_spreadsheet_saves_it(corpus, saved):
    import_judgments(corpus, file_of(saved([x.split("\t") for x in (MQM, annotation(1, 7))])))
    assert stored() == [(7, "r", 5)]


def test_mqm_of_another_source_is_refused_for_that_reason(corpus):
    file = file_of([MQM, annotation(1, 7).replace("Katze", "Maus")], "m.tsv")
    with pytest.raises(InputError, match="line 2: no segment of cats has its source, 'die Maus"):
        import_judgments(corpus, file)


@pytest.mark.parametrize(
    "row", ["j, mt, 3, TGT, deu, eng, 70.5, 10.5, 20.5", "j;mt;3;TGT;deu;eng;70,5;10,5;20,5"]
)
def test_appraise_is_read_as_a_spreadsheet_saves_it(corpus, row):
    take(corpus, [row])
    assert stored() == [(3, "j", 70.5)]


def test_mqm_of_another_translation_is_refused_for_that_reason(corpus):
    file = file_of([MQM, annotation(1, 1, REFERENCE[0])], "m.tsv")
    with pytest.raises(InputError, match=r"line 2: it judges 'the cat.*segment 1 of mt@1"):
        import_judgments(corpus, file)


def test_the_public_mqm_gives_the_same_means_on_its_texts_alone(project, data):
    file = InputFile.open(data / "mqm-ted-en-de/mqm_ted_ende.tsv")
    whole = imports.import_corpus(project, "whole", file=file, languages="en-de").corpus

    def column(rows):
        return list(rows.order_by("number").values_list("text", flat=True))

    texts = {"source": file_of(column(whole.segments)), "docs": None, "languages": "en-de"}
    plain = make_corpus(project, "plain", **texts, references=[])
    for one in whole.submissions.all():
        imports.submit(plain, str(one.version), translations=column(one.texts))
    import_judgments(plain, file)
    means = [{x["system"]: x["mean"] for x in result(c, "mqm")["systems"]} for c in (whole, plain)]
    assert means[0] == pytest.approx(means[1])


def test_a_preview_counts_what_would_change_and_stores_nothing(corpus):
    take(corpus, sheet("adequacy", [3, 4]))
    found = preview(corpus, file_of([*sheet("adequacy", [3, 5, 1]), "refA,1,b,da,90"], "t.csv"))
    assert (found["added"], found["revised"], found["unchanged"]) == (2, 1, 1)
    assert stored() == [(1, "a", 3), (2, "a", 4)]
    assert (corpus.submissions.count(), JudgmentImport.objects.count()) == (1, 1)


def test_a_preview_shows_where_rows_land_beside_a_refusal(corpus, api):
    table = file_of([WITH_DOCUMENTS, "mt,doc3,2,a,adequacy,7"]).rewound()
    found = api.post(f"/api/v1/corpora/{corpus.pk}/preview-judgments/", {"file": table}).json()
    assert "outside adequacy's scale" in found["problem"]
    assert (found["rows"][0]["source"], found["rows"][0]["translation"]) == (SOURCE[7], POOR[7])


def test_a_sheet_of_judges_can_be_taken_back(corpus):
    take(corpus, sheet("adequacy", [3], judge="Judge 1"))
    take(corpus, ["system,segment,judge 1,judge 2", "mt,1,5,5", "mt,2,1,"], criterion="adequacy")
    ImportRemoval(JudgmentImport.objects.last()).carry_out()
    assert (stored(), Item.objects.count()) == ([(1, "Judge 1", 3)], 1)


def test_the_same_scores_without_their_comments_change_nothing(corpus):
    take(corpus, [f"{HEADER},comment", "mt,1,a,adequacy,3,stiff"])
    take(corpus, sheet("adequacy", [3]))
    assert Assignment.objects.values_list("comment", "history").get() == ("stiff", [])
