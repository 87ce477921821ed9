"""Inline codes, from an upload to the comparison, the judge and an export."""

import pytest

from evalhub.comparing import segments
from evalhub.comparing.results import compare
from evalhub.comparing.texts import pair_named
from evalhub.corpora import originals
from evalhub.exchange import exports, imports, previews
from evalhub.judging.setup import services as judging
from evalhub.scores.results import leaderboard
from evalhub.systems.services import changed_segments
from scoring import InputError
from tests.files.reading import pairs
from tests.service.conftest import run_jobs
from tests.service.judges import Browser
from tests.support import file_of, xliff_of, zip_of

SOURCES = [f'Open <g id="1">door {n}</g> right now<x id="2"/>' for n in range(12)]
KEPT = [f'Jetzt gleich <g id="1">Tür {n}</g> öffnen<x id="2"/>' for n in range(12)]
PLAIN = [f"Jetzt gleich Tür {n} öffnen" for n in range(12)]
LOST = PLAIN[:10] + KEPT[10:]


def xliff(targets):
    return file_of(xliff_of(SOURCES, targets), "shop.xlf")


def submit(corpus, name, file):
    stored = imports.submit(corpus, name, file=file)
    run_jobs()
    return stored


@pytest.fixture
def shop(project):
    corpus = imports.import_corpus(project, "shop", file=xliff(KEPT)).corpus
    submit(corpus, "mt@kept", xliff(KEPT))
    submit(corpus, "mt@lost", xliff(LOST))
    return corpus


def test_a_version_that_lost_its_codes_is_not_the_same(shop):
    found = compare(pair_named(shop, "mt@kept", "mt@lost"))
    assert (found["changed_segments"], found["checks"]["codes"]) == (10, {"old": 0, "new": 10})
    assert "other inline codes" in found["verdict"]
    assert found["metrics"]["bleu"]["new"] == pytest.approx(100)


def test_the_database_finds_the_same_changed_segments(shop):
    assert changed_segments(*shop.submissions.all()).tolist() == list(range(1, 11))


def test_the_leaderboard_warns_of_broken_codes(shop):
    warnings = {x["version"]: " ".join(x["warnings"]) for x in leaderboard(shop)["systems"]}
    assert "broken inline codes: 10. The first, segment 1, has: missing <1>" in warnings["lost"]
    assert "codes" not in warnings["kept"]


@pytest.mark.parametrize(
    ("output", "faults"),
    [
        ('<x id="2"/><g id="1">Tür</g>', []),
        ('<g id="1">Tür</g><x id="2"/><x id="2"/>', ["added <2/>"]),
        ('<g id="1">Tür</g>', ["missing <2/>"]),
        ('<ex id="1"/>Tür<bx id="1"/><x id="2"/>', ["badly nested <1>"]),
    ],
)
def test_each_fault_is_named(shop, output, faults):
    submit(shop, "mt@next", xliff([output, *KEPT[1:]]))
    [first] = segments.described(pair_named(shop, "mt@kept", "mt@next"), [1])
    assert first["code_faults"] == faults


def test_plain_text_is_not_blamed_for_the_codes_that_it_cannot_hold(shop):
    submit(shop, "mt@text", file_of(PLAIN))
    found = compare(pair_named(shop, "mt@kept", "mt@text"))
    assert (found["changed_segments"], "codes" in found["checks"]) == (0, False)
    assert "mt@text came as plain text, so inline codes are not compared." in found["notes"]


def test_a_version_cannot_be_given_other_codes(shop):
    with pytest.raises(InputError, match="with other inline codes"):
        submit(shop, "mt@lost", xliff(KEPT))
    assert shop.submissions.get(version__label="lost").texts.exclude(codes=None).count() == 2


def test_text_that_was_stored_plain_gains_its_codes_from_the_file(shop):
    submit(shop, "mt@text", file_of(PLAIN))
    assert submit(shop, "mt@text", xliff(LOST)).changed == ["codes"]
    assert compare(pair_named(shop, "mt@kept", "mt@text"))["checks"]["codes"]["new"] == 10


