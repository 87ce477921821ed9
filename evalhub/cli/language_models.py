"""`evalhub language-model`. They are the installation's, and no project's."""

from argparse import Namespace
from pathlib import Path

from evalhub.rankers.models import RegisteredModel
from evalhub.rankers.services import register_model
from evalhub_client.cli.output import present_rows


def add(options: Namespace) -> None:
    register_model(options.name, Path(options.file), options.language, options.cased)
    show(options)


def show(options: Namespace) -> None:
    headings = {"name": "Name", "language": "Language", "cased": "Cased"}
    rows = list(RegisteredModel.objects.values(*headings))
    present_rows(options, "language_models", rows, headings)
