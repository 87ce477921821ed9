"""The references and systems that `evalhub score` is given, with tabs as sacrebleu takes them."""

from argparse import Namespace
from dataclasses import replace

from evalhub.cli.inputs import open_hinted
from evalhub.formats import tabbed
from evalhub.formats.files import InputFile
from scoring import InputError

_OTHER_TABS = "If it is a table, name it .tsv. If they are part of the text, add --format text."


def system_files(options: Namespace) -> list[tuple[str, InputFile]]:
    """With their names. As in sacrebleu, tabs separate systems only without -i."""
    if options.input:
        return [(path, _one_system(options, path)) for path in options.input]
    file = open_hinted(options, "-")
    count = _unexplained_fields(file)
    if count == 1:
        return [("-", file)]
    columns = tabbed.split_systems(file, count)
    return [(f"System {number}", column) for number, column in enumerate(columns, 1)]


def _one_system(options: Namespace, path: str) -> InputFile:
    file = open_hinted(options, path)
    if (count := _unexplained_fields(file)) > 1:
        raise file.error(
            f"its lines have tabs. If they separate {count} systems, give it on standard input, "
            f"without -i. {_OTHER_TABS}"
        )
    return file


def reference_files(options: Namespace) -> list[InputFile]:
    files = [open_hinted(options, path) for path in options.references]
    if options.num_refs is None:
        for file in files:
            if (count := _unexplained_fields(file)) > 1:
                raise file.error(
                    f"its lines have tabs. If they separate {count} references, add -nr {count}. "
                    f"{_OTHER_TABS}"
                )
        return files
    if options.num_refs == 1:
        for file in files:
            if _unexplained_fields(file) > 1:
                file.hints = replace(file.hints, format="text")
        return files
    if len(files) > 1:
        raise InputError("-nr splits one file of references. Give one, or leave -nr out.")
    return tabbed.split_references(files[0], options.num_refs)


def _unexplained_fields(file: InputFile) -> int:
    return 1 if file.hints.format else tabbed.fields_in(file)
