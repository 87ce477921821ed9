"""Imports and exports. Each takes the options that `operations.files` declares."""

import io
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, cast

from evalhub_client.api import Record
from evalhub_client.bodies import File
from evalhub_client.errors import Refused
from evalhub_client.operations import files as declared
from evalhub_client.options import Operation, given
from evalhub_client.session import FAILURES
from evalhub_client.topics.results import Results

_NEEDS_CONFIRMING = 409


class Files(Results):
    def import_corpus(
        self, name: str, file: File | None = None, *, preview: bool = False, **options: Any
    ) -> Record:
        """Stores a corpus, and scores any translations in it. A preview stores nothing."""
        values = {"name": name, "file": file, **options}
        with ExitStack() as closing:
            fields = self.api.form(declared.IMPORT_CORPUS, values, closing)
            if preview:
                return self.api.upload("corpora/preview/", fields)
            with self._project_made_if_new() as project, self.observer.busy("Importing"):
                stored = self.api.upload("corpora/", fields | {"project": project})
        self.wait(stored["jobs"])
        if imported := {one["id"] for one in stored["submissions"]}:  # now with their warnings
            everything = self.api.rows("submissions/", corpus=stored["corpus"]["id"])
            stored["submissions"] = [one for one in everything if one["id"] in imported]
        return stored

    def submit(
        self,
        corpus: str,
        version: str,
        translations: File | Iterable[str],
        *,
        preview: bool = False,
        **options: Any,
    ) -> Record:
        """Stores `SYSTEM@VERSION`'s file, or its text for each segment, and gives its scores.
        If only some metrics fail, it has the others' scores, and the `failed_jobs`."""
        owner = {"corpus": self.find(corpus=corpus)["corpus"]}
        values = {"name": version, **options}
        is_file = isinstance(translations, str | os.PathLike | io.IOBase)
        texts = None if is_file else _texts(cast(Iterable[str], translations))
        if texts is not None and not (preview or options.get("glossary")):
            fields = given(declared.SUBMIT, values) | owner | {"translations": texts}
            stored = self.api.post("submissions/", fields, repeatable=True)
        else:
            values["file"] = translations if texts is None else _as_file(texts)
            if preview:
                return self._upload("submissions/preview/", declared.SUBMIT, values, owner)
            stored = self._upload_confirmed("submissions/", declared.SUBMIT, values, owner)
        jobs = self.wait(stored["jobs"], strict=False)
        [submission] = stored["submissions"]
        results = self.api.get(f"submissions/{submission['id']}/results/")
        results["failed_jobs"] = [job for job in jobs if job["state"] in FAILURES]
        if results["failed_jobs"] and not results["systems"][0]["scores"]:
            raise FAILURES[results["failed_jobs"][0]["state"]](
                f"{version} is stored, but not scored."
            )
        outcome = {name: stored[name] for name in ("created", "changed", "notices", "warnings")}
        return results | outcome

    def import_reference(
        self, corpus: str, file: File, *, preview: bool = False, **options: Any
    ) -> Record:
        """Adds a reference, or corrects the one that is named."""
        owner = {"corpus": self.find(corpus=corpus)["corpus"]}
        values = {"file": file, **options}
        if preview:
            return self._upload("references/preview/", declared.IMPORT_REFERENCE, values, owner)
        revision = self._upload_confirmed("references/", declared.IMPORT_REFERENCE, values, owner)
        self._await_scoring(f"corpora/{owner['corpus']}/")
        return revision | {"reference": revision["reference"]["name"]}

    def import_judgments(
        self, corpus: str, file: File, *, preview: bool = False, **options: Any
    ) -> Record:
        action = "preview-judgments/" if preview else "import-judgments/"
        values = {"file": file, **options}
        return self._upload(self._corpus_path(corpus) + action, declared.IMPORT_JUDGMENTS, values)

    def import_scores(self, corpus: str, metric: str, file: File, **options: Any) -> Record:
        path = f"{self._corpus_path(corpus)}import-scores/?details=true"
        values = {"metric": metric, "file": file, **options}
        imported = self._upload(path, declared.IMPORT_SCORES, values)
        self._await_scoring(self._corpus_path(corpus))
        return imported

    def import_ranker_input(
        self, corpus: str, version: str, kind: str, file: File, **options: Any
    ) -> str:
        """`kind` is `back-translation` or `features`."""
        submission = self.find(corpus=corpus, submission=version)["submission"]
        path = f"submissions/{submission}/ranker-input/"
        values = {"kind": kind, "file": file, **options}
        return self._upload(path, declared.IMPORT_RANKER_INPUT, values)["detail"]

    def _upload(
        self, path: str, operation: Operation, values: Record, owner: Record | None = None
    ) -> Record:
        with ExitStack() as closing, self.observer.busy("Reading"):
            return self.api.upload(path, self.api.form(operation, values, closing) | (owner or {}))

    def _upload_confirmed(
        self, path: str, operation: Operation, values: Record, owner: Record
    ) -> Record:
        """A person is asked before a likely mistake is stored. A script is told, and goes on."""
        with ExitStack() as closing:
            fields = self.api.form(operation, values, closing) | owner
            try:
                with self.observer.busy("Storing"):
                    reply = self.api.upload(path, fields | {"confirm": self.observer.can_ask})
            except Refused as refusal:
                if not self.observer.can_ask or refusal.status != _NEEDS_CONFIRMING:
                    raise
                self.observer.confirm(str(refusal))
                with self.observer.busy("Storing"):
                    return self.api.upload(path, fields)
        for warning in reply["warnings"]:
            self.observer.tell(f"Warning: {warning}")
        return reply

    def export_corpus(self, corpus: str, format: str = "jsonl") -> Iterator[bytes]:
        """The file's content, piece by piece."""
        return self.api.download(f"{self._corpus_path(corpus)}export/", type=format)

    def export_translations(
        self, corpus: str, version: str, format: str = "jsonl"
    ) -> Iterator[bytes]:
        submission = self.find(corpus=corpus, submission=version)["submission"]
        return self.api.download(f"submissions/{submission}/export/", type=format)

    def export_scores(
        self, corpus: str, format: str = "jsonl", level: str | None = None
    ) -> Iterator[bytes]:
        return self.api.download(
            f"{self._corpus_path(corpus)}export-scores/", type=format, level=level
        )

    def export_judgments(
        self, corpus: str, format: str = "jsonl", campaign: str | None = None
    ) -> Iterator[bytes]:
        found = self.find(corpus=corpus, campaign=campaign)
        path = f"corpora/{found['corpus']}/export-judgments/"
        return self.api.download(path, type=format, campaign=found.get("campaign"))


def _texts(translations: Iterable[str]) -> list[str]:
    """A table's missing value would be stored as the word for it."""
    texts = list(translations)
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise Refused(f'Translation {number} is {text!r}. Give text, or "" for none.')
    if all(text.endswith("\n") for text in texts[:-1] or texts):  # as `readlines` leaves them
        return [text.removesuffix("\n").removesuffix("\r") for text in texts]
    return texts


def _as_file(texts: list[str]) -> io.BytesIO:
    lines = (json.dumps({"translation": text}) + "\n" for text in texts)
    return io.BytesIO("".join(lines).encode())
