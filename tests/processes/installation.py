"""Drives the real `evalhub` command and its server, as a user's script would."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from unittest.mock import patch
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from evalhub.home import database_url
from tests.support import eventually


class Installation:
    def __init__(self, home, program=None, **environment):
        self.home, self.program = home, program or Path(sys.executable).with_name("evalhub")
        self.environment = os.environ | environment | {"EVALHUB_HOME": str(home)}
        self.environment.pop("DJANGO_SETTINGS_MODULE", None)
        self.options = {"env": self.environment, "text": True, "cwd": "/"}

    def run(self, *arguments, status=0, stdin=""):
        command = [self.program, *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, **self.options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def start(self, *arguments, stderr=None):
        command = [self.program, *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, **self.options)

    def configure(self, text):
        (self.home / "config.toml").write_text(text)

    def database_url(self):
        with patch.dict(os.environ, self.environment):
            return database_url()

    def processes(self, word=""):
        """Everything that runs on this home: its database, and processes that were told of it."""
        found = []
        for process in psutil.process_iter(["cwd", "environ", "status", "cmdline", "name"]):
            told = (process.info["environ"] or {}).get("EVALHUB_HOME") == str(self.home)
            inside = (process.info["cwd"] or "").startswith(str(self.home))
            if (told or inside) and process.info["status"] != psutil.STATUS_ZOMBIE:
                found.append(process)
        return [
            x for x in found if not word or word in [x.info["name"], *(x.info["cmdline"] or ())]
        ]

    def kill(self, word=""):
        for process in self.processes(word):
            with suppress(psutil.NoSuchProcess):  # some leave as soon as their parent dies
                process.kill()

    @contextmanager
    def running(self, *arguments, stderr=None):
        with self.start(*arguments, stderr=stderr) as process:
            try:
                yield process
            finally:
                process.send_signal(signal.SIGINT)

    @contextmanager
    def serving(self, command="serve", *options, port=0, stderr=None):
        with self.running(command, *options, "--port", port, "--json", stderr=stderr) as process:
            yield Site.of(self, process)


class Site:
    def __init__(self, installation, process, headers, url, link):
        self.installation, self.process, self.url, self.link = installation, process, url, link
        self.headers = headers

    @classmethod
    def of(cls, installation, process, headers=()):
        announced = "".join(iter(lambda: process.stdout.readline() or "}\n", "}\n"))
        return cls(installation, process, dict(headers), **json.loads(announced + "}"))

    @cached_property
    def token(self):
        return self.installation.json("token", "add", "admin")["token"]

    def is_healthy(self):
        with suppress(OSError), urlopen(f"{self.url}/healthz") as reply:
            return json.load(reply)["jobs"] == "running"
        return False

    def campaign(self, corpus, *options):
        """Start one, and give its judges' links."""
        arguments = [
            "create",
            corpus,
            "c",
            "--start",
            "--url",
            self.url,
            "--project",
            corpus,
            *options,
        ]
        return [judge["link"] for judge in self.installation.json("campaign", *arguments)["judges"]]

    def call(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": MULTIPART_CONTENT}
        payload = None if body is None else encode_multipart(BOUNDARY, body)
        try:
            with urlopen(
                Request(f"{self.url}/api/v1/{path}", payload, headers | self.headers)
            ) as reply:
                return json.load(reply)
        except HTTPError as error:
            raise AssertionError(error.read().decode()) from error

    def import_corpus(self, name, **fields):
        project = self.call("projects/", {"name": name})["id"]
        return self.call("corpora/", {"project": project, "name": name, **fields})["corpus"]["id"]

    def submit(self, corpus, name, file):
        return self.call("submissions/", {"corpus": corpus, "name": name, "file": file})

    def wait_for_jobs(self):
        eventually(
            lambda: {
                job["state"] for job in self.call("jobs/?page_size=1000")["results"]
            }.isdisjoint(["queued", "running"]),
            pause=0.25,
        )

    def scores(self, corpus):
        self.wait_for_jobs()
        entries = self.call(f"corpora/{corpus}/leaderboard/")["systems"]
        return {e["system"]: {m: cell["score"] for m, cell in e["scores"].items()} for e in entries}
