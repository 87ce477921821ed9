"""Every page, endpoint, command and job, on a million translations and on ten million.

Pass a number of segments to change the smaller size, and a folder to keep the projects in.
"""

import json
import os
import pickle
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tabulate import tabulate

from benchmarks.common import PROGRAMS, run_process
from benchmarks.project import Texts, started

VERSIONS, JUDGES = 10, 50
NOT_TIMED = (
    "admin:logout",
    "corpus-export",
    "submission-export",
    "ranking-export",
    "export-ranking",
    "corpus-export-judgments",
)
"""The commands time those downloads."""


def build(size: int) -> None:
    """Ten versions of `size` segments, with two simulated judgments a segment."""
    from django.db import connection

    from evalhub.accounts.services import create_user
    from evalhub.jobs.models import Job

    corpus = Texts(size).store(VERSIONS)
    Texts(2000).store(2, "small")
    with subprocess.Popen(
        [PROGRAMS / "evalhub", "serve", "--only=worker", "--only=beat"]
    ) as workers:
        while Job.objects.filter(state__in=Job.UNFINISHED).exists():
            time.sleep(1)
        workers.terminate()
    add_judgments(corpus)
    create_user("admin", is_superuser=True)
    connection.cursor().execute("VACUUM ANALYZE")


def add_judgments(corpus) -> None:
    from django.db import connection

    from evalhub.judging import services

    names, sample = [f"simulated-{n}" for n in range(JUDGES)], corpus.segment_count // 25
    campaign = services.create_campaign(
        corpus, "c", ["da"], sample=sample, per_item=6, judges=names
    )
    campaign.judges.update(simulated=True)
    first, wanted = campaign.judges.first().pk, 2 * corpus.segment_count
    each = -(-wanted // campaign.items.count())
    connection.cursor().execute(
        """INSERT INTO judging_assignment (item_id, judge_id, sequence, kind, state, rotation,
             scores, spans, comment, seconds, history, updated)
           SELECT id, %s + (position + n) %% %s, position, 'first', 'done', 0,
             jsonb_build_array((id * 37 + n * 11) %% 101), '[]', '', 10, '[]', now()
           FROM judging_item, generate_series(1, %s) n ORDER BY n, id LIMIT %s""",
        [first, JUDGES, each, wanted],
    )
    services.recount(campaign.judges.all())
    campaign.items.update(open=1)
    services.add_judge(campaign, "timed")
    services.set_state(campaign, "open")


def write_ratings(path: Path, rows: int) -> None:
    lines = (f"mt9,{n},simulated,da,{n % 101}\n" for n in range(1, rows + 1))
    path.write_text("system,segment,judge,criterion,score\n" + "".join(lines))


def commands(home: Path, size: int) -> Iterator[tuple[str, dict]]:
    """Each runs its own jobs."""
    (home / "config.toml").write_text('[commands.copy]\nde-en = "cat"')
    write_ratings(home / "scores.csv", size)
    write_ratings(home / "judgments.csv", size // 10)
    files = " ".join(f"--{name}={home}/big/{name}" for name in ("source", "reference", "docs"))
    for line in (
        f"import corpus again {files} -l de-en",
        f"submit again mt9 {home}/big/output",
        f"import scores again qe {home}/scores.csv",
        f"import judgments again {home}/judgments.csv",
        "results big",
        "rescore",
        "compare big mt0@1 mt0@2",
        "judgments big",
        "correlate big",
        "campaign create big sample --criterion adequacy --sample 1000",
        "export corpus big",
        "export translations big mt0",
        "export scores big --level document",
        "export judgments big",
        "ranker train r --on small:mt0@2",
        "ranker evaluate r --on big:mt1",
        "rank r --on big:mt1",
        "export ranking r --on big:mt1",
        "engine set copy --kind command --command copy",
        "translate again copy",
        f"import reference again {home}/big/output",
        "report big",
        f"backup {home}/backup.zip",
    ):
        cost = run_process("evalhub", *line.split())
        name = " ".join(
            word
            for word in line.split()[:2]
            if word.isalpha() and word not in ("big", "again", "r")
        )
        yield f"evalhub {name}", {"seconds": cost.seconds, "megabytes": cost.megabytes}
    (home / "backup.zip").unlink()


def in_a_child(work: Callable[[], dict]) -> dict:
    """So that each page has a peak memory and an empty cache of its own."""
    from django.db import connections

    connections.close_all()
    reader, writer = os.pipe()
    if not os.fork():
        try:
            found = work() | {
                "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            }
            os.write(writer, pickle.dumps(found))
        finally:
            os._exit(0)
    os.close(writer)
    os.wait()
    with os.fdopen(reader, "rb") as answer:
        return pickle.load(answer)


def timed(client, path: str) -> dict:
    """The first visit, and the best of later ones, of which a slow page gets fewer."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    times: list[float] = []
    while len(times) < 2 or (len(times) < 5 and sum(times) < 2):
        with CaptureQueriesContext(connection) as queries:
            start = time.perf_counter()
            reply = client.get(path)
            reply.getvalue()
            times.append(time.perf_counter() - start)
    return {
        "first": times[0],
        "seconds": min(times[1:]),
        "queries": len(queries),
        "status": reply.status_code,
    }


def pages() -> Iterator[tuple[str, dict]]:
    from django.test import Client

    from benchmarks.routes import address, first_rows, routes
    from evalhub.accounts.models import User
    from evalhub.judging.links import judge_path
    from evalhub.judging.models import Judge

    client, ids = Client(SERVER_NAME="localhost"), first_rows()
    client.force_login(
        User.objects.get(username="admin"), "django.contrib.auth.backends.ModelBackend"
    )
    client.get("/admin/accounts/project/")  # loads the templates that all pages share
    paths = {name: address(name, entry, ids, "mt0@1", "mt0@2") for name, entry in routes()}
    paths["the judge's next item"] = judge_path(Judge.objects.get(name="timed")) + "work/"
    for name, path in paths.items():
        if (
            name not in NOT_TIMED
            and (found := in_a_child(lambda path=path: timed(client, path))).pop("status") == 200
        ):
            yield name, found


def measure(size: int, home: Path, parts: str) -> None:
    with started(home):
        if "build" in parts:
            build(size)
            (home / "big").mkdir()
            Texts(size).write(home / "big")
        else:
            found = dict(commands(home, size) if "commands" in parts else pages())
            (home / f"{parts}.json").write_text(json.dumps(found))


def results(size: int, folder: Path) -> dict[str, dict]:
    """Each part in a process of its own. What a kept folder has already is not done again."""
    home = folder / str(size)
    for part, product in {
        "build": "big",
        "commands": "commands.json",
        "pages": "pages.json",
    }.items():
        if not (home / product).exists():
            command = [sys.executable, "-m", "benchmarks.scale", "--part", part, str(size), home]
            subprocess.check_call(command, stdout=sys.stderr)
    return {
        name: x
        for part in ("commands", "pages")
        for name, x in json.loads((home / f"{part}.json").read_text()).items()
    }


def table(small: dict[str, dict], large: dict[str, dict]) -> str:
    rows = [
        [
            name,
            a["seconds"],
            b["seconds"],
            b["seconds"] / a["seconds"],
            b.get("first"),
            a.get("queries"),
            b.get("queries"),
            a["megabytes"],
            b["megabytes"],
        ]
        for name, a in small.items()
        if (b := large.get(name))
    ]
    headings = [
        "",
        "Seconds",
        "At 10×",
        "Growth",
        "First visit",
        "Queries",
        "At 10×",
        "Peak MB",
        "At 10×",
    ]
    formats = ["", ".3f", ".3f", ".1f", ".2f", "", "", ".0f", ".0f"]
    return tabulate(sorted(rows, key=lambda row: -row[2]), headings, "github", formats)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--part"]:
        measure(int(sys.argv[3]), Path(sys.argv[4]), sys.argv[2])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            size, folder = int((*sys.argv[1:], 100_000)[0]), Path((*sys.argv[2:], scratch)[0])
            print(table(results(size, folder), results(10 * size, folder)))
