"""`evalhub export`."""

import sys
from argparse import Namespace
from pathlib import Path

from evalhub.cli.progress import clock
from evalhub.cli.work import find_corpus
from evalhub.core.validation import named
from evalhub.exchange import exports
from evalhub.exchange.judgment_exports import judgments_file
from evalhub.systems.services import find_submission
from scoring import InputError


def corpus(options: Namespace) -> None:
    write(options, exports.corpus_file(find_corpus(options, options.corpus), format_for(options)))


def translations(options: Namespace) -> None:
    submission = find_submission(find_corpus(options, options.corpus), options.version)
    write(options, exports.translations_file(submission, format_for(options)))


def scores(options: Namespace) -> None:
    found = find_corpus(options, options.corpus)
    write(options, exports.scores_file(found, format_for(options), options.level))


def judgments(options: Namespace) -> None:
    found = find_corpus(options, options.corpus)
    campaign = None if options.campaign is None else named(found.campaigns.all(), options.campaign)
    write(options, judgments_file(found, format_for(options), campaign))


def format_for(options: Namespace) -> str:
    """It was settled before the command began, by `file_names.settle_export_format`."""
    return str(options.format)


def write(options: Namespace, export: exports.Export) -> None:
    if not options.output:
        if export.suffix in ("xlsx", "zip") and sys.stdout.isatty():
            raise InputError(f"This is a {export.suffix} file. Name one with -o.")
        sys.stdout.buffer.writelines(export.chunks)
        sys.stdout.flush()
        return
    path = Path(options.output)
    if path.exists() and not path.is_file():  # such as /dev/null, which must not be replaced
        with path.open("wb") as device:
            device.writelines(export.chunks)
        return
    draft = path.resolve().with_name(f".{path.name}.part")
    try:
        with clock("Exporting"), draft.open("wb") as file:
            file.writelines(export.chunks)
        draft.replace(path.resolve())
    finally:
        draft.unlink(missing_ok=True)
