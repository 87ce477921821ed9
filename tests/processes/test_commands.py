import json
import socket
import subprocess
import sys

import pytest

from tests.processes.installation import Installation
from tests.support import DEMO, ROOT, eventually

REFERENCE = [f"the cat number {n} sat on the mat" for n in range(30)]
OUTPUT = [f"the cat number {n} sat on {'a' if n % 3 else 'the'} rug" for n in range(30)]


def test_score_needs_no_home_and_keeps_the_order_given(unused, write):
    files = [write("z.en", OUTPUT), write("a.en", REFERENCE), write("same.en", OUTPUT)]
    document = unused.json("score", files[1], "-i", *files, "-m", "bleu", "ltv", "--paired-bs")
    first, best, same = document["systems"]
    assert [entry["system"] for entry in document["systems"]] == list(map(str, files))
    assert list(first["scores"]) == ["bleu", "ltv-p", "ltv-r", "ltv-f"]
    assert [entry["scores"]["bleu"]["p_value"] for entry in (first, same)] == [None, 1]
    assert best["scores"]["bleu"]["p_value"] < 0.01
    assert not unused.home.exists()


def test_score_reads_standard_input(unused, write):
    done = unused.run(
        "score", write("ref.zh", "我今天很开心\n"), "-l", "en-zh", stdin="我今天很高兴\n"
    )
    assert "50.81" in done.stdout


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        (OUTPUT[:2], [], "it has 2 lines, but "),
        (OUTPUT, ["-m", "meteor"], "Unknown metric"),
        (OUTPUT, ["-l", "de-xx"], "Unknown language"),
        (OUTPUT, ["-tok", "ja-mecab"], "not available"),
        (OUTPUT, ["--paired-bs"], "needs a baseline"),
        (OUTPUT, ["--docs", "/nonesuch"], "Cannot read /nonesuch"),
    ],
)
def test_bad_input_exits_2_with_a_short_message(unused, write, output, options, message):
    done = unused.run(
        "score", write("ref", REFERENCE), "-i", write("hyp", output), *options, status=2
    )
    assert message in done.stderr
    assert done.stdout == ""


def test_another_package_can_add_a_metric(tmp_path, plugin, write):
    evalhub = Installation(tmp_path / "home", PYTHONPATH=plugin)
    files = [write("ref", REFERENCE), "-i", write("hyp", REFERENCE[:15] + OUTPUT[15:])]
    cell = evalhub.json("score", *files, "-m", "exact", "--confidence")["systems"][0]["scores"][
        "exact"
    ]
    assert cell["low"] < cell["score"] == 50 < cell["high"]


def test_help_and_the_library_load_nothing_heavy():
    code = "import sys, {}; print({{'django', 'celery', 'numba', '{}'}} & set(sys.modules))"
    for module, also in [("evalhub.cli.main", "numpy"), ("scoring", "sacrebleu")]:
        assert (
            subprocess.check_output([sys.executable, "-c", code.format(module, also)]) == b"set()\n"
        )


def test_import_submit_results_and_export_with_no_server(evalhub, write):
    imported = evalhub.json(
        "import", "corpus", "c", "--reference", write("ref", REFERENCE), "-l", "de-en"
    )
    assert (imported["segments"], imported["documents"]) == (30, 3)
    evalhub.run("submit", "c", "mt@1", write("old", OUTPUT), "--meta", "beam=4")
    said = evalhub.run(
        "submit", "c", "mt@2", write("new", REFERENCE), "--note", "dictionary update"
    )
    assert "mt@2 is better than mt@1" in said.stdout
    assert (
        "other text" in evalhub.run("submit", "c", "mt@1", write("new", REFERENCE), status=2).stderr
    )
    new, old = evalhub.json("results", "c")["systems"]
    assert (new["system"], new["version"], new["scores"]["bleu"]["score"]) == ("mt", "2", 100)
    assert (
        old["scores"]["ter"]["low"] < old["scores"]["ter"]["score"] < old["scores"]["ter"]["high"]
    )
    row = json.loads(evalhub.run("export", "corpus", "c").stdout.splitlines()[0])
    assert row["references"] == REFERENCE[:1]
    assert row["translations"] == {"mt@1": OUTPUT[0], "mt@2": REFERENCE[0]}
    assert "no corpus 'd'. There are: c" in evalhub.run("results", "d", status=2).stderr
    eventually(lambda: not evalhub.processes())


