"""`evalhub ranker`, `rank`, `language-model`, and the imports and export that go with them."""

from argparse import Namespace
from dataclasses import fields
from itertools import chain, islice
from pathlib import Path
from typing import Any

from evalhub.cli.exports import format_for, write
from evalhub.cli.inputs import opened
from evalhub.cli.output import present, say, table
from evalhub.cli.work import find_corpus, find_project, running_jobs
from evalhub.engines import services as engines
from evalhub.exchange import ranking_files
from evalhub.rankers import evaluations, rankings, services
from evalhub.rankers.decisions import Rule
from evalhub.rankers.models import Evaluation, Ranker, Ranking, RegisteredModel
from evalhub.rankers.recipes import Recipe, find_output
from evalhub.systems.models import Submission
from evalhub.systems.services import find_submission
from evalhub_client.figures import figure, signed

ROWS_PRINTED = 10_000


def train(options: Namespace) -> None:
    project, given = find_project(options), vars(options)
    with running_jobs():
        services.train(
            project, options.name, Recipe(**{f.name: given[f.name] for f in fields(Recipe)})
        )
    show(options)


def retrain(options: Namespace) -> None:
    ranker = _ranker(options)
    with running_jobs():
        services.retrain(ranker)
    _show(options, ranker.project.rankers.filter(name=ranker.name)[0])


def _ranker(options: Namespace) -> Ranker:
    return services.find_ranker(find_project(options), options.name)


def show(options: Namespace) -> None:
    _show(options, _ranker(options))


def _show(options: Namespace, ranker: Ranker) -> None:
    summary = ranker.summary
    document = {"ranker": ranker.name, "version": ranker.version, "promoted": ranker.promoted}
    document |= summary | {"verdict": ranker.verdict, "trained_on": ranker.trained_on}
    trials = [[name, figure(value, 3)] for name, value in summary["trials"]]
    lines = [
        f"{ranker} predicts {summary['label']}, from {summary['documents']:,} {ranker.level}s.",
        f"Families of features: {', '.join(summary['families'])}",
        f"Learner: {summary['learner']}\n",
        table(["Tried", "Cross-validated correlation"], trials),
    ]
    present(options, document, "\n".join([*lines, *summary["tree"], ranker.verdict]).strip())


def list_rankers(options: Namespace) -> None:
    rankers = find_project(options).rankers.all()
    found = [
        {
            "ranker": one.name,
            "version": one.version,
            "label": one.summary["label"],
            "promoted": one.promoted,
        }
        for one in rankers
    ]
    rows = [list(one.values()) for one in found]
    present(options, {"rankers": found}, table(["Ranker", "Version", "Label", "Promoted"], rows))


def _subject(options: Namespace, ranker: Ranker, on: str) -> Submission:
    submission = find_output(ranker.project, on)
    if options.fetch:
        with running_jobs():
            engines.supply(ranker, submission)
    return submission


def _evaluated(options: Namespace, ranker: Ranker, on: str) -> Evaluation:
    submission = _subject(options, ranker, on)
    with running_jobs():
        services.evaluate(ranker, submission)
    return ranker.evaluations.get(submission=submission)


def evaluate(options: Namespace) -> None:
    evaluation = _evaluated(options, _ranker(options), options.on)
    result = evaluation.result
    present(options, result | {"points": evaluation.points}, lambda: _evaluation_text(dict(result)))
    say(*[rankings.unusual(result["shifts"])] * bool(result["shifts"]))


def _evaluation_text(result: dict[str, Any]) -> str:
    keys = {
        "vbleu_delta": "vBLEUΔ",
        "racc": "rAcc",
        "delta_avg": "DeltaAvg",
        "mae": "MAE",
        "te": "TE",
    }
    rankers = {"Constant": result["baseline"], "Ranker": result, "Oracle": result["oracle"]}
    measures = [
        [name, *(figure(value) for value in (*map(row.get, keys), *row["top_scores"]))]
        for name, row in rankers.items()
    ]
    families = [
        [
            one["family"],
            *(
                f"{figure(x['vbleu_delta'])} (p = {figure(x['p_value'], 3)})"
                for x in (one["alone"], one["without"])
            ),
        ]
        for one in result["families"]
    ]
    return "\n\n".join(
        [
            f"{result['label']} of {result['documents']:,} held out, {result['left_out']:,} not.",
            table(["", *keys.values(), "Top 25%", "50%", "75%", "All"], measures),
            table(["Family", "vBLEUΔ alone", "Without it"], families),
        ]
    )


def _ranked(options: Namespace) -> Ranking:
    ranker = _ranker(options)
    given = {field.name: vars(options).get(field.name) for field in fields(Rule)}
    if options.calibrate_on:
        given["evaluation"] = _evaluated(options, ranker, options.calibrate_on).pk
    rule = Rule.of(given) if any(value is not None for value in given.values()) else None
    submission = _subject(options, ranker, options.on)
    with running_jobs():
        ranking, _ = services.rank(ranker, submission, rule)
    with running_jobs():  # a promise must not rest on an evaluation that is stale
        for used in ranker.evaluations.filter(pk=ranking.rule.get("evaluation")):
            if not evaluations.is_current(used):
                services.evaluate(ranker, used.submission)
    ranking.refresh_from_db()
    rankings.as_it_stands(ranking)
    say(ranking.decision, *ranking.notes, *rankings.doubts_about(ranking))
    return ranking


def rank(options: Namespace) -> None:
    ranking = _ranked(options)
    if options.campaign:
        campaign = services.review_rejected(
            ranking, options.campaign, options.criteria or ["adequacy"], sample=options.sample
        )
        say(f"Drafted the campaign {campaign} on the rejected. Add judges, then start it.")
    everything = chain.from_iterable(rankings.in_order(ranking, why=options.why))
    found = list(everything if options.json else islice(everything, ROWS_PRINTED))
    document: dict[str, Any] = {"ranker": str(ranking.ranker), "threshold": ranking.threshold}
    document |= {"decision": ranking.decision, "shifts": ranking.shifts, "documents": found}
    present(options, document, lambda: _ranking_text(ranking, found))
    if len(found) < ranking.size:
        say(f"These are the best of {ranking.size:,}. For all, add --json or export the ranking.")


def _ranking_text(ranking: Ranking, found: list[rankings.Ranked]) -> str:
    rows = [
        [
            one["rank"],
            one["document"] + f", segment {one['number']}" * (ranking.ranker.level == "segment"),
            figure(one["predicted"]),
            "yes" if one["accepted"] else "no",
            one["fault"] or "; ".join(f"{signed(x['effect'])} {x['feature']}" for x in one["why"]),
        ]
        for one in found
    ]
    return table(["Rank", "Document", "Predicted", "Accepted", ""], rows)


def export(options: Namespace) -> None:
    write(options, ranking_files.ranking_file(_ranked(options), format_for(options), options.part))


def import_input(options: Namespace) -> None:
    submission = find_submission(find_corpus(options, options.corpus), options.version)
    message = ranking_files.IMPORTS[options.what](submission, opened(options, "file")["file"])
    present(options, {"message": message}, message)


def add_model(options: Namespace) -> None:
    services.register_model(options.name, Path(options.file), options.language, options.cased)
    list_models(options)


def list_models(options: Namespace) -> None:
    found = list(RegisteredModel.objects.values("name", "language", "cased"))
    rows = [list(one.values()) for one in found]
    present(options, {"language_models": found}, table(["Name", "Language", "Cased"], rows))
