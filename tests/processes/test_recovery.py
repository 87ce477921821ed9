"""Every kind of job is caught in the middle, and its worker, database or broker is killed."""

import io
import json
import runpy
from contextlib import closing, contextmanager

import kombu
import psycopg
import pytest

from evalhub import settings
from tests.servers import http_server
from tests.support import DEMO, as_bytes, eventually

# Each job but the last waits for one of these, with most of its work done.
WRITTEN_LAST = (
    "scores_total, calibration_calibration, rankers_ranker, rankers_evaluation, "
    "rankers_prediction, engines_fetched, reports_report"
)
KINDS = {"score", "calibrate", "train", "evaluate", "rank", "translate", "report", "deliver"}


class Team:
    """A project of the demo's texts, about to ask for one job of each kind."""

    def __init__(self, site, name, webhook):
        self.site, self.name = site, name
        self.known = site.import_corpus(name, **self.texts(""))
        self.project = {"project": site.call(f"projects/?name={name}")["results"][0]["id"]}
        new = site.call("corpora/", self.project | self.texts("incoming/") | {"name": "new"})
        self.new = new["corpus"]["id"]
        for version in ("Apertium-1", "Apertium-2", "FLAN-T5-1"):
            site.submit(self.known, version, self.file(f"{version}.en"))
        batch = site.submit(self.new, "mt", self.file("incoming/Apertium-2.en"))["submissions"][0]
        self.recipe = self.project | {"on": f"{name}:Apertium-2", "method": "m5p"}
        site.call("rankers/", self.recipe | {"name": "first"})
        self.engine = site.call(
            "engines/", self.project | {"system": "e", "kind": "command", "command": "x"}
        )
        self.recipient = site.call(
            "recipients/", self.project | {"name": "r", "address": webhook.url, "alerts": False}
        )
        site.wait_for_jobs()
        self.subject = {"ranker": self.rows("rankers")[0]["id"], "submission": batch["id"]}

    def file(self, name):
        return io.BytesIO((DEMO / name).read_bytes())

    def texts(self, folder):
        return {
            "source": self.file(f"{folder}source.es"),
            "references": self.file(f"{folder}reference.en"),
            "languages": "es-en",
        } | ({"docs": self.file("incoming/documents.tsv")} if folder else {})

    def rows(self, what):
        return self.site.call(f"{what}/?project={self.project['project']}")["results"]

    def ask_for_everything(self):
        call = self.site.call
        ratings = [f"Apertium-{v},{n},j,da,{n * v}" for v in (1, 2) for n in range(1, 30)]
        call(
            f"corpora/{self.known}/import-judgments/",
            {"file": io.BytesIO(as_bytes(["system,segment,judge,criterion,score", *ratings]))},
        )
        call(f"corpora/{self.known}/calibrate/", {})
        self.site.submit(self.new, "other", self.file("incoming/FLAN-T5-2.en"))
        call("rankers/", self.recipe | {"name": "second"})
        call("evaluations/", self.subject)
        self.ranking = call("rankings/", self.subject)["ranking"]["id"]
        call(f"engines/{self.engine['id']}/translate/", {"corpus": self.new})
        call("reports/", self.project | {"corpora": self.known})
        call(f"recipients/{self.recipient['id']}/test/", {})

    def results(self):
        call = self.site.call
        [report] = self.rows("reports")
        [evaluation] = call(f"evaluations/?ranker={self.subject['ranker']}")["results"]
        found = {
            "scores": self.site.scores(self.new),
            "stored": call(f"scores/?submission__corpus={self.new}")["count"],
            "correlations": call(f"corpora/{self.known}/correlations/")["correlations"],
            "rankers": [(one["version"], one["summary"]) for one in self.rows("rankers")],
            "evaluation": evaluation["result"],
            "ranking": call(f"rankings/{self.ranking}/documents/")["results"],
            "leaderboard": report["sections"][0]["rows"],
            "states": {job["state"] for job in self.rows("jobs")},
        }
        return json.loads(json.dumps(found, default=list), parse_float=lambda x: round(float(x), 8))


@contextmanager
def caught_in_the_middle(team, webhook):
    """Holds the tables that jobs write to, until all jobs wait. The webhook answers at once, since
    a delivery gives up on a slow one, and only then is the table of deliveries held."""
    with closing(psycopg.connect(team.site.installation.database_url())) as connection:

        def answer(request):
            webhook.answer = lambda request: (200, {})
            connection.execute("LOCK reports_delivery IN SHARE MODE")
            return 200, {}

        webhook.answer = answer
        connection.execute(f"LOCK {WRITTEN_LAST} IN SHARE MODE")
        team.ask_for_everything()
        waiting = "SELECT count(DISTINCT relation) FROM pg_locks WHERE NOT granted"
        eventually(lambda: connection.execute(waiting).fetchone() == (len(KINDS),))
        assert {job["kind"] for job in team.rows("jobs") if job["state"] == "running"} == KINDS
        yield


@pytest.mark.parametrize("broker", ["postgresql", "redis"])
def test_killed_workers_databases_and_brokers_change_no_result(evalhub, broker, request):
    redis = request.getfixturevalue("redis") if broker == "redis" else None
    evalhub.environment["EVALHUB_BROKER_URL"] = redis.url if redis else ""
    with http_server() as webhook, evalhub.serving("serve", "--workers", 7) as site:
        evalhub.configure(
            f'private_addresses = ["{webhook.place}"]\n[commands.x]\nes-en = "tr a-z A-Z"'
        )
        calm, killed, restarted = (
            Team(site, name, webhook) for name in ("calm", "killed", "restarted")
        )
        calm.ask_for_everything()
        site.wait_for_jobs()
        with caught_in_the_middle(killed, webhook):
            evalhub.kill("worker")
        site.wait_for_jobs()
        with caught_in_the_middle(restarted, webhook):
            evalhub.kill("postgres")
            if redis:
                redis.restart()
        eventually(site.is_healthy)
        site.wait_for_jobs()
        assert killed.results() == restarted.results() == calm.results()
        assert calm.results()["states"] == ["done"]
        assert {job["kind"] for job in killed.rows("jobs") if job["attempts"] == 2} == KINDS
        assert len({one.headers["webhook-id"] for one in webhook.requests}) == 3


def test_an_acknowledgement_while_redis_is_down_frees_the_workers_slot(redis, monkeypatch):
    monkeypatch.setenv("EVALHUB_BROKER_URL", redis.url)
    options = runpy.run_path(settings.__file__)["CELERY_BROKER_TRANSPORT_OPTIONS"]
    queue = kombu.Connection(redis.url, transport_options=options).SimpleQueue("q")
    queue.channel.qos.prefetch_count = 1
    queue.put("wake up")
    message = queue.get()
    redis.stop()
    message.ack()
    redis.start()
    assert queue.channel.qos.can_consume()
