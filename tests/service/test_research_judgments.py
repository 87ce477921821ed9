"""Google's MQM and Appraise's exports land on the right texts, with the right scores."""

import csv
import io
import json
from importlib import import_module

import pytest
from django.apps import apps

from evalhub.exchange import imports
from evalhub.exchange.judgment_exports import judgments_file
from evalhub.exchange.judgments import import_judgments
from evalhub.formats.files import InputFile
from evalhub.judging.analysis.results import judgments, state_of
from evalhub.judging.models import Assignment
from scoring import InputError
from tests.service.conftest import GOOD, POOR, make_corpus, submit
from tests.support import file_of, lines_of

MQM = "system doc docSegId globalSegId rater source target category severity metadata".split()  # noqa: SIM905


def error(category="Other", severity="Major", doc="a", place=1, number=0, **changes):
    source, target = f"Satz {doc} {'x' * place}", f'"Well", he <v>said</v> {doc} {"x" * place}'
    cells = ["mt", doc, place, number, "r", source, target, category, severity, '{"note": ""}']
    return [str(changes.get(name, cell)) for name, cell in zip(MQM, cells, strict=True)]


def mqm_file(*rows, header=MQM):
    return file_of(["\t".join(row) for row in [header, *rows]], "m.tsv")


def mqm_corpus(project, file, name="talks"):
    return imports.import_corpus(project, name, file=file, languages="de-en").corpus


def stored(*fields):
    rows = Assignment.objects.order_by("item__number", "pk")
    return list(rows.values_list("item__number", *fields or ["scores"]))


def means(corpus, criterion):
    return {x["system"]: x["mean"] for x in judgments(corpus)["criteria"][criterion]["systems"]}


def test_googles_current_mqm_gives_the_means_of_googles_weights(project, data):
    file = InputFile.open(data / "mqm-wmt23-en-de/sxs_mqm_generalMT2023_ende.tsv.gz")
    corpus = imports.import_corpus(project, "sxs", file=file, languages="en-de").corpus
    expected = {"ONLINE-W": 2.719, "refA": 3.096, "ONLINE-A": 3.924, "NLLB_MBR_BLEU": 10.384}
    found = means(corpus, "mqm")
    assert {name: round(found[name], 3) for name in expected} == expected
    assert corpus.segment_count == 104


@pytest.mark.parametrize(
    ("category", "severity", "penalty"),
    [
        ("Source issue", "Major", 0),
        ("Source error", "Minor", 0),
        ("Accuracy/Source language fragment", "Major", 5),
        ("Accuracy/Creative Reinterpretation", "Major", 0),
        ("fluency/punctuation", "MINOR", 0.1),
        ("Fluency/Punctuation", "Major", 5),
        ("Style", "Trivial", 0.1),
        ("Accuracy", "Critical", 5),
        ("non_translation!", "Major", 25),
        ("Fluency/Punctuation", "Neutral", 0),
        ("no_error", "no_error", 0),
        ("No-error", "Minor", 0),
    ],
)
def test_an_error_weighs_what_google_gives_it(project, category, severity, penalty):
    mqm_corpus(project, mqm_file(error(category, severity)))
    assert stored() == [(1, [penalty])]


def test_an_unknown_severity_is_refused(project):
    with pytest.raises(InputError, match="line 2: The severity 'awful'"):
        mqm_corpus(project, mqm_file(error(severity="Awful")))


def test_a_corpus_that_weighs_a_category_itself_keeps_its_weight(project):
    corpus = mqm_corpus(project, mqm_file(error(rater="", category="", severity=""), error()))
    weights = {"minor": 1, "major": 5, "Source issue": 2}
    corpus.campaigns.get().criteria.update(
        definition=corpus.campaigns.get().criteria.get().definition | {"weights": weights}
    )
    import_judgments(corpus, mqm_file(error("Source issue")))
    assert stored() == [(1, [2])]


