"""What the name of a file to write says about its format."""

import pytest

from evalhub.cli.main import FullProgram
from evalhub_client import Refused


def format_of(command):
    options = FullProgram().parser().parse_args(command.split())
    options.check(options)
    return options.format


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("export translations c mt", "jsonl"),
        ("export translations c mt -o /dev/null", "jsonl"),
        ("export translations c mt -o out.en", "text"),
        ("export translations c mt -o out.ps", "text"),  # Pashto
        ("export translations c mt -o out.txt", "text"),
        ("export translations c mt -o out.txt --format csv", "csv"),
        ("export scores c -o out.tsv", "text"),
        ("export scores c -o OUT.XLSX", "xlsx"),
        ("export corpus c -o out.zip", "text"),
        ("export corpus c -o out.tmx", "tmx"),
        ("export corpus c -o out.json --format jsonl", "jsonl"),
        ("report", "md"),
        ("report -o out", "html"),
        ("report -o out.txt", "md"),
        ("report -o out.tex", "tex"),
    ],
)
def test_a_name_that_is_true_or_promises_nothing_is_taken(command, expected):
    assert format_of(command) == expected


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("export ranking r --on c:mt -o x.xlf", "It writes .txt, .jsonl, .csv, .xlsx"),
        ("export ranking r --on c:mt -o x.tmx", "named as a .tmx file"),
        ("export ranking r --on c:mt --format tmx", "Only a corpus"),
        ("export translations c mt -o out.en.gz", "named as a .gz file"),
        ("export judgments c -o x.zip", "named as a .zip file"),
        ("export scores c -o x.json", "named as a .json file"),
        ("export scores c -o x.xlsx --format csv", "--format csv does not write"),
        ("export scores c -o x.txt --format xlsx", "--format xlsx does not write"),
        ("export corpus c -o x.en", "Name a .zip"),
        ("export corpus c -o x.txt", "It writes .zip"),
        ("report -o x.pdf", "It writes .html, .md, .tex, .xlsx"),
        ("report -o x.csv", "named as a .csv file"),
        ("report -o /nonesuch/x.html", "no folder /nonesuch"),
        ("backup x.tar.gz", "A backup is a zip file"),
    ],
)
def test_a_name_that_promises_another_format_is_refused(command, reason):
    with pytest.raises(Refused, match=reason):
        format_of(command)
