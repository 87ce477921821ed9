"""A million-segment `evalhub import corpus`, in each streamed format, against a bare COPY.

The bare COPY sends the very rows that the import stored, already encoded, into the same tables.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import orjson
import psycopg
import pyarrow.parquet
from tabulate import tabulate

from benchmarks.common import run_process
from benchmarks.project import Texts
from evalhub.embedded.postgres import database
from evalhub.home import database_url

TABLES = ["corpora_segment", "corpora_referencetext", "corpora_document"]


def bare_copy(connection: psycopg.Connection, folder: Path) -> float:
    for table in TABLES:
        with (
            (folder / table).open("wb") as file,
            connection.cursor().copy(f"COPY {table} TO STDOUT") as out,
        ):
            file.writelines(out)
    empty(connection, *TABLES)
    start = time.perf_counter()
    with connection.transaction():
        for table in TABLES:
            with (
                (folder / table).open("rb") as file,
                connection.cursor().copy(f"COPY {table} FROM STDIN") as into,
            ):
                while data := file.read(1 << 20):
                    into.write(data)
    return time.perf_counter() - start


def empty(connection: psycopg.Connection, *tables: str) -> None:
    connection.execute(f"TRUNCATE {', '.join(tables)} CASCADE")
    connection.execute("CHECKPOINT")


def records_in(export: Path) -> Iterator[dict[str, str]]:
    with export.open("rb") as lines:
        for line in lines:
            one = orjson.loads(line)
            labels = {"document": one["document"], "domain": one["domain"]}
            yield {**labels, "source": one["source"], "reference": one["references"][0]}


def write_parquet(export: Path, path: Path) -> None:
    schema = pyarrow.schema(dict.fromkeys(next(records_in(export)), pyarrow.string()))
    records = records_in(export)
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        while batch := list(islice(records, 50_000)):
            writer.write_table(pyarrow.Table.from_pylist(batch, schema))


def write_xliff(export: Path, path: Path) -> None:
    with path.open("w") as file:
        file.write('<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">')
        for name, records in groupby(records_in(export), itemgetter("document")):
            languages = 'source-language="de" target-language="en"'
            file.write(f"<file original={quoteattr(name)} {languages}><body>\n")
            for number, one in enumerate(records):
                source = escape(one["source"])
                target = escape(one["reference"])
                texts = f'<source>{source}</source><target state="final">{target}</target>'
                file.write(f'<trans-unit id="{number}">{texts}</trans-unit>\n')
            file.write("</body></file>\n")
        file.write("</xliff>\n")


def measure(connection: psycopg.Connection, folder: Path) -> list[list]:
    run_process("evalhub", "user", "add", "someone")  # sets the home up
    files = [f"--{name}={folder / name}" for name in ("source", "reference", "docs")]
    costs = {"text": run_process("evalhub", "import", "corpus", "big", *files, "-l", "de-en")}
    bare = bare_copy(connection, folder)
    tables = {kind: folder / f"big.{kind}" for kind in ("csv", "jsonl", "tmx")}
    for path in tables.values():
        run_process("evalhub", "export", "corpus", "big", "-o", path)
    for kind, write in {"parquet": write_parquet, "xliff": write_xliff}.items():
        tables[kind] = folder / f"big.{kind}"
        write(tables["jsonl"], tables[kind])
    for kind, path in tables.items():
        empty(connection, "corpora_corpus")
        costs[kind] = run_process("evalhub", "import", "corpus", "big", path, "-l", "de-en")
    return [["bare COPY", bare, 1, None]] + [
        [k, c.seconds, c.seconds / bare, c.megabytes] for k, c in costs.items()
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        Texts(int(sys.argv[1]) if sys.argv[1:] else 1_000_000).write(Path(scratch))
        os.environ.update(EVALHUB_HOME=f"{scratch}/home", DATABASE_URL="")
        with database(), psycopg.connect(database_url(), autocommit=True) as connection:
            rows = measure(connection, Path(scratch))
    headers = ["From", "Seconds", "Times COPY", "Peak MB"]
    print(tabulate(rows, headers, "github", floatfmt=("", ".1f", ".1f", ".0f")))