def test_several_first_commands_can_share_a_new_home(unused):
    commands = [unused.start("user", "add", f"user{number}") for number in range(3)]
    assert ["/sign-in/" in command.communicate()[0] for command in commands] == [True] * 3
    token = unused.json("token", "add", "user1", "--read-only")
    unused.run("token", "revoke", token["id"])
    assert unused.json("token", "list", "user1") == {"tokens": []}
    eventually(lambda: not unused.processes())


def test_a_port_in_use_gets_a_message(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = site.installation.run("serve", "--port", taken.getsockname()[1], status=2)
    assert "Cannot listen on port" in done.stderr


def test_serve_starts_again_after_kill_9(evalhub):
    with evalhub.serving() as site:
        site.call("projects/", {"name": "kept"})
        site.process.kill()
    with evalhub.serving() as site:
        assert site.call("projects/?name=kept")["count"] == 1
    eventually(lambda: not evalhub.processes())


def test_manage_py_works_as_in_any_django_project(site):
    manage = Installation(site.installation.home, sys.executable)
    assert "[X] 0001_initial" in manage.run(ROOT / "manage.py", "showmigrations", "corpora").stdout


def test_files_go_out_and_come_back_by_command(site, write, tmp_path):
    run, table = site.installation.run, "de;en;MT\nGuten Tag;Good day;Good morning\n"
    assert "Guten Tag" in run("import", "corpus", "t", write("t.csv", table), "--preview").stdout
    run("import", "corpus", "t", "-", stdin=table)
    run("import", "reference", "t", write("fix.txt", "Good morning\n"), "--name", "A")
    assert "stale" not in run("results", "t").stderr
    run("export", "translations", "t", "absent", "-o", write("kept.csv", "kept"), status=2)
    assert (tmp_path / "kept.csv").read_text() == "kept"
    assert "MT,1,,chrf,100.0" in run("export", "scores", "t", "--format", "csv").stdout
    assert run("export", "translations", "t", "MT", "--format", "text").stdout == "Good morning\n"
    exported = run("export", "corpus", "t").stdout
    run("import", "corpus", "copy", "-", stdin=exported)
    assert run("export", "corpus", "copy").stdout == exported


def test_two_commands_at_once_store_one_version_and_one_ranking(evalhub):
    files = ["--source", DEMO / "source.es", "--reference", DEMO / "reference.en"]
    evalhub.run("import", "corpus", "c", *files, "-l", "es-en")

    def twice(*command):
        both = [evalhub.start(*command, "--json") for _ in range(2)]
        first, second = (json.loads(process.communicate()[0]) for process in both)
        assert first | {"created": None} == second | {"created": None}

    twice("submit", "c", "mt@1", DEMO / "Apertium-1.en")
    evalhub.run("ranker", "train", "r", "--on", "c:mt", "--method", "m5p")
    twice("rank", "r", "--on", "c:mt")


def test_a_report_under_a_false_name_is_refused_before_any_job(site, tmp_path):
    project = site.call("projects/", {"name": "misnamed"})["id"]
    site.installation.run("report", "--project=misnamed", "-o", tmp_path / "x.pdf", status=2)
    assert site.call(f"jobs/?project={project}")["count"] == 0
    assert not (tmp_path / "x.pdf").exists()


@pytest.mark.parametrize("command", ["score {ref} -i {ref} -m exact", "submit c mt@1 {ref}"])
def test_a_crash_in_a_command_or_its_job_has_a_status_of_its_own(evalhub, plugin, write, command):
    reference = write("ref", REFERENCE)
    evalhub.run("import", "corpus", "c", "--reference", reference, "-l", "de-en")
    evalhub.environment |= {"PYTHONPATH": plugin, "BROKEN": "yes"}
    with evalhub.start(*command.format(ref=reference).split(), stderr=subprocess.PIPE) as process:
        assert "ZeroDivisionError" in process.communicate()[1]
    assert process.returncode == 3
