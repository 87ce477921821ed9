"""`evalhub import judgments`."""

from argparse import Namespace
from dataclasses import fields
from textwrap import indent

from evalhub.cli.inputs import opened
from evalhub.cli.output import present, say
from evalhub.cli.progress import clock
from evalhub.cli.work import find_corpus, running_jobs
from evalhub.exchange import judgment_previews as previews
from evalhub.exchange import judgments as files
from scoring import InputError


def import_judgments(options: Namespace) -> None:
    corpus, file = find_corpus(options, options.corpus), opened(options, "file")["file"]
    said = {option.name: getattr(options, option.name) for option in fields(files.ImportOptions)}
    if options.preview:
        with clock("Reading"):
            found = previews.preview(corpus, file, **said)
        _show_preview(options, found)
        return
    with running_jobs(), clock("Importing"):
        imported = files.import_judgments(corpus, file, **said)
    present(options, imported._asdict(), str(imported))
    say(*imported.notices)


def _show_preview(options: Namespace, found: previews.JudgmentsPreview) -> None:
    """What was understood is shown before a refusal too, since it often explains that."""
    if not options.json and (text := _as_text(found)):
        print(text, flush=True)
    say(*found["notices"])
    if found["problem"]:
        raise InputError(found["problem"])
    outcome = "Importing would add {added:,}, revise {revised:,} and leave {unchanged:,} unchanged."
    present(options, found, "\n" + outcome.format_map(found))


def _as_text(found: previews.JudgmentsPreview) -> str:
    lines = [
        f"{title}:\n{indent(text, '  ')}" if "\n" in text else f"{title}: {text}"
        for title, text in previews.in_words(found)
    ]
    for row in found["rows"]:
        judge = f" by {row['judge']}" if row["judge"] else ""
        document = f", in {row['document']}" if row["document"] else ""
        place = f"segment {row['segment']}{document}"
        if row["whole_document"]:
            place = f"all of {row['document']}, which begins:"
        lines.append(
            f"\nLine {row['line']}: {row['criterion']} {previews.answer_in(row)}{judge}, "
            f"for {row['version']}, {place}"
        )
        lines += [f"  {_cut(text)}" for text in (row["source"], row["translation"]) if text]
    return "\n".join(lines)


def _cut(text: str) -> str:
    line = " ".join(text.split())
    return f"{line[:95]}…" if len(line) > 96 else line
