"""Runs the commands of docker-compose.yml as plain processes, each with a home of its own."""

import io
import re
import secrets
import shutil
import subprocess
import sys
from contextlib import ExitStack
from http.client import HTTPConnection
from pathlib import Path

import psycopg
import pytest
import yaml
from standardwebhooks import Webhook

from tests.processes.installation import Installation, Site
from tests.servers import free_port, http_server, smtp_server
from tests.support import DEMO, ROOT, eventually, need

COMPOSE = ROOT / "docker-compose.yml"
SERVICES = yaml.safe_load(COMPOSE.read_text())["services"]
URL = "https://evalhub.example.com"


def test_the_compose_file_follows_its_schema_and_has_no_default_secret():
    checker = Path(sys.executable).with_name("check-jsonschema")
    subprocess.check_call([checker, "--builtin-schema", "vendor.compose-spec", COMPOSE])
    assert set(re.findall(r"\$\{\w*(?:PASSWORD|SECRET_KEY)(.*?)\}", COMPOSE.read_text())) == {":?"}
    assert all("healthcheck" in service for service in SERVICES.values())


@pytest.fixture
def deployed(tmp_path, new_database, redis):
    """The web server, two workers and beat, all started at once on an empty database."""
    port, config = str(free_port()), tmp_path / "config.toml"
    with ExitStack() as stack:
        inbox, webhook = stack.enter_context(smtp_server()), stack.enter_context(http_server())
        dotenv = {
            "EVALHUB_SECRET_KEY": secrets.token_hex(32),
            "EVALHUB_URL": URL,
            "EVALHUB_EMAIL_URL": inbox.url,
        }
        environment = {
            name: re.sub(r"\$\{(\w+).*?\}", lambda match: dotenv.get(match[1], ""), value)
            for name, value in SERVICES["web"]["environment"].items()
        }
        environment |= {"DATABASE_URL": new_database(), "EVALHUB_BROKER_URL": redis.url}
        environment |= {"EVALHUB_CONFIG": str(config), "EVALHUB_FILES": str(tmp_path / "files")}

        def local(command):
            return [x.replace("8000", port).replace("0.0.0.0", "127.0.0.1") for x in command]

        boxes = [Installation(tmp_path / str(number), **environment) for number in range(4)]
        processes = [
            stack.enter_context(box.running(*local(SERVICES[name]["command"][1:]), "--json"))
            for box, name in zip(boxes, ["web", "worker", "worker", "beat"], strict=True)
        ]
        site = Site.of(boxes[0], processes[0], {"X-Forwarded-Proto": "https"})
        site.inbox, site.webhook, site.config, site.local = inbox, webhook, config, local
        yield site


def test_a_deployment_notices_a_worse_engine_and_its_backup_restores(deployed, evalhub, tmp_path):
    need(shutil.which("apertium"), "Apertium is not installed")
    check_health_and_tls(deployed)
    secret = watch_apertium(deployed)
    check_that_the_team_is_told_once(deployed, secret)
    check_backup(deployed, evalhub, tmp_path / "backup.zip")


def check_health_and_tls(site):
    subprocess.check_call([sys.executable, *site.local(SERVICES["web"]["healthcheck"]["test"][2:])])
    eventually(site.is_healthy)
    site.installation.run(*SERVICES["worker"]["healthcheck"]["test"][2:])
    manage = Installation(site.installation.home, sys.executable, **site.installation.environment)
    assert "no issues (0 silenced)" in manage.run(ROOT / "manage.py", "check", "--deploy").stdout
    replies = []
    for scheme in ("http", "https"):
        connection = HTTPConnection(site.url.removeprefix("http://"))
        headers = {"Host": "evalhub.example.com", "X-Forwarded-Proto": scheme}
        connection.request("GET", site.link.removeprefix(URL), headers=headers)
        replies.append(connection.getresponse().headers)
    assert replies[0]["Location"] == site.link
    assert all("Secure" in cookie for cookie in replies[1].get_all("Set-Cookie"))


def project_of(site):
    """Its id varies: processes that start together race to add the default project."""
    return {"project": site.call("corpora/")["results"][0]["project"]}


def watch_apertium(site):
    def install(command):
        site.config.write_text(
            f'private_addresses = ["{site.webhook.place}"]\n[commands.a]\nes-en = """{command}"""'
        )

    install("apertium -u spa-eng")
    texts = {"source": "source.es", "references": "reference.en", "docs": "documents.tsv"}
    files = {field: io.BytesIO((DEMO / name).read_bytes()) for field, name in texts.items()}
    corpus, project = site.import_corpus("emails", languages="es-en", **files), project_of(site)
    engine = site.call(
        "engines/", project | {"system": "Apertium", "kind": "command", "command": "a"}
    )
    site.call(f"engines/{engine['id']}/translate/", {"corpus": corpus})
    site.wait_for_jobs()
    site.call("recipients/", project | {"name": "team", "address": "team@example.com"})
    secret = site.call("recipients/", project | {"name": "chat", "address": site.webhook.url})[
        "secret"
    ]
    install("sh -c 'tr o u | apertium -u spa-eng'")
    site.call(
        "schedules/",
        project | {"name": "n", "corpora": corpus, "engines": engine["id"], "report": True},
    )
    with psycopg.connect(site.installation.database_url()) as connection:
        connection.execute("UPDATE schedules_schedule SET next_run = now() - interval '1 month'")
    return secret


def check_that_the_team_is_told_once(site, secret):
    eventually(lambda: [run["state"] for run in site.call("runs/")["results"]] == ["done"])
    site.wait_for_jobs()
    old, new = site.call("systems/1/history/?corpus=1")["systems"]
    assert new["scores"]["chrf"]["score"] < old["scores"]["chrf"]["score"]
    report, alert = sorted(site.inbox.messages, key=lambda message: "worse" in message["Subject"])
    assert f"Apertium@{new['version']} is worse than" in alert["Subject"]
    assert f"{URL}/admin/corpus/1/compare/" in alert.get_content()
    assert "is worse than" in next(report.iter_attachments()).get_content()
    events = [Webhook(secret).verify(one.body, dict(one.headers)) for one in site.webhook.requests]
    assert sorted(event["type"] for event in events) == ["regression", "report"]


def check_backup(site, empty_home, path):
    live, project = site.installation, ["--project", "emails"]
    site.call(
        "rankers/", project_of(site) | {"name": "r", "on": "emails:Apertium", "method": "m5p"}
    )
    site.wait_for_jobs()
    live.run("backup", path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert "never overwrites" in live.run("restore", path, status=2).stderr
    assert "another secret" in empty_home.run("restore", path).stderr
    for command in (["results", "emails"], ["rank", "r", "--on", "emails:Apertium"]):
        assert empty_home.json(*command, *project) == live.json(*command, *project)
    *regressions, news = empty_home.json("report", "emails", *project)["summary"]
    assert [tone for tone, _ in regressions] == ["worse"]
    assert news == ["", "The ranker r@1 is now in use."]
