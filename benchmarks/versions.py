"""The pages that list versions, for a system with 30 of them and one with 300.

CPU time is the web process's own, without the database's. Pass a folder to keep the projects in.
"""

import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import psutil
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from tabulate import tabulate

from benchmarks.common import PROGRAMS
from benchmarks.project import FILES, Texts, started

SIZES = (30, 300)
SEGMENTS = 500
WARM_RUNS = 7
AT_ONCE = 8


def build(home: Path, versions: int) -> None:
    """A project of its own, with a viewer. Each version is a seeded mix of WMT systems' lines."""
    from evalhub.accounts import services as accounts
    from evalhub.exchange import imports
    from evalhub.formats.files import InputFile
    from evalhub.jobs import runner
    from evalhub.jobs.services import kept_here
    from evalhub.systems.services import ensure_version

    texts = Texts(SEGMENTS)
    texts.write(home)
    source, reference, docs = (InputFile.open(home / part) for part in FILES)
    project = accounts.ensure_project(f"with-{versions}")
    corpus = imports.import_corpus(
        project, "dev", source=source, references=[reference], docs=docs, languages="de-en"
    ).corpus
    candidates = list(zip(*map(texts.output, range(len(texts.outputs))), strict=True))
    for number in range(versions):
        with kept_here(), transaction.atomic():
            lines = map(random.Random(number).choice, candidates)
            stored = imports.store_output(corpus, ensure_version(project, f"mt@{number}"), lines)
        for job in stored.jobs:
            runner.run(job.pk)
    accounts.set_role(project, accounts.create_user(project.name), "viewer")
    connection.cursor().execute("VACUUM ANALYZE")


def viewer_and_paths(home: Path, versions: int) -> tuple[Client, dict[str, str]]:
    from evalhub.accounts.models import Project, User

    name = f"with-{versions}"
    if not User.objects.filter(username=name).exists():
        build(home, versions)
    project = Project.objects.get(name=name)
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(username=name), "django.contrib.auth.backends.ModelBackend")
    corpus = project.corpora.get().pk
    return client, {
        "Leaderboard": f"/admin/corpus/{corpus}/",
        "History": f"/admin/system/{project.systems.get().pk}/",
        "Home": "/admin/",
        "The API's leaderboard": f"/api/v1/corpora/{corpus}/leaderboard/",
    }


def empty_the_cache() -> None:
    from evalhub.corpora.models import Finding

    Finding.objects.all().delete()


def cold_and_warm(client: Client, path: str) -> dict:
    def cpu_milliseconds() -> float:
        start = time.process_time()
        assert client.get(path).status_code == 200
        return 1000 * (time.process_time() - start)

    empty_the_cache()
    cold = cpu_milliseconds()
    warm = min(cpu_milliseconds() for _ in range(WARM_RUNS))
    with CaptureQueriesContext(connection) as queries:
        client.get(path)
    return {"cold": cold, "warm": warm, "queries": len(queries)}


def one_at_a_time(viewers: list[tuple[Client, dict[str, str]]]) -> str:
    from benchmarks.visits import in_a_child

    rows = []
    for name in viewers[0][1]:
        few, many = (
            in_a_child(partial(cold_and_warm, client, paths[name])) for client, paths in viewers
        )
        figures = [one[key] for key in ("cold", "warm", "queries") for one in (few, many)]
        rows.append([name, *figures, many["warm"] / few["warm"]])
    titles = ("Cold, CPU ms", "Warm, CPU ms", "Queries")
    headings = ["", *(f"{title} at {size}" for title in titles for size in SIZES), "Warm growth"]
    return tabulate(rows, headings, "github", floatfmt=".1f")


@contextmanager
def server() -> Iterator[tuple[str, Callable[[], float]]]:
    """Its address, and a clock of the CPU seconds that it has used."""
    command = [PROGRAMS / "evalhub", "serve", "--only=web", "--port=0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:

        def cpu_seconds() -> float:
            parent = psutil.Process(process.pid)
            return sum(sum(one.cpu_times()[:2]) for one in parent.children(recursive=True))

        try:
            announced = ""
            while not announced.endswith("}\n"):
                announced += process.stdout.readline() or sys.exit("The server did not start.")
            yield json.loads(announced)["url"], cpu_seconds
        finally:
            process.send_signal(signal.SIGINT)


def burst(browser: httpx.Client, path: str, cpu_seconds: Callable[[], float]) -> list[float]:
    """The wall and CPU seconds until `AT_ONCE` requests have all been answered."""
    start = time.perf_counter()
    used = cpu_seconds()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for reply in pool.map(browser.get, [path] * AT_ONCE):
            reply.raise_for_status()
    return [time.perf_counter() - start, cpu_seconds() - used]


def all_at_once(viewers: list[tuple[Client, dict[str, str]]]) -> str:
    rows = []
    with server() as (url, cpu_seconds):
        for size, (client, paths) in zip(SIZES, viewers, strict=True):
            cookies = {name: cookie.value for name, cookie in client.cookies.items()}
            with httpx.Client(base_url=url, cookies=cookies, timeout=None, trust_env=False) as web:
                web.get("/admin/accounts/project/")  # loads the templates that all pages share
                for name, path in paths.items():
                    empty_the_cache()
                    cold = burst(web, path, cpu_seconds)
                    rows.append([name, size, *cold, *burst(web, path, cpu_seconds)])
    headings = [f"{AT_ONCE} at once", "Versions", "Cold, s", "Its CPU", "Warm, s", "Its CPU"]
    return tabulate(sorted(rows), headings, "github", floatfmt=".2f")


def main(home: Path) -> None:
    with started(home):
        viewers = [viewer_and_paths(home, size) for size in SIZES]
        viewers[0][0].get("/admin/accounts/project/")  # loads the templates that all pages share
        print(one_at_a_time(viewers), end="\n\n", flush=True)
        print(all_at_once(viewers))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch) / "versions")
