"""Every page, endpoint, command and job, on a million translations and on ten million.

Pass a number of segments to change the smaller size, and a folder to keep the projects in.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from django.test.utils import override_settings
from tabulate import tabulate

from benchmarks.common import PROGRAMS, run_process
from benchmarks.project import Texts, started

VERSIONS = 10
JUDGES = 50
PARTS = ("build", "commands", "pages", "writes")
UNSENT_MAIL = {
    "EMAIL_HOST": "unused",
    "EMAIL_BACKEND": "django.core.mail.backends.dummy.EmailBackend",
}


def build(size: int) -> None:
    """Ten versions of `size` segments, with two simulated judgments a segment."""
    from django.db import connection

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
    add_the_rest(corpus.project)
    connection.cursor().execute("VACUUM ANALYZE")


def add_judgments(corpus) -> None:
    from django.db import connection

    from evalhub.judging import counts
    from evalhub.judging.setup import services

    names = [f"simulated-{n}" for n in range(JUDGES)]
    sample = corpus.segment_count // 25
    campaign = services.create_campaign(
        corpus, "c", ["da"], sample=sample, per_item=6, judges=names
    )
    campaign.judges.update(simulated=True)
    first = campaign.judges.first().pk
    wanted = 2 * corpus.segment_count
    each = -(-wanted // campaign.items.count())
    connection.cursor().execute(
        """INSERT INTO judging_assignment (item_id, judge_id, sequence, kind, state, rotation,
             scores, spans, comment, seconds, history, updated)
           SELECT id, %s + (position + n) %% %s, position, 'first', 'done', 0,
             jsonb_build_array((id * 37 + n * 11) %% 101), '[]', '', 10, '[]', now()
           FROM judging_item, generate_series(1, %s) n WHERE campaign_id = %s
           ORDER BY n, id LIMIT %s""",
        [first, JUDGES, each, campaign.pk, wanted],
    )
    counts.recount(campaign.judges.all())
    campaign.items.update(open=1)
    services.add_judge(campaign, "timed")
    services.set_state(campaign, "open")


def add_the_rest(project) -> None:
    """A row of each kind that no command below makes, so that every page has one to show."""
    from evalhub.accounts import services as accounts
    from evalhub.reports.services import add_channel

    accounts.create_token(accounts.create_user("admin", is_superuser=True), "unused")
    accounts.set_role(project, accounts.create_user("viewer"), "viewer")
    add_channel(project, "team", "team@example.com")
    project.channels.update(alerts=False, reports=False)
    project.schedules.create(name="nightly", enabled=False)


def write_ratings(path: Path, rows: int) -> None:
    with path.open("w") as file:
        file.write("system,segment,judge,criterion,score\n")
        file.writelines(f"mt0@2,{n},simulated,da,{n % 101}\n" for n in range(1, rows + 1))


def commands(home: Path, size: int) -> Iterator[tuple[str, dict]]:
    """Each runs its own jobs."""
    (home / "config.toml").write_text('[commands.copy]\nde-en = "cat"\nen-de = "cat"')
    write_ratings(home / "scores.csv", size)
    write_ratings(home / "judgments.csv", size // 10)
    files = " ".join(f"--{name}={home}/big/{name}" for name in ("source", "reference", "docs"))
    for name, arguments in {
        "import corpus": f"again {files} -l de-en",
        "submit": f"again mt0@2 {home}/big/output",
        "import scores": f"again qe {home}/scores.csv",
        "import judgments": f"again {home}/judgments.csv",
        "results": "big",
        "rescore": "",
        "compare": "big mt0@1 mt0@2",
        "judgments": "big",
        "correlate": "big",
        "campaign create": "big sample --criterion adequacy --sample 1000",
        "export corpus": "big",
        "export translations": "big mt0",
        "export scores": "big --level document",
        "export judgments": "big",
        "ranker train": "r --on small:mt0@2",
        "ranker evaluate": "r --on big:mt1",
        "rank": "r --on big:mt1",
        "export ranking": "r --on big:mt1",
        "engine set": "copy --kind command --command copy",
        "translate": "again copy",
        "compare (just after that)": "again mt0 copy",
        "import reference": f"again {home}/big/output",
        "report": "big",
        "backup": f"{home}/backup.zip",
    }.items():
        words = f"{name.partition('(')[0]} {arguments}".split()
        yield f"evalhub {name}", run_process("evalhub", *words)._asdict()
    with tempfile.TemporaryDirectory(dir=home.parent) as empty:
        cost = run_process("evalhub", "restore", home / "backup.zip", EVALHUB_HOME=empty)
    yield "evalhub restore", cost._asdict()
    (home / "backup.zip").unlink()


def measure(part: str, size: int, home: Path) -> None:
    with started(home), override_settings(**UNSENT_MAIL):
        from benchmarks import visits

        if part == "build":
            build(size)
            (home / "big").mkdir()
            Texts(size).write(home / "big")
        timings = {"commands": commands(home, size), "pages": visits.pages()}
        timings["writes"] = visits.writes(home)
        (home / f"{part}.json").write_text(json.dumps(dict(timings.get(part, ()))))


def results(size: int, folder: Path) -> dict[str, dict]:
    """Each part in a process of its own. What a kept folder has already is not done again."""
    home = folder / str(size)
    found = {}
    for part in PARTS:
        if not (home / f"{part}.json").exists():
            command = [sys.executable, "-m", "benchmarks.scale", "--part", part, str(size), home]
            subprocess.check_call(command, stdout=sys.stderr)
        found |= json.loads((home / f"{part}.json").read_text())
    return found


def table(small: dict[str, dict], large: dict[str, dict]) -> str:
    rows = []
    for name in small.keys() | large.keys():
        a = small.get(name, {})
        b = large.get(name, {})
        both = [(a.get(key), b.get(key)) for key in ("seconds", "first", "queries", "megabytes")]
        growth = b["seconds"] / a["seconds"] if all(both[0]) else None
        statuses = {str(one.get("status", "")) for one in (a, b)}
        refusals = [status for status in statuses if status and not status.startswith("2")]
        rows.append([" ".join([name, *refusals]), growth, *chain(*both)])
    titles = ("Seconds", "First", "Queries", "Peak MB")
    headings = ["", "Growth", *chain(*((title, "At 10×") for title in titles))]
    formats = ["", ".1f", ".3f", ".3f", ".2f", ".2f", "", "", ".0f", ".0f"]
    return tabulate(sorted(rows, key=lambda row: -(row[3] or 0)), headings, "github", formats)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--part"]:
        measure(sys.argv[2], int(sys.argv[3]), Path(sys.argv[4]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            size = int((*sys.argv[1:], 100_000)[0])
            folder = Path((*sys.argv[2:], scratch)[0])
            print(table(results(size, folder), results(10 * size, folder)))
