"""Batches that are read several times, and are too many to hold."""

import pickle
import tempfile
import weakref
from array import array
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

import numpy as np

from evalhub.formats.limits import MEGABYTE

T = TypeVar("T")


class Spool(Generic[T]):
    """Past a few megabytes they go to a file with no name, which only this process can read."""

    def __init__(self, batches: Iterable[T]) -> None:
        self._file = tempfile.SpooledTemporaryFile(8 * MEGABYTE)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts: list[int] = []
        for batch in batches:
            self._starts.append(self._file.tell())
            pickle.dump(batch, self._file, pickle.HIGHEST_PROTOCOL)

    def __len__(self) -> int:
        return len(self._starts)

    def __iter__(self) -> Iterator[T]:
        for start in self._starts:
            self._file.seek(start)
            yield pickle.load(self._file)


def sorted_on_disk(keyed: Iterable[tuple[int, T]]) -> Iterator[tuple[int, T]]:
    """In the order of their keys, and else as they came. Only two numbers are held for each."""
    keys = array("q")
    starts = array("q")
    with tempfile.SpooledTemporaryFile(8 * MEGABYTE) as file:
        for key, value in keyed:
            keys.append(key)
            starts.append(file.tell())
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
        for at in np.argsort(keys, kind="stable"):
            file.seek(starts[at])
            yield keys[at], pickle.load(file)
