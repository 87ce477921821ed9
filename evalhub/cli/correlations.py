"""`evalhub correlate --table`, which needs no database."""

from argparse import Namespace

import numpy as np

from evalhub.formats.files import InputFile
from evalhub.formats.mqm import reference_letter
from evalhub.formats.score_tables import read_system_table
from evalhub_client.cli.comparing import study_text
from evalhub_client.cli.output import present
from scoring import InputError

_PENALTIES = {"ter", "mqm"}


def of_table(options: Namespace) -> None:
    from scoring.stats import study as studies  # SciPy, which `compare` has no use for

    if not options.human or options.corpus:
        raise InputError("--table takes --human COLUMN, and no corpus.")
    file = InputFile.open(options.table)
    systems, columns = read_system_table(file, options.human + options.lower_is_better)
    penalties = {name.casefold() for name in options.lower_is_better}
    oriented = {
        name: _oriented(name, np.array([values]), penalties) for name, values in columns.items()
    }
    criteria = {
        name: oriented.pop(name)
        for name in columns
        if name.casefold() in map(str.casefold, options.human)
    }
    if not (criteria and oriented):
        raise file.error("it needs a column of human scores and one of a metric, both as numbers.")
    study = studies.empty_study()
    humans = np.array([reference_letter(name) is not None for name in systems])
    for name, human in criteria.items():
        studies.add_criterion(
            study, name, {"system": studies.Scores(human, oriented)}, systems, humans
        )
    present(options, study, lambda: study_text(study))


def _oriented(name: str, values: np.ndarray, penalties: set[str]) -> np.ndarray:
    """WMT's tables hold TER negated already."""
    usual = name.casefold() in _PENALTIES and not (values < 0).any()
    return -values if usual or name.casefold() in penalties else values
