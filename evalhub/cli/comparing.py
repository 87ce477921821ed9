"""`evalhub compare`, `correlate` and `import scores`."""

from argparse import Namespace

from evalhub.calibration import services as calibration
from evalhub.cli.correlations import as_text
from evalhub.cli.inputs import opened
from evalhub.cli.output import GATE_FAILED, present, say, table
from evalhub.cli.progress import clock
from evalhub.cli.work import find_corpus, running_jobs
from evalhub.comparing import gate, results
from evalhub.comparing.texts import pair_named
from evalhub.exchange import scores as files
from evalhub.scores.services import queue_scoring
from evalhub.systems.services import find_submission
from evalhub_client.figures import figure, signed
from scoring import InputError
from scoring.checks.faults import FAULTS


def compare(options: Namespace) -> int:
    corpus = find_corpus(options, options.corpus)
    with running_jobs():  # a gate must not pass on scores that are stale or missing
        queue_scoring(
            corpus, [find_submission(corpus, name) for name in (options.old, options.new)]
        )
    with clock("Comparing"):
        found = results.compare(pair_named(corpus, options.old, options.new, options.metric))
    failures = list(gate.failures(found, options.fail_if_worse))
    present(options, found, lambda: _as_text(found))
    say(*found["notes"], *failures)
    return GATE_FAILED if failures else 0


def _as_text(found: results.Comparison) -> str:
    rows = [
        [
            name,
            figure(d["old"]),
            figure(d["new"]),
            signed(d["delta"]),
            ""
            if d["low"] is None or d["high"] is None
            else f"[{signed(d['low'])}, {signed(d['high'])}]",
            figure(d["p_value"], 3),
            d["change"],
        ]
        for name, d in [*found["metrics"].items(), *found["criteria"].items()]
    ]
    lists = {
        "Gained": found["gained"],
        "Lost": found["lost"],
        "Still missed": found["missed_words"],
    }
    lines = [found["verdict"], f"Changed segments: {found['changed_segments']:,}", ""]
    lines += [table(["", "Old", "New", "Change", "95% interval", "p", ""], rows), ""]
    lines += [
        f"{title}: " + ", ".join(f"{c['text']} ({c['count']})" for c in counts[:8])
        for title, counts in lists.items()
        if counts
    ]
    lines += [
        f"{FAULTS[name]}: {n['old']} before, {n['new']} now"
        for name, n in found["checks"].items()
        if any(n.values())
    ]
    return "\n".join(lines)


def correlate(options: Namespace) -> None:
    if not options.corpus:
        raise InputError("Name a corpus, or give --table and --human.")
    corpus = find_corpus(options, options.corpus)
    with running_jobs():
        queue_scoring(corpus)
    with running_jobs():
        calibration.refresh(corpus)
    study = calibration.stored(corpus)
    present(options, study, lambda: as_text(study))


def import_scores(options: Namespace) -> None:
    corpus, file = find_corpus(options, options.corpus), opened(options, "file")["file"]
    said = {name: getattr(options, name) for name in ("versions", "numbering", "first_segment")}
    with clock("Importing"):
        imported = files.import_scores(
            corpus, options.metric, file, options.lower_is_better, **said
        )
    summary = {"metric": options.metric, "systems": imported.versions, "notices": imported.notices}
    present(options, summary, str(imported))
    say(*imported.notices)
