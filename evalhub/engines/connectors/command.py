import os
import shlex
import signal
import subprocess
from contextlib import suppress
from functools import partial
from typing import Any

import langcodes

from evalhub.engines.connectors.base import Connector
from evalhub.engines.languages import lacking, variety
from evalhub.engines.models import Engine
from evalhub.outbound import config
from scoring import InputError
from scoring.text.languages import same_language, split_pair, standard_tag


class Command(Connector):
    """Reads lines and writes as many. Apertium moves words across a single line break, so a blank
    line comes between segments unless the configuration says `blank_lines = false`."""

    batch_texts = 500
    batch_bytes = 1_000_000

    def __init__(self, engine: Engine, source: str, target: str) -> None:
        super().__init__(engine, source, target)
        self.settings = config.commands().get(engine.command, {})
        self.command = shlex.split(self._line(standard_tag(self.source), standard_tag(self.target)))

    def translate(self, texts: list[str]) -> list[str]:
        step = 2 if self.settings.get("blank_lines", True) else 1
        given = ("\n" * step).join(" ".join(text.splitlines()) for text in texts) + "\n"
        lines = self._run(given).removesuffix("\n").split("\n")
        if len(lines) != given.count("\n"):
            raise InputError(
                f"The command was given {given.count(chr(10))} lines, and wrote {len(lines)}."
            )
        return [line.strip() for line in lines[::step]]

    def _line(self, source: str, target: str) -> str:
        lines = {
            split_pair(key): line for key, line in self.settings.items() if isinstance(line, str)
        }
        alike = [pair for pair in lines if all(map(same_language, pair, (source, target)))]
        if not alike:
            raise InputError(
                f"The server has no command {self.engine.command} for {source}-{target}."
            )
        wanted = langcodes.get(target)
        closeness = {pair: _closeness(wanted, langcodes.get(pair[1])) for pair in alike}
        best = max(alike, key=lambda pair: (closeness[pair], pair[0] == source))
        if not closeness[best]:
            raise lacking(f"The command {self.engine.command}", wanted, best[1])
        return lines[best]

    def _run(self, given: str) -> str:
        seconds = self.settings.get("seconds", 3600)
        process = self._start()
        kill = partial(os.killpg, process.pid, signal.SIGKILL)
        with process, self.interruption.ended_by(kill):
            try:
                output, errors = process.communicate(given.encode(), seconds)
            except subprocess.TimeoutExpired as error:
                raise InputError(f"The command took more than {seconds:g} seconds.") from error
            finally:
                with suppress(ProcessLookupError):
                    kill()
        if process.returncode:
            said = " ".join(errors.decode(errors="replace").replace("\0", " ").split())[-300:]
            raise InputError(f"The command ended with status {process.returncode}: {said}")
        return str(output.decode())

    def _start(self) -> subprocess.Popen:
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("EVALHUB_", "DATABASE_URL", "POSTGRES_"))
        }
        pipes: dict[str, Any] = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        try:
            return subprocess.Popen(self.command, env=environment, start_new_session=True, **pipes)
        except OSError as error:
            raise InputError(f"The command cannot be started: {error.strerror}.") from error


def _closeness(wanted: langcodes.Language, offered: langcodes.Language) -> int:
    """0 if it will not do. A corpus that names no variety takes any in its script."""
    if wanted == offered:
        return 3
    if variety(wanted) == variety(offered):
        return 2
    names_none = str(wanted) == wanted.language
    return 1 if names_none and wanted.maximize().script == offered.maximize().script else 0
