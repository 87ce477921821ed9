"""The client and the command, against a real server."""

import gzip
import json
import subprocess
import sys
import zipfile

import pytest

from evalhub_client import Client, Refused
from tests.processes.installation import Installation
from tests.support import DEMO, ROOT, lines_of

SOURCE, REFERENCE = DEMO / "source.es", DEMO / "reference.en"


@pytest.fixture
def hub(site, request):
    hub = Client(site.url, site.token, project=request.node.name[-60:])
    hub.import_corpus("dev", source=SOURCE, references=[REFERENCE], languages="es-en")
    return hub


@pytest.fixture
def remote(site, hub, tmp_path):
    """The command on another machine."""
    machine = Installation(tmp_path / "none", EVALHUB_SERVER=site.url, EVALHUB_TOKEN=site.token)

    def run(*arguments, **options):
        return machine.run(*arguments, "--project", hub.project, **options)

    yield run
    assert not machine.home.exists()


def test_a_list_of_translations_is_scored_before_submit_returns(hub):
    found = hub.submit("dev", "mt@step-2000", lines_of(REFERENCE), note="a copy")
    [entry] = found["systems"]
    assert (entry["note"], entry["scores"]["bleu"]["score"]) == ("a copy", pytest.approx(100))


def test_scores_are_flat_records_for_each_segment(hub):
    hub.submit("dev", "mt@1", DEMO / "Apertium-1.en")
    records = hub.scores("dev", level="segment")
    assert [record["segment"] for record in records] == list(range(1, 121))
    assert all(isinstance(value, str | int | float) for value in records[0].values())


def test_rows_come_from_every_page(hub, monkeypatch):
    monkeypatch.setattr("evalhub_client.api.PAGE_SIZE", 50)
    assert [row["source"] for row in hub.segments("dev")] == lines_of(SOURCE)


def test_a_member_of_one_project_need_not_name_it(site, hub):
    site.installation.run("user", "add", "reader", "--project", hub.project)
    token = site.installation.json("token", "add", "reader")["token"]
    reader = Client(site.url, token)
    assert [corpus["name"] for corpus in reader.corpora()] == ["dev"]
    with pytest.raises(Refused, match="needs the role manager"):
        reader.submit("dev", "mt@1", REFERENCE)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (("test", "mt@1", REFERENCE), {}, "no corpus 'test'. There are: dev"),
        (("dev", "mt@1", ["one"]), {}, "has 1 translations, but the corpus dev has 120"),
        (("dev", "mt@1", [float("nan")] * 120), {}, "Translation 1 is nan"),
        (("dev", "mt@1", "missing.txt"), {}, "Cannot read missing.txt"),
        (("dev", "mt@1", REFERENCE), {"notes": "x"}, "no option notes"),
        (("dev", "mt@1", REFERENCE), {"date": "soon"}, "date: Date has wrong format"),
    ],
)
def test_a_mistake_is_named(hub, arguments, options, cause):
    with pytest.raises(Refused, match=cause):
        hub.submit(*arguments, **options)


def test_a_wrong_token_is_named(site):
    with pytest.raises(Refused, match="does not know that token"):
        Client(site.url, "evh_wrong").projects()


def test_a_refused_import_leaves_no_new_project(site):
    hub = Client(site.url, site.token, project="never made")
    with pytest.raises(Refused, match="language"):
        hub.import_corpus("dev", source=SOURCE)
    assert "never made" not in [project["name"] for project in hub.projects()]


def test_a_folder_is_sent_whole_with_its_packed_files(hub, tmp_path):
    (tmp_path / "one").mkdir()
    (tmp_path / "one/letter.de.gz").write_bytes(gzip.compress(b"Guten Tag\n"))
    hub.import_corpus("folder", tmp_path / "one", languages="de-en")
    assert [(x["document"], x["source"]) for x in hub.segments("folder")] == [
        ("letter", "Guten Tag")
    ]


def test_the_gate_fails_through_a_server(remote):
    remote("submit", "dev", "mt@1", DEMO / "Apertium-2.en")
    remote("submit", "dev", "mt@2", "-", stdin=(DEMO / "Apertium-1.en").read_text())
    failed = remote("compare", "dev", "mt@1", "mt@2", "--fail-if-worse", status=1)
    assert "mt@2 is significantly worse by chrf" in failed.stderr