def test_an_attention_check_gives_neither_an_error_nor_a_text(project):
    check = error("Found", "HOTW-test", target="planted <v>fault</v>")
    result = imports.import_corpus(project, "c", file=mqm_file(check, error()), languages="de-en")
    assert stored() == [(1, [5])]
    assert result.submissions[0].texts.get().text == '"Well", he said a x'
    assert "attention checks" in result.notices[0]


def test_what_is_unrateable_is_not_a_perfect_score(project):
    mqm_corpus(project, mqm_file(error("", "Unrateable"), error(place=2)))
    assert stored() == [(2, [5])]


def test_segments_are_told_apart_by_document_when_the_global_id_is_constant(project):
    rows = [error(doc="b"), error(severity="Minor", place=2), error(), error()]
    assert mqm_corpus(project, mqm_file(*rows)).segment_count == 3
    assert stored() == [(1, [5]), (2, [10]), (3, [1])]


def test_a_corpus_with_global_ids_does_not_take_them_for_places_in_documents(project):
    rows = [error(number=1), error(doc="b", number=2), error(doc="b", place=2, number=3)]
    without_places = [name.replace("docSegId", "unused") for name in MQM]
    corpus = mqm_corpus(project, mqm_file(*rows, header=without_places))
    import_judgments(corpus, mqm_file(error(severity="Minor", doc="b", place=2, number=3)))
    assert stored() == [(1, [5]), (2, [5]), (3, [1])]


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_mqm_that_a_spreadsheet_quoted_has_the_same_texts_and_spans(project, delimiter, quoting):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows([MQM, error()])
    corpus = mqm_corpus(project, file_of(saved.getvalue(), "m.txt"))
    assert corpus.submissions.get().texts.get().text == '"Well", he said a x'
    [(_, [span])] = stored("spans")
    assert (span["start"], span["end"]) == (11, 15)


@pytest.fixture
def take(corpus):
    submit(corpus, "old", POOR)
    submit(corpus, "new", GOOD)
    return lambda rows, **options: import_judgments(corpus, file_of(rows, "a.csv"), **options)


def esa(judge="j", start=2, end=4):
    spans = json.dumps([{"start_i": start, "end_i": end, "severity": "minor"}]).replace('"', '""')
    return f'{judge},old,1,TGT,deu,eng,70,doc0,False,"{spans}",1,9'


def test_appraises_span_includes_its_last_character(take):
    take([esa()])
    [(_, [span])] = stored("spans")
    assert POOR[0][span["start"] : span["end"]] == "cat"


def test_an_exported_span_does_not_grow_when_it_is_imported_again(corpus, take):
    take([esa()])
    exported = b"".join(judgments_file(corpus).chunks)
    assert import_judgments(corpus, file_of(exported, "e.csv"))[:3] == (0, 0, 1)


@pytest.mark.parametrize("batch", ["", ",1,77,0"], ids=["plain", "with batch info"])
def test_a_pairwise_export_gives_each_text_its_score_and_remarks(take, batch):
    take(
        [
            f"j,old,3,TGT,deu,eng,20,grammar,None,10.5,14.5{batch}",
            f"j,new,3,TGT,deu,eng,90,,None,10.5,14.5{batch}",
        ]
    )
    assert stored("scores", "comment", "seconds") == [(3, [20], "grammar", 4), (3, [90], "", 4)]


def test_a_text_that_met_two_opponents_keeps_both_scores(corpus, take):
    rows = [("old", 20, 5), ("new", 90, 5), ("old", 40, 9), ("ref", 100, 9)]
    take([f"j,{system},3,TGT,deu,eng,{score},1,{end}" for system, score, end in rows])
    assert means(corpus, "da") == {"old": 30, "new": 90, "ref": 100}


def test_a_pairwise_dump_gives_two_scores_a_row(corpus, take):
    header = "taskID,segmentID,username,system1ID,score1,system2ID,score2,itemType"
    take([header, "1,3,j,old,20,new,90,TGT", "1,4,j,old,40,None,None,TGT"])
    assert means(corpus, "da") == {"old": 30, "new": 90}


