import os
from pathlib import Path

import pytest
from hypothesis import settings

from evalhub.embedded.postgres import database
from tests.support import as_bytes, need

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    folder = need(
        os.environ.get("EVALHUB_TEST_DATA"), "EVALHUB_TEST_DATA names no public test sets"
    )
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def postgres():
    with database():
        yield


@pytest.fixture(scope="session")
def django_db_modify_db_settings(postgres):
    """pytest-django makes its test database in the embedded server."""


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(as_bytes(content))
        return tmp_path / name

    return write
