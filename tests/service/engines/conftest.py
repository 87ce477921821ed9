import pytest

from evalhub.engines import dispatch, services
from tests.servers import http_server, in_capitals
from tests.service.engines.support import KEY, spanish


@pytest.fixture
def mock(configure, monkeypatch):
    monkeypatch.setattr(dispatch, "FIRST_PAUSE_SECONDS", 0.001)
    with http_server(in_capitals) as server:
        configure(f'private_addresses = ["{server.place}"]')
        yield server


@pytest.fixture
def model(project, mock):
    """An OpenAI-compatible engine."""
    return services.set_engine(project, "mt", KEY, kind="openai", url=mock.url, model="m")


@pytest.fixture
def phrases(project):
    """Segment 7 is "frase 7"."""
    return spanish(project, "phrases", [f"frase {n}" for n in range(1, 121)])