def test_appraises_titles_are_skipped_but_a_first_row_of_an_unknown_kind_is_not(take):
    row = "j,old,3,TGT,deu,eng,20"
    assert take(["Wave 1", "March", row]).added == 1
    with pytest.raises(InputError, match="line 1: it is not a row of an Appraise export"):
        take([row.replace("TGT", "TGT?"), row])


def test_items_count_from_0_within_their_passage(take):
    rows = [(0, "doc3#2-2", False), (1, "doc4#1-2", False), (2, "doc4#1-2", True)]
    take([f"j,old,{item},TGT,deu,eng,50,{doc},{whole}" for item, doc, whole in rows])
    assert stored() == [(8, [50]), (10, [50])]


def test_an_item_outside_its_passage_is_refused_until_the_first_is_named(take):
    rows = ["j,old,1,TGT,deu,eng,50,doc3#1-1,False"]
    with pytest.raises(InputError, match=r"line 1: the passage 'doc3#1-1' has no item '1'"):
        take(rows)
    take(rows, first_segment=1)
    assert stored() == [(7, [50])]


def test_passages_are_refused_on_a_corpus_without_documents(project):
    corpus = make_corpus(project, "plain", docs=None)
    submit(corpus, "old", POOR)
    with pytest.raises(InputError, match="found by their documents"):
        import_judgments(corpus, file_of(["j,old,0,TGT,deu,eng,50,doc3#1-2,False"]))


def test_items_numbered_through_a_batch_count_only_for_whole_documents(take):
    rows = [(42, "doc3", 20), (41, "doc3", 10), (43, "doc5", 30)]
    result = take([f"j,set.old,{n},TGT,deu,eng,{x},{doc}#old,False" for n, doc, x in rows])
    assert stored() == [(7, [10]), (8, [20])]
    assert "1 of its 3 ratings are left out" in result.notices[0]


def test_wmt23_esa_spans_end_where_their_words_end(project, data):
    folder = data / "wmt23"
    corpus = make_corpus(
        project,
        source=InputFile.open(folder / "sources/en-de.txt"),
        references=[InputFile.open(folder / "references/en-de.refA.txt")],
        docs=InputFile.open(folder / "documents/en-de.docs"),
        languages="en-de",
    )
    texts = {}
    for path in folder.glob("system-outputs/en-de/*.txt"):
        [one] = imports.submit(corpus, path.stem, translations=lines_of(path)).submissions
        texts[one.pk] = lines_of(path)
    import_judgments(corpus, InputFile.open(data / "wmt23-esa-ai/240315rc5ESA.scores.csv"))
    ends = [
        texts[version][number - 1][span["end"] - 1 : span["end"] + 1]
        for number, [[version]], kind, spans in stored("item__panels", "kind", "spans")
        for span in spans
        if span["end"] and kind == "first"
    ]
    assert all(ends)
    assert sum(len(end) == 2 and end.isalpha() for end in ends) < len(ends) / 5


def upgrade():
    import_module("evalhub.judging.migrations.0006_repair_imported_errors").carry_over(apps, None)


def test_the_upgrade_weighs_stored_mqm_again_with_its_history(project):
    corpus = mqm_corpus(project, mqm_file(error("Source issue"), error("Other", "Minor")))
    answer = Assignment.objects.get()
    Assignment.objects.update(scores=[6], history=[{"scores": [5], "spans": answer.spans[:1]}])
    before = state_of(corpus)
    upgrade()
    [(_, scores, [earlier])] = stored("scores", "history")
    assert (scores, earlier["scores"]) == ([1], [0])
    assert state_of(corpus) != before


def test_the_upgrade_keeps_a_score_that_does_not_follow_from_its_errors(project):
    mqm_corpus(project, mqm_file(error("Source issue")))
    Assignment.objects.update(scores=[3])
    upgrade()
    assert stored() == [(1, [3])]


def test_the_upgrade_lengthens_only_the_spans_of_appraises_users(take):
    take([esa(judge, end=3) for judge in ("deueng0a01", "martin1985", "j")])
    upgrade()
    ends = {judge: span["end"] for _, judge, [span] in stored("judge__name", "spans")}
    assert ends == {"deueng0a01": 5, "martin1985": 4, "j": 4}
