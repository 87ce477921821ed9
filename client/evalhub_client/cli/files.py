"""`evalhub import`, `submit` and `export`."""

from argparse import Namespace
from textwrap import indent

from evalhub_client.api import Record
from evalhub_client.cli import results
from evalhub_client.cli.arguments import (
    Commands,
    add_command,
    add_output_options,
    add_preview_option,
    values_of,
)
from evalhub_client.cli.output import present, say, table, write
from evalhub_client.client import Client
from evalhub_client.errors import Refused
from evalhub_client.operations import files as declared
from evalhub_client.session import FAILURES


def add_to(commands: Commands) -> None:
    imports = commands.imports
    with_a_preview = [
        add_command(
            imports, "corpus", import_corpus, "import a test corpus", options=declared.IMPORT_CORPUS
        ),
        add_command(
            imports,
            "reference",
            import_reference,
            "add or correct a reference",
            "corpus",
            options=declared.IMPORT_REFERENCE,
        ),
        add_command(
            imports,
            "judgments",
            import_judgments,
            "import judgments",
            "corpus",
            options=declared.IMPORT_JUDGMENTS,
        ),
        add_command(
            commands.top,
            "submit",
            submit,
            "store and score a version",
            "corpus",
            options=declared.SUBMIT,
        ),
    ]
    for parser in with_a_preview:
        add_preview_option(parser)
    summary = "import another metric's scores"
    add_command(imports, "scores", import_scores, summary, "corpus", options=declared.IMPORT_SCORES)
    _add_ranker_inputs(commands)
    _add_exports(commands)


def _add_ranker_inputs(commands: Commands) -> None:
    summaries = {
        "back-translation": "import a version's output translated back, for rankers",
        "features": "import columns of numbers, a row for each segment, for rankers",
    }
    options = [option for option in declared.IMPORT_RANKER_INPUT if option.name != "kind"]
    for kind, summary in summaries.items():
        parser = add_command(
            commands.imports,
            kind,
            import_ranker_input,
            summary,
            "corpus",
            "version",
            options=options,
        )
        parser.set_defaults(kind=kind)


def _add_exports(commands: Commands) -> None:
    exports = commands.exports
    parsers = {
        "corpus": add_command(
            exports,
            "corpus",
            export_corpus,
            "write a corpus with its references and translations",
            "corpus",
        ),
        "translations": add_command(
            exports,
            "translations",
            export_translations,
            "write one version's translations",
            "corpus",
            "version",
        ),
        "scores": add_command(
            exports,
            "scores",
            export_scores,
            "write every version's scores",
            "corpus",
            options=[declared.LEVEL],
        ),
        "judgments": add_command(
            exports, "judgments", export_judgments, "write every judgment with its item", "corpus"
        ),
    }
    parsers["judgments"].add_argument("--campaign", metavar="NAME", help="only this campaign's")
    for what, parser in parsers.items():
        add_output_options(parser, what)


def import_corpus(hub: Client, arguments: Namespace) -> None:
    stored = hub.import_corpus(**values_of(arguments), preview=arguments.preview)
    if arguments.preview:
        _show_preview(arguments, stored)
        return
    corpus = stored["corpus"]
    summary = {
        "corpus": corpus["name"],
        "segments": corpus["segment_count"],
        "documents": corpus["document_count"],
        **{name: corpus[name] for name in _ABOUT_A_CORPUS},
        **{name: stored[name] for name in ("created", "changed", "notices")},
        "systems": [submission["name"] for submission in stored["submissions"]],
    }
    present(arguments, summary, _corpus_text(summary))
    say(*stored["notices"])
    for submission in stored["submissions"]:
        say(*(f"{submission['name']}: {warning}" for warning in submission["warnings"]))


_ABOUT_A_CORPUS = (
    *("source_language", "target_language", "documents_marked"),
    *("domains", "attributes", "references"),
)


def _corpus_text(summary: Record) -> str:
    outcome = "Imported" if summary["created"] else "Unchanged:"
    if summary["changed"]:
        outcome = f"Changed ({', '.join(summary['changed'])}):"
    unmarked = "" if summary["documents_marked"] else " (none are marked, so ten segments make one)"
    languages = f"{summary['source_language']} → {summary['target_language']}"
    lines = [
        f"{outcome} {summary['corpus']} ({languages})",
        f"Segments: {summary['segments']:,}",
        f"Documents: {summary['documents']:,}{unmarked}",
    ]
    for name in ("domains", "references", "systems"):
        lines.append(f"{name.capitalize()}: {', '.join(summary[name]) or 'none'}")
    if summary["attributes"]:
        lines.append(f"Attributes: {', '.join(summary['attributes'])}")
    return "\n".join(lines)


