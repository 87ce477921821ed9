"""Rankers' files in Django's storage. Each is named by its content, and so never changes."""

import gzip
import hashlib
import io
import shutil
import tempfile
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from evalhub.core.locks import advisory_lock
from evalhub.rankers.models import Ranker, RegisteredModel
from scoring import InputError, ranking
from scoring.ranking import LanguageModel, storage

FOLDER = "rankers"
_UNCLAIMED_FOR = timedelta(days=2)
"""Long enough for any training job to claim its files, and any backup to copy them."""


def keep(content: IO[bytes]) -> str:
    digest = hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
    name = f"{FOLDER}/{digest}"
    content.seek(0)
    with tempfile.TemporaryFile() as packed, advisory_lock("file", digest):
        with gzip.GzipFile("", "wb", 1, packed, mtime=0) as packer:
            shutil.copyfileobj(content, packer)
        whole = default_storage.exists(name) and default_storage.size(name) == packed.tell()
        if not (whole or digest in in_use()):  # a killed worker may have left half of it
            default_storage.save(name, File(packed))
    return digest


def keep_path(path: Path) -> str:
    with path.open("rb") as content:
        return keep(content)


def keep_ranker(ranker: ranking.Ranker, registered: dict[Path, str]) -> dict[str, Any]:
    """The fields that name its files. `registered` are language models stored already."""
    models = [one.path for side in ranker.memory.language_models.values() for one in side]
    digests = {path: registered.get(path) or keep_path(path) for path in models}
    arrays = io.BytesIO(storage.dump(ranker, digests.__getitem__))
    return {"file": keep(arrays), "model_files": list(digests.values())}


def open_model(digest: str, cased: bool) -> ranking.LanguageModel:
    with tempfile.NamedTemporaryFile() as copy:
        with default_storage.open(f"{FOLDER}/{digest}") as packed, gzip.open(packed) as content:
            shutil.copyfileobj(content, copy)
        copy.flush()
        return LanguageModel(Path(copy.name), cased)


def loaded(ranker: Ranker) -> ranking.Ranker:
    """Ready to measure text. The latest few stay in the process's memory."""
    return _whole(ranker.file)


def learner_of(ranker: Ranker) -> ranking.Ranker:
    """Without its language models, for all that starts from features."""
    return _light(ranker.file)


def _load(digest: str, models: Any) -> ranking.Ranker:
    with default_storage.open(f"{FOLDER}/{digest}") as packed:
        return storage.load(gzip.decompress(packed.read()), models)


_whole = lru_cache(maxsize=3)(lambda digest: _load(digest, open_model))
_light = lru_cache(maxsize=16)(lambda digest: _load(digest, None))


def in_use() -> set[str]:
    rankers = Ranker.objects.values_list("file", "model_files")
    registered = RegisteredModel.objects.values_list("file", flat=True)
    return {name for file, models in rankers for name in (file, *models)} | set(registered)


def require_folder() -> None:
    """With an outside database, a mistyped home has all the rows and none of their files."""
    if not default_storage.exists(FOLDER) and in_use():
        raise InputError(
            f"The rankers' files are not in {default_storage.path(FOLDER)}. "
            "Check EVALHUB_HOME and EVALHUB_FILES."
        )


def remove_unclaimed() -> None:
    stored = default_storage.listdir(FOLDER)[1] if default_storage.exists(FOLDER) else []
    for name in set(stored) - in_use():
        if default_storage.get_modified_time(f"{FOLDER}/{name}") < timezone.now() - _UNCLAIMED_FOR:
            default_storage.delete(f"{FOLDER}/{name}")