def test_things_are_listed_renamed_and_deleted(remote):
    def listed(what):
        return [row["name"] for row in json.loads(remote("list", what, "--json").stdout)[what]]

    remote("submit", "dev", "mt@1", DEMO / "Apertium-1.en")
    remote("rename", "corpus", "dev", "mail")
    remote("rename", "version", "mt@1", "2")
    assert (listed("corpora"), listed("versions")) == (["mail"], ["mt@2"])
    assert "add --yes" in remote("delete", "version", "mt@2", status=2).stderr
    remote("delete", "version", "mt@2", "--yes")
    assert listed("versions") == []


def test_an_operators_command_is_refused_with_a_server_named(site, tmp_path):
    machine = Installation(tmp_path / "none", EVALHUB_SERVER=site.url)
    assert "Run it there" in machine.run("user", "add", "x", status=2).stderr
    assert not machine.home.exists()


def test_the_client_installs_alone_and_small(site, hub, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    build = ["wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT / "client"]
    subprocess.check_call([*pip, *build])
    [wheel] = tmp_path.glob("*.whl")
    subprocess.check_call([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"])
    python = tmp_path / "venv/bin/python"
    subprocess.check_call([*pip, "--python", python, "install", wheel])
    installed = (tmp_path / "venv/lib").rglob("*")
    assert sum(path.stat().st_size for path in installed) < 30e6
    assert all(name.startswith("evalhub_client") for name in zipfile.ZipFile(wheel).namelist())
    alone = Installation(tmp_path / "none", python.with_name("evalhub"), EVALHUB_TOKEN=site.token)
    listed = alone.run("--server", site.url, "list", "corpora", "--project", hub.project)
    assert "dev" in listed.stdout


def test_a_metric_is_set_up_switched_and_removed_by_command(hub, remote):
    hub.submit("dev", "mt@1", DEMO / "Apertium-1.en")

    def scores():
        return hub.results("dev")["systems"][0]["scores"]

    remote("metric", "add", "chars", "--kind=bleu", "--setting=tokeniser=char", "--corpus=dev")
    assert "tok:char" in scores()["chars"]["signature"]
    remote("metric", "disable", "chars", "dev")
    assert "chars" not in scores()
    remote("metric", "enable", "chars", "dev")
    assert {one["name"]: one["corpora"] for one in hub.metrics()}["chars"] == ["dev"]
    remote("metric", "remove", "chars", "--yes")
    assert "chars" not in [metric["name"] for metric in hub.metrics()]


@pytest.mark.parametrize("reads_reference", [True, False])
def test_imported_scores_go_stale_only_with_what_they_read(hub, tmp_path, reads_reference):
    hub.submit("dev", "mt@1", DEMO / "Apertium-1.en")
    scores, corrected = tmp_path / "scores.txt", tmp_path / "corrected.txt"
    scores.write_text("".join(f"0.{n + 1}\n" for n in range(120)))
    corrected.write_text("\n".join(["New.", *lines_of(REFERENCE)[1:]]), encoding="utf-8")
    hub.import_scores("dev", "comet", scores, versions=["mt@1"], reads_reference=reads_reference)
    hub.import_reference("dev", corrected, name="A")
    found = hub.results("dev")
    assert found["systems"][0]["scores"]["comet"]["stale"] == reads_reference
    assert ("comet is stale. Import it again" in " ".join(found["notes"])) == reads_reference


def test_a_viewer_can_gate(site, hub):
    hub.submit("dev", "mt@1", REFERENCE)
    hub.submit("dev", "mt@2", DEMO / "Apertium-1.en")
    site.installation.run("user", "add", "gate", "--project", hub.project)
    viewer = Client(site.url, site.installation.json("token", "add", "gate")["token"])
    assert viewer.compare("dev", "mt@1", "mt@2", fail_if_worse=["chrf"])["failures"]


def test_lines_with_their_ends_are_the_same_as_their_file(hub):
    hub.submit("dev", "mt@1", DEMO / "Apertium-1.en")
    lines = (DEMO / "Apertium-1.en").read_text(encoding="utf-8").splitlines(keepends=True)
    assert not hub.submit("dev", "mt@1", lines)["created"]