def submit(hub: Client, arguments: Namespace) -> None:
    options = values_of(arguments)
    version = options.pop("name")
    file = options.pop("file")
    found = hub.submit(arguments.corpus, version, file, preview=arguments.preview, **options)
    if arguments.preview:
        _show_preview(arguments, found)
        return
    [entry] = found["systems"]
    name = f"{entry['system']}@{entry['version']} on {found['corpus']}"
    if found["changed"]:
        say(f"{name}: The text was stored already. Changed: {', '.join(found['changed'])}.")
    else:
        say(f"Stored {name}." if found["created"] else f"Already stored: {name}.")
    say(*found["notices"])
    results.show(arguments, found)
    if failed := found["failed_jobs"]:
        raise FAILURES[failed[0]["state"]]("Some of its scores are missing.")


def import_reference(hub: Client, arguments: Namespace) -> None:
    found = hub.import_reference(
        arguments.corpus, **values_of(arguments), preview=arguments.preview
    )
    if arguments.preview:
        _show_preview(arguments, found)
    else:
        present(arguments, found, found["outcome"])


def _show_preview(arguments: Namespace, preview: Record) -> None:
    if preview["problem"]:
        raise Refused(preview["problem"])
    rows = [[_cut(cell, 60) for cell in row] for row in preview["rows"]]
    present(arguments, preview, table(preview["headings"], rows))
    say(*preview["warnings"], *preview["notices"])


def _cut(text: str, size: int) -> str:
    return f"{text[: size - 1]}…" if len(text) > size else text


def import_judgments(hub: Client, arguments: Namespace) -> None:
    found = hub.import_judgments(
        arguments.corpus, **values_of(arguments), preview=arguments.preview
    )
    if arguments.preview:
        _show_judgments_preview(arguments, found)
        return
    outcome = "Added: {added:,}. Revised: {revised:,}. Unchanged: {unchanged:,}."
    present(arguments, found, outcome.format_map(found))
    say(*found["notices"])


def _show_judgments_preview(arguments: Namespace, found: Record) -> None:
    """What was understood is shown before a refusal too, since it often explains that."""
    if not arguments.json and (text := _judgments_text(found)):
        print(text, flush=True)
    say(*found["notices"])
    if found["problem"]:
        raise Refused(found["problem"])
    outcome = "Importing would add {added:,}, revise {revised:,} and leave {unchanged:,} unchanged."
    present(arguments, found, "\n" + outcome.format_map(found))


def _judgments_text(found: Record) -> str:
    lines = [
        f"{title}:\n{indent(text, '  ')}" if "\n" in text else f"{title}: {text}"
        for title, text in found["understood"].items()
    ]
    for row in found["rows"]:
        judge = f" by {row['judge']}" if row["judge"] else ""
        place = f"segment {row['segment']}"
        if row["whole_document"]:
            place = f"all of {row['document']}, which begins:"
        elif row["document"]:
            place += f", in {row['document']}"
        answer = f"{row['criterion']} {row['answer']}{judge}"
        lines.append(f"\nLine {row['line']}: {answer}, for {row['version']}, {place}")
        texts = filter(None, (row["source"], row["translation"]))
        lines += [f"  {_cut(' '.join(text.split()), 96)}" for text in texts]
    return "\n".join(lines)


def import_scores(hub: Client, arguments: Namespace) -> None:
    found = hub.import_scores(arguments.corpus, **values_of(arguments))
    present(arguments, found, found["outcome"])
    say(*found["notices"])


def import_ranker_input(hub: Client, arguments: Namespace) -> None:
    message = hub.import_ranker_input(
        arguments.corpus, arguments.version, arguments.kind, **values_of(arguments)
    )
    present(arguments, {"message": message}, message)


def export_corpus(hub: Client, arguments: Namespace) -> None:
    chunks = hub.export_corpus(arguments.corpus, arguments.format)
    write(arguments, chunks, is_binary=arguments.format in ("xlsx", "text"))


def export_translations(hub: Client, arguments: Namespace) -> None:
    chunks = hub.export_translations(arguments.corpus, arguments.version, arguments.format)
    write(arguments, chunks, is_binary=arguments.format == "xlsx")


def export_scores(hub: Client, arguments: Namespace) -> None:
    chunks = hub.export_scores(arguments.corpus, arguments.format, arguments.level)
    write(arguments, chunks, is_binary=arguments.format == "xlsx")


def export_judgments(hub: Client, arguments: Namespace) -> None:
    chunks = hub.export_judgments(arguments.corpus, arguments.format, arguments.campaign)
    write(arguments, chunks, is_binary=arguments.format == "xlsx")
