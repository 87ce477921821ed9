"""The commands and pages of `scale`, against the first release's own code, in one run.

Pass a number of segments to change the size. It needs the repository's history.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tabulate import tabulate

from benchmarks.common import PROGRAMS, run_process

RELEASE = "97baf23"
ROOT = Path(__file__).parents[1]
PARTS = ("build", "commands", "pages")
QUICK_COMMANDS = {"evalhub results": ["results", "big"], "evalhub rescore": ["rescore"]}
"""So short that one run says little."""
RUNS = 7
NOTICEABLE_SECONDS = 0.005


def unpack_release(folder: Path) -> Path:
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    subprocess.check_call([sys.executable, "-m", "compileall", "-q", folder])
    return folder


def seconds_of(code: Path, home: Path, size: int) -> dict[str, float]:
    """By the code's own benchmark. The path makes the `evalhub` program run that code too."""
    environment = os.environ | {"PYTHONPATH": str(code)}
    found = {}
    for part in PARTS:
        command = [sys.executable, "-m", "benchmarks.scale", "--part", part, str(size), home]
        subprocess.check_call(command, cwd=code, env=environment, stdout=sys.stderr)
        found |= json.loads((home / f"{part}.json").read_text())
    seconds = {name: cost["seconds"] for name, cost in found.items()}
    for name, arguments in QUICK_COMMANDS.items():
        seconds[name] = best_of(arguments, EVALHUB_HOME=str(home), PYTHONPATH=str(code))
    return seconds


def best_of(arguments: list[str], **environment: str) -> float:
    return min(run_process("evalhub", *arguments, **environment).seconds for _ in range(RUNS))


def remote_seconds(home: Path) -> dict[str, float]:
    """Whole commands through a server on that home."""
    program = PROGRAMS / "evalhub"
    environment = os.environ | {"EVALHUB_HOME": str(home)}
    token = subprocess.check_output([program, "token", "add", "admin"], env=environment, text=True)
    serve = [program, "serve", "--only=web", "--port=0", "--json"]
    with subprocess.Popen(serve, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads("".join(iter(server.stdout.readline, "}\n")) + "}")["url"]
            access = {"EVALHUB_SERVER": url, "EVALHUB_TOKEN": token.strip()}
            commands = ("list projects", "results big")
            return {command: best_of(command.split(), **access) for command in commands}
        finally:
            server.terminate()


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        scratch.chmod(0o711)
        then = seconds_of(unpack_release(scratch / "release"), scratch / "then", size)
        now = seconds_of(ROOT, scratch / "now", size)
        remote = remote_seconds(scratch / "now")
    rows = [[name, then[name], now[name], now[name] / then[name]] for name in then if name in now]
    rows.sort(key=lambda row: -row[3])
    print(tabulate(rows, ["", "Release, s", "Now, s", "Ratio"], "github", floatfmt=".3f"))
    slower = [row for row in rows if row[3] > 1.2]
    noticeable = [row[0] for row in slower if row[2] - row[1] > NOTICEABLE_SECONDS]
    print(f"\nOf {len(rows)}, over 20% slower: {len(slower)}. Also by over 5 ms: {noticeable}")
    for command, seconds in remote.items():
        share = seconds / then["evalhub results"]
        print(f"Remote {command}: {seconds:.3f} s, or {share:.2f} of the release's results.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
