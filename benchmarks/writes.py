"""What `visits` sends to the endpoints that change something."""

from pathlib import Path

from django.db import connection

from evalhub.corpora.models import Corpus
from evalhub.jobs.models import Job
from evalhub.judging.counts import judgment_count
from evalhub.judging.models import Campaign

JUDGED = ("projects", "corpora", "systems", "versions", "submissions")


def bodies(home: Path, ids: dict[str, int]) -> dict[str, dict]:
    """By method and route. A path is a file to upload, and `?` holds a query."""
    project = {"project": ids["project"]}
    corpus = {"corpus": ids["corpus"]}
    output = home / "big/output"
    texts = {name: home / "big" / name for name in ("source", "docs")}
    new_corpus = project | texts | {"name": "new", "languages": "de-en"}
    new_corpus["references"] = home / "big/reference"
    subject = {"ranker": ids["ranker"], "submission": ids["submission"]}
    source = Corpus.objects.get(pk=ids["corpus"]).segments.get(number=1).text
    judgments = judgment_count(Campaign.objects.get(pk=ids["campaign"]))
    posts = {
        "campaign-list": corpus | {"name": "new", "criteria": ["da"], "sample": 1000},
        "corpus-import-judgments": {"file": home / "judgments.csv"},
        "corpus-import-scores": {"file": home / "scores.csv", "metric": "new"},
        "correction-list": {"reference": ids["reference"], "number": 1, "text": "new"},
        "engine-list": project | {"system": "new", "kind": "command", "command": "copy"},
        "engine-test": corpus,
        "engine-translate": corpus,
        "engine-translate-back": {"submission": ids["submission"]},
        "evaluation-list": subject,
        "judge-list": {"campaign": ids["campaign"], "name": "new"},
        "membership-invite": project | {"email": "new@example.com", "role": "viewer"},
        "membership-list": project | {"user": "admin", "role": "owner"},
        "projectmetric-list": project | {"name": "new", "kind": "bleu"},
        "projectmetric-enable": {"corpora": [ids["corpus"]]},
        "projectmetric-disable": {"corpora": [ids["corpus"]]},
        "primary-list": project | {"measure": "bleu"},
        "fit-list": project | {"name": "new", "on": [ids["corpus"]], "label": "da"},
        "ranker-list": project | {"name": "new", "on": ["big:mt0"]},
        "ranker-rank": {"documents": [{"source": [source], "translation": ["new"]}]},
        "ranking-decide": {"top": 50},
        "ranking-list": subject,
        "ranking-review": {"name": "new", "criteria": ["da"], "sample": 1000},
        "channel-list": project | {"name": "new", "address": "new@example.com"},
        "submission-ranker-input": {"kind": "back-translation", "file": home / "big/source"},
        "user-list": {"username": "new"},
    }
    posts |= dict.fromkeys(["project-list", "token-list"], {"name": "new"})  # noqa: RUF024
    posts |= dict.fromkeys(["report-list", "schedule-list"], project | {"name": "new"})
    for action in ("list", "preview"):
        posts[f"corpus-{action}"] = new_corpus
        posts[f"submission-{action}"] = corpus | {"name": "new", "file": output}
        posts[f"reference-{action}"] = corpus | {"name": "new", "file": output}
    return {f"post {name}": body for name, body in posts.items()} | {
        "delete campaign-detail": {"?": f"?judgments={judgments}"},
        "patch campaign-detail": {"state": "paused"},
        "patch corpus-detail": {"lowercase": True},
        "patch importedmetric-detail": {"higher_is_better": False},
        "patch judge-detail": {"excluded": True},
    }


def make_way(method: str, path: str) -> None:
    """For what would otherwise be refused."""
    if method == "delete" and path.split("/")[3] in JUDGED:
        Campaign.objects.all().delete()
        connection.check_constraints()
    if path.endswith("/retry/"):
        Job.objects.update(state=Job.State.FAILED)
    if path.endswith("/cancel/"):
        Job.objects.update(state=Job.State.QUEUED)
