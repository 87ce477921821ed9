import json
import zipfile

import psycopg

from tests.processes.installation import Installation
from tests.support import ROOT

FIXTURE = ROOT / "tests/backups/format-1.zip"
"""Made by scripts/make_backup_fixture.py. Every later release must restore it unchanged."""


RESAMPLED = {"low", "high", "z_low", "z_high", "p_value", "cluster", "resampled", "notes"}
"""What follows from the rule of resampling. test_upgrade.py holds it to the present rule."""


def assert_has(found, expected, where):
    """All that was there is there, beside any new keys."""
    if isinstance(expected, dict):
        for key in expected.keys() - RESAMPLED:
            assert_has(found[key], expected[key], f"{where}.{key}")
    elif isinstance(expected, list):
        for at, (one, other) in enumerate(zip(found, expected, strict=True)):
            assert_has(one, other, f"{where}[{at}]")
    else:
        assert found == expected, where


def test_a_backup_of_the_first_format_restores_whole_into_an_outside_server(tmp_path, new_database):
    evalhub = Installation(tmp_path / "home", DATABASE_URL=new_database())
    (broken := tmp_path / "broken.zip").write_bytes(FIXTURE.read_bytes()[:-4000])
    assert "not a whole EvalHub backup" in evalhub.run("restore", broken, status=2).stderr
    evalhub.run("restore", FIXTURE)
    for command, expected in json.loads(FIXTURE.with_suffix(".json").read_text()).items():
        found = json.loads(
            evalhub.run(*command.split(), "--json").stdout, parse_float=lambda x: round(float(x), 6)
        )
        assert_has(found, expected, command)
    assert not (evalhub.home / "postgres").exists()


def test_an_upgrade_backs_up_first_and_a_later_database_is_refused(evalhub, tmp_path):
    with evalhub.running("serve", "--only", "beat") as process:
        process.stdout.readline()
        with psycopg.connect(evalhub.database_url(), autocommit=True) as connection:
            connection.execute("DROP TABLE calibration_calibration")
            connection.execute("DELETE FROM django_migrations WHERE app = 'calibration'")
            assert "after a backup" in evalhub.run("user", "add", "someone").stderr
            assert connection.execute(
                "SELECT count(*) FROM calibration_calibration"
            ).fetchone() == (0,)
            connection.execute(
                "INSERT INTO django_migrations VALUES (999, 'scores', '0099_x', now())"
            )
            assert "later EvalHub" in evalhub.run("user", "add", "other", status=2).stderr
    [backup] = evalhub.home.glob("backups/*")
    assert "tables/calibration_calibration" not in zipfile.ZipFile(backup).namelist()
    restored = Installation(tmp_path / "restored")
    restored.run("restore", backup)
    assert "backup" not in restored.run("user", "add", "someone").stderr
