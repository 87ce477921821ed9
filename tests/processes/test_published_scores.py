"""Published figures, through import, a real worker and the API."""

import csv
import io
from statistics import mean

import pytest
from lxml import etree


def upload(path):
    return io.BytesIO(path.read_bytes())


def published(folder, pair, references):
    with (folder / "automatic-scores.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["pair"] == pair]
    wanted = {f"{metric}-{references}": metric for metric in ("bleu", "chrf")}
    return {
        (r["system"], wanted[r["metric"]]): float(r["score"]) for r in rows if r["metric"] in wanted
    }


def assert_reproduced(scores, expected):
    assert len(expected) == 2 * len(scores)
    assert {(s, m): scores[s][m] for s, m in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("references", ["A", "B", "all"])
@pytest.mark.parametrize("testset", ["wmt21/de-en", "wmt22/de-en", "wmt22/en-de"])
def test_wmt_from_text(site, data, testset, references):
    folder = data / testset
    chosen = sorted(folder.glob(f"references/*.ref.{references.replace('all', '?')}.*"))
    corpus = site.import_corpus(
        f"{testset} {references}",
        languages=folder.name,
        source=upload(next(folder.glob("sources/*"))),
        references=[upload(path) for path in chosen],
    )
    for path in folder.glob("system-outputs/*"):
        site.submit(corpus, f"{path.name.split('.')[-2]}@1", upload(path))
    assert_reproduced(site.scores(corpus), published(folder.parent, folder.name, references))


@pytest.mark.parametrize(
    ("pair", "translators", "rows"),
    [
        ("fr-de", "A", "all"),
        ("en-zh", "A", "A"),
        ("en-zh", "B", "B"),
        ("en-zh", "BA", "all"),
    ],
)
def test_wmt_from_xml(site, data, pair, translators, rows):
    """chrF takes the first of two equally good references, and WMT gave it B before A."""
    tree = etree.parse(next((data / "wmt22" / pair).glob("*.xml")))
    for document in tree.iter("doc"):
        references = {ref.get("translator"): ref for ref in document.findall("ref")}
        for reference in references.values():
            document.remove(reference)
        document.extend(references[name] for name in translators)
    corpus = site.import_corpus(f"{pair} {rows}", file=io.BytesIO(etree.tostring(tree)))
    assert_reproduced(site.scores(corpus), published(data / "wmt22", pair, rows))


def test_multevals_ter_and_bleu(site, data):
    folder = data / "multeval-ter"
    reference = upload(folder / "refs.test2010.lc.tok.en.0")
    corpus = site.import_corpus(
        "multeval", languages="de-en", references=reference, tokeniser="none"
    )
    for path in folder.glob("hyps.*"):
        site.submit(corpus, path.name.removeprefix("hyps.lc.tok.en."), upload(path))
    scores = site.scores(corpus)

    def runs(system, metric):
        return [scores[f"{system}.opt{run}"][metric] for run in range(3)]

    means = [round(mean(runs(s, m)), 1) for s in ("baseline", "sys1") for m in ("bleu", "ter")]
    assert means == [18.5, 65.7, 18.8, 64.8]
    assert [round(ter, 3) for ter in runs("baseline", "ter")] == [65.521, 65.890, 65.565]
    assert [round(ter, 3) for ter in runs("sys1", "ter")] == [64.178, 65.338, 64.927]


WHITE_PAPER = {
    "system1-before": ([31.97, 32.47, 32.22], [31.81, 32.19, 32.00, 18.72]),
    "system1-after": ([37.48, 38.51, 37.99], [37.32, 38.29, 37.80, 23.48]),
    "system2-before": ([25.73, 27.58, 26.63], [25.48, 27.27, 26.34, 13.12]),
    "system2-after": ([30.17, 31.72, 30.93], [29.93, 31.42, 30.66, 16.97]),
}


@pytest.mark.parametrize(
    ("column", "files", "size", "settings"),
    [(0, "tokens/{}.txt", 135, {"tokeniser": "none"}), (1, "{}.en", 120, {"lowercase": True})],
)
def test_ltv_of_the_white_paper(site, data, column, files, size, settings):
    folder = data / "ltv-whitepaper"

    def padded(name):
        content = (folder / files.format(name)).read_bytes()
        return io.BytesIO(content + b"\n" * (size - content.count(b"\n")))

    corpus = site.import_corpus(
        f"white paper {column}",
        languages="fr-en",
        references=padded("reference"),
        docs=io.BytesIO(b"paper\n" * size),
        background=upload(folder / "background.tsv"),
        **settings,
    )
    for system in WHITE_PAPER:
        site.submit(corpus, system, padded(system))
    scores = site.scores(corpus)
    for system, figures in WHITE_PAPER.items():
        metrics = ["ltv-p", "ltv-r", "ltv-f", "bleu"][: len(figures[column])]
        assert [round(scores[system][metric], 2) for metric in metrics] == figures[column]
