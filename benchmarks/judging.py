"""Answers a second, each with its next item, for 50 judges at once: EvalHub and Pearmut.

Set PEARMUT_PYTHON to a Python 3.12 or later that has `pearmut`; without it only EvalHub is timed.
"""

import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tabulate import tabulate

from benchmarks.common import PROGRAMS, read_lines, run_process
from benchmarks.project import Texts

JUDGES = 50
PER_ITEM = 5
SECONDS = 10
Post = Callable[[str, dict | None], dict]


def rate(port: int, judges: list[Callable[[Post], Iterator[None]]]) -> float:
    """Each judge yields once when ready, and then after every answer."""
    start = time.monotonic() + 3  # to warm up

    def work(judge: Callable[[Post], Iterator[None]]) -> int:
        connection = HTTPConnection("127.0.0.1", port)

        def post(path: str, body: dict | None) -> dict:
            headers = {"Content-Type": "application/json"}
            connection.request(
                "POST" if body else "GET", path, body and json.dumps(body).encode(), headers
            )
            reply = connection.getresponse()
            assert reply.status == 200, reply.read()
            return json.load(reply)

        count = 0
        for _ in judge(post):
            if (now := time.monotonic()) > start + SECONDS:
                return count
            count += int(now > start)
        raise RuntimeError("The campaign ran out of items.")

    with ThreadPoolExecutor(len(judges)) as pool:
        return sum(pool.map(work, judges)) / SECONDS


@contextmanager
def server(command: list, **environment: str) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    quiet = {"stdout": subprocess.DEVNULL, "env": os.environ | environment}
    with subprocess.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port)], **quiet
    ) as process:
        try:
            time.sleep(8)
            yield port
        finally:
            process.terminate()


def evalhub(folder: Path, assignments: int) -> float:
    def judge(path: str) -> Callable[[Post], Iterator[None]]:
        def work(post: Post) -> Iterator[None]:
            reply = post(path, None)
            while item := reply.get("item"):
                yield
                reply = post(path, {"sequence": item["sequence"], "scores": [50], "seconds": 3})

        return work

    home = {"EVALHUB_HOME": f"{folder}/home", "DATABASE_URL": ""}
    run_process(
        "evalhub", "import", "corpus", "c", f"--source={folder}/source", "-l", "de-en", **home
    )
    run_process("evalhub", "submit", "c", "mt@1", folder / "output", **home)
    options = ["--criterion=da", f"--per-item={PER_ITEM}", f"--sample={assignments // PER_ITEM}"]
    options += [f"--judge=j{number}" for number in range(JUDGES)]
    command = [
        PROGRAMS / "evalhub",
        "campaign",
        "create",
        "c",
        str(assignments),
        "--start",
        "--json",
    ]
    created = json.loads(subprocess.check_output([*command, *options], env=os.environ | home))
    with server([PROGRAMS / "evalhub", "serve"], **home) as port:
        return rate(
            port, [judge(urlsplit(one["link"]).path + "work/") for one in created["judges"]]
        )


def pearmut(python: str, folder: Path, assignments: int, assignment: str) -> float:
    def judge(name: str) -> Callable[[Post], Iterator[None]]:
        def work(post: Post) -> Iterator[None]:
            who = {"campaign_id": "c", "user_id": name}
            while "item_i" in (reply := post("/get-next-item", who))["info"]:
                yield
                payload = {"annotation": [{"mt": {"score": 50}}], "item": reply["payload"]}
                post("/log-response", who | {"item_i": reply["info"]["item_i"], "payload": payload})

        return work

    pairs = zip(read_lines(folder / "source"), read_lines(folder / "output"), strict=True)
    items = [[{"src": source, "tgt": {"mt": output}}] for source, output in pairs][
        : assignments // PER_ITEM
    ]
    names = [f"j{number}" for number in range(JUDGES)]
    root = folder / assignment
    # Its pool gives each item to one judge, so it is timed with a fifth of the assignments.
    share = JUDGES // PER_ITEM
    data = (
        items
        if assignment == "single-stream"
        else [items[n % share :: share] for n in range(JUDGES)]
    )
    root.mkdir()
    info = {"assignment": assignment, "protocol": "DA", "users": names}
    (root / "c.json").write_text(json.dumps({"campaign_id": "c", "info": info, "data": data}))
    add = [Path(python).with_name("pearmut"), "add", "c.json"]
    subprocess.run(add, cwd=root, check=True, stdout=subprocess.DEVNULL)
    # Its own command listens on every interface, so its app is served on loopback instead.
    command = [python, "-m", "uvicorn", "pearmut.app:app", "--log-level", "warning"]
    with server(command, PEARMUT_ROOT=str(root)) as port:
        return rate(port, [judge(name) for name in names])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        Texts(200_000).write(folder)
        rows = [["EvalHub", size, evalhub(folder, size)] for size in (20_000, 100_000, 1_000_000)]
        if python := os.environ.get("PEARMUT_PYTHON"):
            for kind, size in (("task-based", 100_000), ("single-stream", 100_000 // PER_ITEM)):
                rows.append([f"Pearmut, {kind}", size, pearmut(python, folder, 100_000, kind)])
    print(tabulate(rows, ["Server", "Assignments", "Answers a second"], "github", floatfmt=".0f"))
