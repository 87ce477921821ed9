"""`evalhub results` and `rescore`."""

from argparse import Namespace

from evalhub.cli.output import present, say, table, with_interval
from evalhub.cli.work import find_corpus, finish, running_jobs
from evalhub.corpora.models import Corpus
from evalhub.jobs.models import Job
from evalhub.scores import services
from evalhub.scores.entries import Entry, Results
from evalhub.scores.results import leaderboard
from evalhub_client.figures import figure


def results(options: Namespace) -> None:
    corpus = find_corpus(options, options.corpus)
    jobs = services.latest_jobs(corpus)
    finish([job for job in jobs if job.state in Job.UNFINISHED])
    show(options, corpus, leaderboard(corpus, options.metric, options.domain, options.newest))
    for job in jobs:
        if job.went_wrong:
            say(f"{job.title} went wrong: {job.reason}")


def rescore(options: Namespace) -> None:
    everything = Corpus.objects.filter(project__name=options.project)
    corpora = [find_corpus(options, options.corpus)] if options.corpus else everything
    with running_jobs():
        count = sum(len(services.queue_scoring(corpus)) for corpus in corpora)
    present(options, {"rescored": count}, f"Submissions scored again: {count}.")


def show(options: Namespace, corpus: Corpus, found: Results) -> None:
    present(options, found, lambda: _as_text(corpus, found))
    for note in found["notes"]:
        say(note)
    for entry in found["systems"]:
        for warning in entry["warnings"]:
            say(f"{entry['system']}@{entry['version']}: {warning}")
    if any(cell["stale"] for entry in found["systems"] for cell in entry["scores"].values()):
        say("Some scores are stale: references or settings have changed. Run evalhub rescore.")
    if not corpus.has_references:
        say(f"{corpus} has no references, so it has no scores.")


def _as_text(corpus: Corpus, found: Results) -> str:
    if not found["systems"]:
        return f"No versions yet. Add one with: evalhub submit {corpus} SYSTEM@VERSION FILE"
    metrics, first = services.metrics_for(corpus), found["metric"]
    names = sorted(metrics, key=lambda name: name != first)
    ranks = ["Rank", "Cluster"] if any(entry["rank"] for entry in found["systems"]) else []
    rows = [
        [entry["rank"], entry["cluster"]][: len(ranks)]
        + [f"{entry['system']}@{entry['version']}{' (human)' * entry['human']}"]
        + [_shown(entry, name, name == first) for name in names]
        for entry in found["systems"]
    ]
    lines = [table([*ranks, "Version", *(metrics[name].label for name in names)], rows), ""]
    lines += found["verdicts"]
    if found["resampled"]:
        lines.append(f"95% intervals and tests resample {found['resampled']}.")
    return "\n".join(lines)


def _shown(entry: Entry, metric: str, in_full: bool) -> str:
    if not (cell := entry["scores"].get(metric)):
        return ""
    shown = with_interval(cell) if in_full else figure(cell["score"])
    return f"{shown} (stale)" if cell["stale"] else shown
