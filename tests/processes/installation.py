"""Drives the real `evalhub` command and its server, as a user's script would."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psutil
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.support import eventually


class Installation:
    def __init__(self, home, program=None, **environment):
        self.home, self.program = home, program or Path(sys.executable).with_name("evalhub")
        self.environment = os.environ | {"EVALHUB_HOME": str(home), **environment}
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

    def start(self, *arguments):
        command = [self.program, *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, **self.options)

    def processes(self):
        """Everything that runs on this home: its database, and processes that were told of it."""
        found = []
        for process in psutil.process_iter(["cwd", "environ", "status"]):
            told = (process.info["environ"] or {}).get("EVALHUB_HOME") == str(self.home)
            inside = (process.info["cwd"] or "").startswith(str(self.home))
            if (told or inside) and process.info["status"] != psutil.STATUS_ZOMBIE:
                found.append(process)
        return found

    @contextmanager
    def serving(self, command="serve", port=0):
        with self.start(command, "--port", port, "--json") as process:
            try:
                announced = "".join(iter(lambda: process.stdout.readline() or "}\n", "}\n"))
                yield Site(self, process, **json.loads(announced + "}"))
            finally:
                process.send_signal(signal.SIGINT)


class Site:
    def __init__(self, installation, process, url, link):
        self.installation, self.process, self.url, self.link = installation, process, url, link
        self.token = installation.json("token", "add", "admin")["token"]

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
            with urlopen(Request(f"{self.url}/api/v1/{path}", payload, headers)) as reply:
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
            lambda: not any(self.call(f"jobs/?state={s}")["count"] for s in ("queued", "running"))
        )

    def scores(self, corpus):
        self.wait_for_jobs()
        entries = self.call(f"corpora/{corpus}/leaderboard/")["systems"]
        return {e["system"]: {m: cell["score"] for m, cell in e["scores"].items()} for e in entries}
