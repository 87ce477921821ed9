"""`evalhub score`: from files to scores, with no database."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import scoring
from evalhub.cli.inputs import opened
from evalhub.cli.score_inputs import reference_files, system_files
from evalhub.formats import wordlists
from evalhub.formats.aligned import CorpusFiles
from evalhub.formats.files import InputFile
from evalhub.formats.records import Reading, Row
from evalhub.formats.targets import Targets
from evalhub_client.cli.output import present, say, table, with_interval
from evalhub_client.figures import figure
from scoring.checks import inspect
from scoring.stats.units import few_documents_note
from scoring.text.codes import code_warnings, codes_of
from scoring.text.languages import default_tokeniser, sacrebleu_tokeniser

Results = dict[str, scoring.Result]


def score(options: Namespace) -> None:
    names, files = zip(*system_files(options), strict=True)
    if (options.paired_bs or options.paired_ar) and len(files) < 2:
        raise scoring.InputError("A paired test needs a baseline and at least one more system.")
    testset, outputs, broken_codes = _read(options, files)
    _load_numba_quickly()
    results = scoring.evaluate(testset, outputs, options.metrics or ["bleu", "chrf"])
    systems = [
        {
            "system": name,
            "scores": {metric: _cell(options, results[0][metric], mine[metric]) for metric in mine},
            "warnings": inspect(testset, output).warnings() + of_codes,
        }
        for name, output, of_codes, mine in zip(names, outputs, broken_codes, results, strict=True)
    ]
    notes = list(dict.fromkeys(note for result in results[0].values() for note in result.notes))
    if "bleu" in results[0]:
        notes += _tokeniser_notes(testset.options)
    document = {"systems": systems, "notes": notes, "resampled": None}
    if options.paired_bs or options.paired_ar or options.confidence:
        first = next(iter(results[0].values()))
        document["resampled"] = first.resampled
        if first.few_documents:
            notes.append(few_documents_note(first.few_documents))
    present(options, document, lambda: _as_text(document, results[0]))
    for message in notes + [f"{s['system']}: {w}" for s in systems for w in s["warnings"]]:
        say(message)


def _load_numba_quickly() -> None:
    """Numba imports much of SciPy to look for a BLAS, which our kernels never call."""
    blas = "scipy.linalg.cython_blas"
    if blas not in sys.modules:
        sys.modules[blas] = None  # type: ignore[assignment]  # makes its import fail at once
        import_module("numba.np.arraymath")
        del sys.modules[blas]


def _tokeniser_notes(options: scoring.Options) -> list[str]:
    ours = default_tokeniser(options.language)
    theirs = sacrebleu_tokeniser(options.language)
    if options.tokeniser or ours == theirs:
        return []
    return [
        f"For {options.language}, BLEU's tokeniser is {ours} here and {theirs} in sacrebleu, so "
        f"their scores differ. For sacrebleu's, add -tok {theirs}."
    ]


def _read(
    options: Namespace, systems: Sequence[InputFile]
) -> tuple[scoring.TestSet, list[list[str | None]], list[list[str]]]:
    """With each system's texts, and its warnings about inline codes."""
    reading = Reading.of_pair(options.languages or "")
    files = opened(options, "source", "docs")
    corpus = CorpusFiles(reading, references=reference_files(options), **files)
    segments = corpus.segments()
    rows = list(corpus.rows(segments))
    outputs = [Targets(file, reading, is_output=True) for file in systems]
    texts = [list(output.in_order(output.translation(), segments)) for output in outputs]
    table = options.background and wordlists.read_background(InputFile.open(options.background))
    terms = (
        wordlists.read_glossary(InputFile.open(options.glossary), reading)
        if options.glossary
        else []
    )
    lowercase = bool(options.lowercase)
    normalise = options.normalise is None
    names = dict.fromkeys(name for row in rows for name in row.references) or ["A"]
    testset = scoring.TestSet(
        [[row.references.get(name) for row in rows] for name in names],
        scoring.Options(reading.target, options.tokeniser, lowercase, normalise, table, terms),
        sources=[row.source for row in rows] if options.source else None,
        documents=[(r.domain, r.document) for r in rows] if any(r.document for r in rows) else None,
        excluded=[at for at, row in enumerate(rows) if row.excluded],
    )
    say(*reading.notices)
    return testset, texts, [_broken_codes(rows, *pair) for pair in zip(outputs, texts, strict=True)]


def _broken_codes(rows: list[Row], output: Targets, texts: list[str | None]) -> list[str]:
    if not output.carries_codes(output.translation()) or not any(codes_of(x.source) for x in rows):
        return []
    numbered = enumerate(zip(rows, texts, strict=True), 1)
    return code_warnings(
        (n, row.source, text or "") for n, (row, text) in numbered if not row.excluded
    )


def _cell(options: Namespace, baseline: scoring.Result, result: scoring.Result) -> dict[str, Any]:
    cell = {"score": result.score, "signature": result.signature, "p_value": None}
    if options.confidence or options.paired_bs:
        cell["low"], cell["high"] = result.interval(resamples=options.paired_bs_n) or (None, None)
    if result is not baseline and (options.paired_bs or options.paired_ar):
        test = scoring.paired_bootstrap if options.paired_bs else scoring.paired_randomisation
        resamples = options.paired_bs_n if options.paired_bs else options.paired_ar_n
        old, new = scoring.on_shared_segments([baseline, result])
        cell["p_value"] = test(result.metric, old.units(), new.units(), resamples)
    return cell


def _as_text(document: dict[str, Any], first: Results) -> str:
    rows = [[s["system"], *map(_shown, s["scores"].values())] for s in document["systems"]]
    lines = [table(["System", *(result.metric.label for result in first.values())], rows), ""]
    lines += [f"{result.metric.label}: {result.signature}" for result in first.values()]
    if document["resampled"]:
        lines.append(f"Intervals and tests resample {document['resampled']}.")
    return "\n".join(lines)


def _shown(cell: dict[str, Any]) -> str:
    return with_interval(cell) + (
        "" if cell["p_value"] is None else f" p={figure(cell['p_value'], 3)}"
    )