def test_an_export_keeps_every_code(shop, project):
    submit(shop, "mt@text", file_of(PLAIN))
    exported = b"".join(exports.corpus_file(shop).chunks)
    copy = imports.import_corpus(project, "copy", file=file_of(exported, "a.jsonl")).corpus
    assert b"".join(exports.corpus_file(copy).chunks) == exported


def test_exported_translations_are_submitted_again_with_their_codes(shop):
    lost = shop.submissions.get(version__label="lost")
    exported = b"".join(exports.translations_file(lost, "jsonl").chunks)
    [again] = submit(shop, "mt@again", file_of(exported, "a.jsonl")).submissions
    assert again.codes_digest == lost.codes_digest


def test_the_uploaded_files_are_kept_byte_for_byte(shop, project):
    def kept(owner):
        return {path: b"".join(data) for path, data in originals.files_of(owner.file_parts)}

    lost = shop.submissions.get(version__label="lost")
    assert kept(lost) == {"shop.xlf": xliff_of(SOURCES, LOST).encode()}
    files = {name: xliff_of(SOURCES, KEPT).encode() for name in ("a.xlf", "b.xlf")}
    zipped = imports.import_corpus(project, "zipped", file=file_of(zip_of(files), "a.zip"))
    assert kept(zipped.corpus) == files


def shown_to_a_judge(corpus, *versions):
    campaign = judging.create_campaign(
        corpus, "c", ["da"], versions=versions, judges=["a"], checks=0, sample=12
    )
    judging.set_state(campaign, "open")
    judge, items = Browser(campaign.judges.get()), []
    while judge.item:
        items.append(judge.item)
        judge.answer(scores=[50])
    return items


def test_versions_that_differ_only_in_codes_are_judged_apart(shop):
    items = shown_to_a_judge(shop, "mt@kept", "mt@lost")
    assert sorted(len(item["codes"]["translations"][0]) for item in items) == [0] * 10 + [3] * 12


def test_a_judge_sees_no_codes_if_one_version_could_have_none(shop):
    submit(shop, "mt@text", file_of(PLAIN))
    items = shown_to_a_judge(shop, "mt@kept", "mt@text")
    assert [item["codes"] for item in items] == [{}] * 12


def test_a_languages_own_plural_cases_are_no_fault(project):
    def message(*cases):
        inner = " ".join(f'{case} {{<x id="N"/> files}}' for case in cases)
        return f"{{VAR_PLURAL, plural, {inner}}}"

    file = xliff_of([message("=1", "other")], [message("one", "few", "many", "other")])
    corpus = imports.import_corpus(project, "app", file=file_of(file, "a.xlf")).corpus
    submit(corpus, "mt@1", file_of(file, "a.xlf"))
    assert compare(pair_named(corpus, "mt@1", "mt@1"))["checks"]["codes"]["new"] == 0


def test_the_same_file_twice_changes_nothing(shop, project):
    again = imports.import_corpus(project, "shop", file=xliff(KEPT))
    assert (again.created, again.changed) == (False, [])


def test_a_preview_tells_of_copies_beyond_its_rows():
    [notice] = previews.corpus(xliff(KEPT[:9] + SOURCES[9:]))["notices"]
    assert notice.endswith("not taken as references: 3.")


@pytest.mark.parametrize(
    ("native", "text"),
    [("&lt;w:noBreakHyphen/&gt;", "E-Mail"), ("&amp;nbsp;", "E Mail"), ("&lt;b/&gt;", "EMail")],
)
def test_a_code_for_a_hyphen_or_a_space_keeps_words_apart(native, text):
    [(_, target)] = pairs(file_of(xliff_of(["Mail"], [f'E<ph id="1">{native}</ph>Mail']), "a.xlf"))
    assert target == text


def test_a_references_codes_alone_can_be_corrected(shop):
    corrected = imports.import_reference(
        shop, xliff([KEPT[0].replace(" gleich", "<x id='3'/> gleich"), *KEPT[1:]]), "A"
    )
    assert (corrected.changed, corrected.recoded) == (0, 1)
    assert len(corrected.reference.texts.get(number=1).codes) == 4


def test_a_plain_file_leaves_a_references_codes(shop):
    corrected = imports.import_reference(shop, file_of("\n".join(PLAIN), "plain.txt"), "A")
    assert len(corrected.reference.texts.get(number=1).codes) == 3
