"""Corrections to what is stored."""

from dataclasses import replace

from evalhub_client.operations.files import ABOUT_A_VERSION, LANGUAGES
from evalhub_client.options import Option

_NAMING = [Option("name", "Its new name."), Option("description")]

EDIT_CORPUS = [*_NAMING, replace(LANGUAGES, help="Such as de-en.")]
EDIT_SYSTEM = [
    *_NAMING,
    Option(
        "is_human", "Whether a person wrote it.", "flag", flags=["--human"], off_flag="--no-human"
    ),
]
EDIT_VERSION = [Option("label", "Its new label."), *ABOUT_A_VERSION]
