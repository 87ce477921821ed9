"""The files of WMT25, WMT24++, lm-evaluation-harness and fairseq."""

import json

import pytest

from evalhub.formats.aligned import CorpusFiles
from evalhub.formats.detection import format_of
from evalhub.formats.records import Reading
from evalhub.formats.targets import Targets
from scoring import InputError
from tests.files.reading import pairs, read
from tests.support import file_of


def lines_of(*records, **hints):
    return file_of("".join(json.dumps(record) + "\n" for record in records), **hints)


def output_of(file, corpus=None, languages="en-cs"):
    reading = Reading.of_pair(languages)
    segments = CorpusFiles(reading, corpus or file_of("Rain.\nSun.\n")).segments()
    targets = Targets(file, reading, is_output=True)
    return list(targets.in_order(targets.translation(), segments))


def judged(pair, number, source, **texts):
    return {
        "scores": {name: [{"score": 50, "errors": []}] for name in texts},
        "src_text": source,
        "tgt_text": texts,
        "doc_id": f"{pair}_#_social_#_sky_#_{number}",
    }


JUDGED = [
    judged("en-sr_Cyrl_RS", 0, "Rain.", refA="Киша."),
    judged("en-cs_CZ", 0, "Rain.", refA="Déšť.", **{"Big-4.1": "Prší.", "reformer": "Mokro."}),
    judged("en-cs_CZ", 1, "Sun.", refA="Slunce.", **{"Big-4.1": "Svítí."}),
]
DOCUMENT = {
    "doc_id": "en-cs_CZ_#_social_#_sky",
    "domain": "social",
    "src_lang": "en",
    "tgt_lang": "cs_CZ",
    "src_text": "Rain.\n\nSun.",
    "prompt_instruction": "Translate this.",
    "refs": {"refA": {"ref": "Déšť.\n\nSlunce."}},
}
SUBMISSION = [
    {"doc_id": "en-is_IS_#_social_#_sky", "hypothesis": "Rigning.\n\nSól."},
    {"doc_id": "en-cs_CZ_#_social_#_sky", "tgt_lang": "cs_CZ", "hypothesis": "Prší.\n\nSvítí."},
]


def test_wmt25s_judged_segments_give_references_systems_and_documents():
    [row, _], reading = read(lines_of(*JUDGED), "en-cs")
    assert (row.document, row.domain, row.references) == ("sky", "social", {"refA": "Déšť."})
    assert row.translations == {"Big-4.1": "Prší.", "reformer": "Mokro."}
    assert not any("scores" in column.heading for column in reading.columns)


@pytest.mark.parametrize("languages", ["", "en-fr"])
def test_a_files_language_pairs_are_listed_unless_one_is_chosen(languages):
    with pytest.raises(InputError, match="from: en:sr-Cyrl-RS, en:cs-CZ"):
        read(lines_of(*JUDGED), languages)


def test_the_paragraphs_of_wmt25s_documents_are_the_segments():
    assert pairs(lines_of(DOCUMENT)) == [("Rain.", "Déšť."), ("Sun.", "Slunce.")]


def test_wmt25s_test_set_can_lack_references():
    assert pairs(lines_of(DOCUMENT | {"refs": {}, "collection_id": "x"})) == [("Rain.",), ("Sun.",)]


def test_a_reference_with_other_paragraphs_than_its_source_is_refused():
    with pytest.raises(InputError, match="src_text has 2, refs has 1"):
        read(lines_of(DOCUMENT | {"refs": {"refA": {"ref": "Déšť. Slunce."}}}))


@pytest.mark.parametrize("corpus", [[DOCUMENT], JUDGED])
def test_a_wmt25_submission_fits_the_test_set_and_the_judged_segments(corpus):
    assert output_of(lines_of(*SUBMISSION), lines_of(*corpus)) == ["Prší.", "Svítí."]


def test_one_of_wmt25s_systems_can_be_chosen_as_the_output():
    file = lines_of(*JUDGED, columns=["translation=tgt_text.Big-4.1"])
    assert output_of(file) == ["Prší.", "Svítí."]


def post_edited(number, is_bad):
    texts = {"source": f"s{number}", "target": f"t{number}", "original_target": "before"}
    return {"lp": "en-it_IT", "segment_id": number, "is_bad_source": is_bad, **texts}


def test_wmt24pp_gives_its_languages_and_leaves_out_bad_sources():
    file = lines_of(post_edited(0, True), post_edited(1, False), post_edited(2, True))
    corpus = CorpusFiles(reading := Reading(), file)
    corpus.segments()
    assert [(row.source, row.references) for row in corpus.rows()] == [("s1", {"A": "t1"})]
    assert (reading.source, reading.target) == ("en", "it")
    assert reading.left_out == {file.name: [1, 3]}
    assert any("is_bad_source" in notice for notice in reading.notices)


