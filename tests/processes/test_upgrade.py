"""A home and a backup that the first release makes, with its own code, are opened by this one."""

import json
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.processes.installation import Installation
from tests.support import DEMO, ROOT, as_bytes

RELEASE = "97baf23"
TEXTS = f"--source {DEMO}/source.es --reference {DEMO}/reference.en -l es-en"
NEW = f"{DEMO}/incoming"
NEW_TEXTS = f"--source {NEW}/source.es --reference {NEW}/reference.en -l es-en"
WORK = f"""
import corpus many {TEXTS} --docs {DEMO}/documents.tsv
submit many mt@b {DEMO}/Apertium-2.en --glossary {DEMO}/glossary.tsv --note "with terms"
submit many mt@a {DEMO}/Apertium-1.en --date 2026-01-01
submit many other {DEMO}/FLAN-T5-1.en
import corpus some {NEW_TEXTS} --docs {NEW}/documents.tsv
submit some mt@a {NEW}/FLAN-T5-2.en
submit some mt@b {NEW}/Apertium-2.en
import scores some errors errors.csv --lower-is-better
import judgments some first.csv
import judgments some revised.csv
campaign create some open --criterion pairwise --judge j --start
import corpus unmarked {TEXTS}
submit unmarked mt@a {DEMO}/Apertium-1.en
ranker train r --on many:mt --label chrf --method m5p
rank r --on unmarked:mt --quality 20 --risk 50 --calibrate-on some:mt
engine set other --kind apy --url https://apy.invalid
user add lead --role manager
report --send
"""
ADD_A_SCHEDULE = """
from evalhub.embedded.startup import application
with application():
    from evalhub.corpora.models import Corpus
    corpus = Corpus.objects.get(name="unmarked")
    corpus.project.schedules.create(name="weekly").corpora.add(corpus)
"""
EXCLUDE_A_JUDGE_AT_WORK = """
from evalhub.embedded.startup import application
with application():
    from evalhub.corpora.models import Corpus
    from evalhub.judging import desk, links, services
    design = {"judges": ["out", "in"], "sample": 4, "checks": 0, "versions": ["mt@a"]}
    campaign = services.create_campaign(Corpus.objects.get(name="many"), "half", ["da"], **design)
    services.set_state(campaign, "open")
    key = links.judge_path(judge := campaign.judges.first()).split("/")[-2]
    desk.look(key)
    desk.submit(key, 1, {"scores": [50]})
    services.change_judge(judge, excluded=True)
"""
KEPT = [
    *(f"export {what} some" for what in ("corpus", "scores --level segment")),
    "export ranking r --on unmarked:mt",
    "ranker show r --json",
]
WORKED_OUT = [
    *(f"results {corpus}" for corpus in ("many", "many --domain office", "some --domain orders")),
    *(f"results {corpus}" for corpus in ("some -m errors", "unmarked")),
    "compare some mt@a mt@b",
    "judgments some",
]


def work_in(evalhub, folder):
    evalhub.options["cwd"] = folder
    for command in WORK.strip().splitlines():
        evalhub.run(*shlex.split(command))
    return evalhub


def rounded(evalhub, command):
    printed = evalhub.run(*command.split(), "--json").stdout
    return json.loads(printed, parse_float=lambda number: round(float(number), 9))


def holds(now, then):
    """Whether all that the release printed is still there. New fields may stand beside it."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgrade")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"This copy lacks the commit {RELEASE}.")
    (code := folder / "release").mkdir()
    subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
    for name, step in {"errors": 1, "first": 2, "revised": 5}.items():
        rows = [
            f"mt@{label},{n},j,da,{(n * step + 9 * (label == 'a')) % 100}"
            for label in "ab"
            for n in range(1, 65, step)
        ]
        (folder / f"{name}.csv").write_bytes(
            as_bytes(["system,segment,judge,criterion,score", *rows])
        )
    release = work_in(Installation(folder / "home", PYTHONPATH=str(code)), folder)
    assert "invalid choice" in release.run("delete", status=2).stderr, "it is not the release"
    for script in (ADD_A_SCHEDULE, EXCLUDE_A_JUDGE_AT_WORK):
        subprocess.run([sys.executable, "-c", script], check=True, **release.options)
    release.run("report", "--send")
    release.run("backup", "backup.zip")
    fresh = work_in(Installation(folder / "fresh"), folder)
    return SimpleNamespace(
        folder=folder,
        kept={command: release.run(*command.split()).stdout for command in KEPT},
        judgments=release.run("export", "judgments", "some").stdout,
        campaign=release.json("campaign", "show", "some", "open"),
        worked_out={command: rounded(fresh, command) for command in WORKED_OUT},
    )


@pytest.mark.parametrize("what", ["home", "backup"])
def test_what_the_release_stored_opens_whole_and_equals_a_fresh_start(made, tmp_path, what):
    evalhub = Installation(made.folder / "home" if what == "home" else tmp_path / "restored")
    if what == "backup":
        evalhub.home.mkdir()
        (evalhub.home / "secret").write_text((made.folder / "home/secret").read_text())
        evalhub.run("restore", made.folder / "backup.zip")
    assert {command: rounded(evalhub, command) for command in WORKED_OUT} == made.worked_out
    assert evalhub.json("rescore") == {"rescored": 0}
    assert {command: evalhub.run(*command.split()).stdout for command in KEPT} == made.kept
    rows = evalhub.run("export", "judgments", "some").stdout.splitlines()
    assert holds(list(map(json.loads, rows)), list(map(json.loads, made.judgments.splitlines())))
    assert holds(evalhub.json("campaign", "show", "some", "open"), made.campaign)
    excluded, other = evalhub.json("campaign", "show", "many", "half")["judges"]
    assert (excluded["done"], bool(excluded["last_active"]), other["share"]) == (1, True, 4)
    again = evalhub.json("import", "judgments", "some", "-", stdin=made.judgments)
    assert (again["added"], again["revised"], again["unchanged"]) == (0, 0, len(rows))
    assert evalhub.json("report", "--send")["summary"] == [["", "Nothing has changed."]]

    assert evalhub.json("delete", "import", "some", "1", "--yes")["goes"]["judgments"] == 76
    evalhub.run("delete", "corpus", "unmarked", "--yes")
    assert "corpora have been deleted" in evalhub.run("schedule", "run", "weekly", status=1).stderr
