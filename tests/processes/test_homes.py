"""Which commands make a home, and who can read what is in one."""

import secrets
import sys

import psycopg
import pytest

from tests.processes.installation import Installation
from tests.support import DEMO, ROOT


@pytest.fixture
def backup(write):
    return write("b.zip", "a good backup")


def train(evalhub):
    files = ["--source", DEMO / "source.es", "--reference", DEMO / "reference.en"]
    evalhub.run("import", "corpus", "c", *files, "-l", "es-en")
    evalhub.run("submit", "c", "mt@1", DEMO / "Apertium-1.en")
    evalhub.run("ranker", "train", "r", "--on", "c:mt", "--method", "m5p")


def open_to_others(home):
    return {path for path in home.rglob("*") if path.stat().st_mode & 0o077}


def test_a_backup_of_a_mistyped_home_is_refused_and_replaces_nothing(unused, backup):
    assert (
        f"no EvalHub installation at {unused.home}" in unused.run("backup", backup, status=2).stderr
    )
    assert backup.read_text() == "a good backup"
    assert not unused.home.exists()


@pytest.mark.parametrize(
    "command", ["health", "results c", "export corpus c", "job list", "token list admin", "report"]
)
def test_a_command_that_needs_data_leaves_an_empty_folder_empty(unused, command):
    unused.home.mkdir()
    assert "no EvalHub installation" in unused.run(*command.split(), status=2).stderr
    assert list(unused.home.iterdir()) == []


def test_what_a_failed_restore_leaves_is_not_an_installation(unused, backup):
    unused.run("restore", backup, status=2)
    assert "no EvalHub installation" in unused.run("backup", backup, status=2).stderr


def test_a_preview_makes_no_home(unused, write):
    table = write("t.csv", "de;en\nGuten Tag;Good day\n")
    assert "Guten Tag" in unused.run("import", "corpus", "t", table, "--preview").stdout
    assert not unused.home.exists()


def test_manage_py_makes_no_home_to_check_the_code(unused):
    Installation(unused.home, sys.executable).run(ROOT / "manage.py", "check")
    assert not unused.home.exists()


def test_an_empty_outside_database_is_refused_and_left_empty(unused, new_database, backup):
    unused.environment |= {"DATABASE_URL": new_database(), "EVALHUB_SECRET_KEY": "k" * 50}
    assert "that DATABASE_URL names" in unused.run("backup", backup, status=2).stderr
    with psycopg.connect(unused.database_url()) as connection:
        assert connection.execute("SELECT FROM pg_stat_user_tables").fetchall() == []
    assert not unused.home.exists()


def test_an_outside_database_is_not_given_a_new_secret_by_a_mistyped_home(
    tmp_path, new_database, backup
):
    url = new_database()
    Installation(tmp_path / "home", DATABASE_URL=url).run("user", "add", "someone")
    mistyped = Installation(tmp_path / "hoem", DATABASE_URL=url)
    assert "no EvalHub home" in mistyped.run("backup", backup, status=2).stderr
    assert not mistyped.home.exists()


def test_a_backup_that_would_lack_the_rankers_files_is_refused(tmp_path, new_database, backup):
    outside = {"DATABASE_URL": new_database(), "EVALHUB_SECRET_KEY": secrets.token_hex(32)}
    train(Installation(tmp_path / "home", **outside))
    mistyped = Installation(tmp_path / "hoem", **outside)
    assert "rankers' files are not in" in mistyped.run("backup", backup, status=2).stderr


def test_all_that_is_written_into_an_open_home_is_private(unused):
    unused.home.mkdir()
    unused.home.chmod(0o755)
    train(unused)
    assert open_to_others(unused.home) == set()
    assert unused.home.stat().st_mode & 0o777 == 0o755


def store_as_the_first_release_did(folder):
    stored = folder / "rankers" / ("0" * 64)
    stored.parent.mkdir(parents=True)
    stored.touch()
    for path, mode in {folder: 0o755, stored.parent: 0o755, stored: 0o644}.items():
        path.chmod(mode)


def test_the_next_command_closes_what_the_first_release_left_open(evalhub):
    store_as_the_first_release_did(evalhub.home / "files")
    for path in [*evalhub.home.glob("*.lock"), evalhub.home / "postgres.log"]:
        path.chmod(0o644)
    evalhub.run("job", "list")
    assert open_to_others(evalhub.home) == set()


def test_the_operators_own_folder_and_files_keep_their_modes(evalhub):
    folder = evalhub.home / "mine"
    store_as_the_first_release_did(folder)
    evalhub.configure("")
    (evalhub.home / "config.toml").chmod(0o644)
    evalhub.environment["EVALHUB_FILES"] = str(folder)
    evalhub.run("job", "list")
    assert open_to_others(evalhub.home) == {folder, evalhub.home / "config.toml"}