def sample(number, output, name="none"):
    source, target = [("Rain.", "Déšť."), ("Sun.", "Slunce.")][number]
    return {
        "doc_id": number,
        "doc": {"translation": {"cs": target, "en": source}},
        "target": f" {target}",
        "arguments": {"gen_args_0": {"arg_0": f"English: {source}", "arg_1": {"until": ["\n"]}}},
        "resps": [[f" Sure: {output}"]],
        "filtered_resps": [f" {output}"],
        "filter": name,
        "doc_hash": "0f",
        "chrf": [target, output],
    }


SAMPLES = [sample(1, "Svítí."), sample(0, "Prší.")]


def test_the_harness_output_is_its_filtered_responses():
    assert output_of(lines_of(*SAMPLES)) == ["Prší.", "Svítí."]


def test_harness_samples_are_a_corpus_in_their_tasks_order_and_direction():
    rows, reading = read(lines_of(*SAMPLES))
    assert [(row.source, row.references, row.document) for row in rows] == [
        ("Rain.", {"A": "Déšť."}, ""),
        ("Sun.", {"A": "Slunce."}, ""),
    ]
    assert (reading.source, reading.target) == ("en", "cs")


def test_the_harness_raw_responses_can_be_chosen():
    file = lines_of(*SAMPLES, columns=["source=doc.translation.en", "translation=resps.0.0"])
    assert output_of(file) == ["Sure: Prší.", "Sure: Svítí."]


def test_each_of_several_filters_is_a_translation():
    both = [*SAMPLES, sample(0, "A", "strict"), sample(1, "B", "strict")]
    with pytest.raises(InputError, match="several translations: none, strict"):
        output_of(lines_of(*both))
    chosen = lines_of(*both, columns=["translation=filtered_resps.strict.0"])
    assert output_of(chosen) == ["A", "B"]


def test_a_printed_list_of_targets_is_several_references():
    [row], _ = read(lines_of(sample(0, "x") | {"target": str(["a", "it's"])}))
    assert row.references == {"A": "a", "B": "it's"}


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ([sample(0, "x") | {"filtered_resps": [["-1.5", "False"]]}], "not a generated text"),
        ([*SAMPLES, sample(1, "again")], "line 3: its doc_id is repeated"),
    ],
)
def test_samples_of_another_kind_of_task_or_of_two_are_refused(samples, message):
    with pytest.raises(InputError, match=message):
        output_of(lines_of(*samples))


GENERATED = [
    "2020-05-01 10:00:00 | INFO | fairseq_cli.generate | loading model(s) from a.pt",
    "S-1\tSun <unk>",
    "T-1\tSlunce.",
    "H-1\t-0.25\tSví@@ tí .",
    "D-1\t-0.25\tSvítí.",
    "P-1\t-0.2000 -0.3000",
    "H-1\t-1.5\tJasno .",
    "D-1\t-1.5\tJasno.",
    "  50%|#####     | 1/2\rS-0\tRain.",
    "W-0\t0.050\tseconds",
    "T-0\tDéšť.",
    "H-0\t-9.5e-05\tPrší .",
    "D-0\t-9.5e-05\tPrší.",
    "Generate test with beam=5: BLEU4 = 0.00",
]


def grepped(start):
    return file_of("".join(f"{line}\n" for line in GENERATED if line.startswith(start)))


@pytest.mark.parametrize(
    ("start", "expected"),
    [("", ["Prší.", "Svítí."]), ("D", ["Prší.", "Svítí."]), ("H", ["Prší .", "Sví@@ tí ."])],
)
def test_fairseqs_output_is_each_sentences_best_hypothesis_in_order(start, expected):
    assert output_of(grepped(start)) == expected


def test_fairseqs_output_is_a_corpus():
    assert pairs(grepped("")) == [("Rain.", "Déšť."), ("Sun <unk>", "Slunce.")]


def test_fairseqs_ids_sort_as_numbers_and_its_scores_may_be_cut_out():
    file = file_of("".join(sorted(f"D-{n}\t{n}\n" for n in range(12))))
    assert output_of(file, file_of("1\n" * 12)) == [str(n) for n in range(12)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("D-0\t-1.0\ta\nD-2\t-1.0\tb\n", "lacks sentence 1"),
        ("S-0\ta\nD-0\t-1.0\ta\nS-0\tb\nD-0\t-1.0\tb\n", "line 3: its id is on line 1 too"),
        ("T-0\ta\nT-1\tb\n", "no translation"),
    ],
)
def test_fairseqs_output_with_gaps_or_of_two_runs_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        output_of(file_of(content))


def test_a_table_with_ids_like_fairseqs_stays_a_table():
    assert format_of(file_of("D-1\tRain.\tDéšť.\nD-2\t12\t12\n", "t.tsv")) == "tsv"
