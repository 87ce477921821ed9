"""`evalhub import judgments`."""

from argparse import Namespace

from evalhub.cli.inputs import opened
from evalhub.cli.output import present, say
from evalhub.cli.progress import clock
from evalhub.cli.work import find_corpus, running_jobs
from evalhub.exchange import judgments as files


def import_judgments(options: Namespace) -> None:
    corpus, file = find_corpus(options, options.corpus), opened(options, "file")["file"]
    with running_jobs(), clock("Importing"):
        imported = files.import_judgments(
            corpus, file, options.scale, options.criterion, options.first_segment
        )
    present(options, imported._asdict(), str(imported))
    say(*imported.notices)
