"""A workbook's cells are read as a spreadsheet shows them, and its scores stay exact."""

import csv
import datetime
import io
import re
import shutil
import subprocess
import zipfile

import openpyxl
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from evalhub.formats import xlsx
from evalhub.formats.number_formats import format_number
from evalhub.formats.records import Reading
from evalhub.formats.score_tables import read_system_table
from evalhub.formats.sheet_cells import as_shown
from scoring import InputError
from tests.files.reading import read
from tests.support import file_of, need, zip_of

NUMBERS = [0, 0.5, 7, 10.5, 2.675, 999.996, -1234.567, -0.001, 5551234.25]
NUMBER_FORMATS = [
    *["General", "@", "0", "0.00", "0.0#", "#.##", "0%", "0.00%", "#,##0", "#,##0.00"],
    *["000", "00000-0000", "(000) 000-0000", "0,000", '"No. "000', '0.0 "kg"', 'General" pcs"'],
    *['"€"#,##0.00', r"#,##0.00\ [$€-407]", "[$$-409]#,##0.00", r"[$CHF]\ 0.00", '0.0,,"M"'],
    *["#,##0_);(#,##0)", '0.00 "€";[Red]-0.00 "€"', "+0;-0;0", '0;-0;"none; {really}"', ";;;"],
    r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)',
    '[>=1000000]0.0,,"M";[<0]"minus "0;0',
    *["0.00E+00", "##0.0E+0", "# ?/?", "# ??/??", "# ?/8"],
]
MOMENTS = [datetime.datetime(2024, 3, 5), datetime.datetime(1999, 12, 31, 14, 7, 9)]
DATE_FORMATS = [
    *["mm-dd-yy", "yyyy-mm-dd", "dd.mm.yyyy", "DD/MM/YY", "d-mmm-yy", "mmm-yy", "ddd d mmmmm"],
    *["dddd, mmmm d, yyyy", "h:mm AM/PM", "hh:mm:ss", "mm:ss.0", "yyyy-mm-dd hh:mm"],
    *["[$-407]d. mmmm yyyy", "[$-40C]dddd d mmmm yyyy", "[$-419]d mmmm yyyy"],
    *['yyyy"年"m"月"d"日"', r"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy", r"[$-409]d\-mmm\-yy;@"],
]
FORMATTED = [
    *[(value, code) for code in NUMBER_FORMATS for value in NUMBERS],
    *[(moment, code) for code in DATE_FORMATS for moment in MOMENTS],
    *[(1.75, "[h]:mm:ss"), (0.0625, "[mm]:ss"), (0.00001, "General"), (True, "General")],
    ("typed", "0.00"),
]


def workbook(rows, merges=(), epoch=None, iso_dates=False):
    """A cell is a value, or a value and its format."""
    book, buffer = openpyxl.Workbook(iso_dates=iso_dates), io.BytesIO()
    book.epoch = epoch or book.epoch
    for number, row in enumerate(rows, 1):
        for column, cell in enumerate(row, 1):
            value, code = cell if isinstance(cell, tuple) else (cell, "General")
            if value is not None:
                book.active.cell(number, column, value).number_format = code
    for merge in merges:
        book.active.merge_cells(merge)
    book.save(buffer)
    return buffer.getvalue()


def rewritten(content, pattern, replacement):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet], count = re.subn(pattern, replacement, parts[sheet])
    assert count
    return zip_of(parts)


def shown(content, **columns):
    """The rows that hold anything, and the notices."""
    file, reading = file_of(content, "t.xlsx"), Reading()
    rows = as_shown(file, reading, xlsx.rows(file, lambda _: 0), **columns)
    return [cells for _, cells in rows if any(cells)], list(reading.notices)


@pytest.fixture(scope="module")
def libreoffice(tmp_path_factory):
    program = need(shutil.which("soffice"), "LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("libreoffice")
    command = [program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    filters = {"xlsx": "xlsx", "csv": "csv:Text - txt - csv (StarCalc):44,34,76"}

    def saved_as(kind, content):
        (folder / "book.xlsx").write_bytes(content)
        arguments = ["--convert-to", filters[kind], "--outdir", "saved", "book.xlsx"]
        environment = {"LC_ALL": "en_US.UTF-8", "PATH": "/usr/bin:/bin", "HOME": str(folder)}
        subprocess.run([*command, *arguments], cwd=folder, env=environment, check=True)
        return (folder / "saved" / f"book.{kind}").read_bytes()

    return saved_as


def test_cells_equal_what_libreoffice_shows_before_and_after_it_saves_them(libreoffice):
    ours = workbook([[f"format {code}", (value, code)] for value, code in FORMATTED])
    theirs = libreoffice("xlsx", ours)
    exported = csv.reader(io.StringIO(libreoffice("csv", theirs).decode()))
    wanted = [[label, " ".join(text.split())] for label, text in exported]
    assert len(wanted) == len(FORMATTED)
    assert shown(ours)[0] == wanted
    assert shown(theirs)[0] == wanted


def test_formulas_errors_and_merges_as_libreoffice_saves_them(libreoffice):
    rows = [["menu", '="Op"&"en"', "=NA()"], [None, ("=1/4", "0%"), '=""']]
    saved = libreoffice("xlsx", workbook(rows, ["A1:A2"]))
    assert shown(saved, texts={1})[0] == [["menu", "Open", "#N/A"], ["menu", "25%", ""]]
    with pytest.raises(InputError, match=r"cell C1 holds an error \(#N/A\)"):
        shown(saved, texts={2})


@pytest.mark.parametrize("options", [{"epoch": CALENDAR_MAC_1904}, {"iso_dates": True}])
def test_a_date_is_the_same_however_it_is_stored(options):
    row = [(datetime.date(2024, 3, 5), "dd.mm.yyyy"), (datetime.time(14, 30), "h:mm AM/PM")]
    assert shown(workbook([row], **options))[0] == [["05.03.2024", "2:30 PM"]]


def test_a_time_that_is_stored_just_short_of_a_minute_is_that_minute():
    assert format_number(0.604166666, "hh:mm") == "14:30"


def test_formats_stay_with_their_cells_in_a_table_away_from_the_corner():
    rows = [[], [], [None, None, (7, "000"), 7], [], [None, None, 7, (7, "0.0")]]
    assert shown(workbook(rows))[0] == [["007", "7"], ["7", "7.0"]]


def test_rows_and_cells_need_not_name_their_places():
    content = workbook([["a", (7, "000")], [(0.5, "0%"), "b"]])
    assert shown(rewritten(content, rb' r="\w+"', b""))[0] == [["a", "007"], ["50%", "b"]]


def test_a_formatted_number_in_a_text_column_is_reported_once():
    _, [notice] = shown(workbook([[(1234, "#,##0")], [(5678, "#,##0")]]), texts={0})
    assert "cell A1 is a number or date" in notice


@pytest.mark.parametrize("code", ["[$-411]ggge", "[$-1060401]d/m/yyyy", "[DBNum1]d/m/yyyy"])
def test_another_calendar_is_reported_and_the_date_is_kept(code):
    rows, [notice] = shown(workbook([[(45356, code + " d")]]))
    assert rows == [["2024-03-05"]]
    assert "cell A1 has a format that is not known" in notice


def test_scores_are_exact_whatever_is_shown():
    rows = [["system", "comet"], ["old", (0.8112, "0.00")], ["new", (0.8149, "0%")]]
    table = read_system_table(file_of(workbook(rows), "t.xlsx"), ["comet"])
    assert table == (["old", "new"], {"comet": [0.8112, 0.8149]})


def test_a_merged_score_is_exact_and_counts_once():
    content = workbook([[(1, "000"), (0.8112, "0%")], [(2, "000")]], ["B1:B2"])
    assert shown(content, scores={1})[0] == [["001", "0.8112"], ["002", ""]]


def test_a_merged_label_names_each_of_its_rows_and_no_other():
    rows = [[(7, "000"), "a"], [None, "b"], [None, "c"], [None, "d"]]
    labels = [label for label, _ in shown(workbook(rows, ["A1:A3"]), texts={1})[0]]
    assert labels == ["007", "007", "007", ""]


def test_a_merged_title_or_a_wholly_merged_row_is_one_row():
    rows = [["Title"], [], ["one", "eins"], [], ["two", "zwei"]]
    content = workbook(rows, ["A1:B2", "A3:A4", "B3:B4"])
    assert shown(content, texts={0, 1})[0] == [["Title", ""], ["one", "eins"], ["two", "zwei"]]


def test_an_empty_merged_row_inside_a_document_leaves_the_next_row_whole():
    rows = [["menu", "one", "eins"], [], [None, "two", "zwei"]]
    assert shown(workbook(rows, ["A1:A3", "B2:C2"]))[0] == [rows[0], ["menu", "two", "zwei"]]


def test_a_value_that_a_merge_hides_is_not_read():
    content = workbook([["menu", "a", "hidden"], ["hidden", "b", "c"]])
    merges = b'<mergeCells><mergeCell ref="A1:A2"/><mergeCell ref="B1:C1"/></mergeCells>'
    content = rewritten(content, b"</sheetData>", b"</sheetData>" + merges)
    assert shown(content)[0] == [["menu", "a", ""], ["menu", "b", "c"]]


def test_a_text_that_is_merged_over_two_segments_is_refused():
    with pytest.raises(InputError, match="cell B1 is merged down to row 2"):
        shown(workbook([["one", "eins"], ["two"]], ["B1:B2"]), texts={0, 1})


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["a", "b"], ["c", "#REF!"]], r"B2 holds an error \(#REF!\)"),
        ([["a", "b"], ["c", "=A2"]], r"B2 holds a formula whose result is not stored \(=A2\)"),
        ([["a"], [], [None, "=A1"]], "B3 holds a formula"),
        ([["=B1", "b"]], "A1 holds a formula"),
    ],
)
def test_an_error_or_a_formula_with_no_result_is_refused_as_text_and_reported_elsewhere(
    rows, message
):
    with pytest.raises(InputError, match=message):
        shown(workbook(rows), texts={0, 1})
    assert re.search(message, shown(workbook(rows))[1][0])


def test_the_zero_that_xlsxwriter_stores_for_a_formula_is_no_result():
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        book.add_worksheet().write_row(0, 0, ["smile", "=) hello"])
    with pytest.raises(InputError, match="B1 holds a formula"):
        shown(buffer.getvalue(), texts={1})


def test_two_passes_over_one_workbook_do_not_disturb_each_other():
    rows = [[f"{number} {'x' * 1000}"] for number in range(200)]
    file = file_of(workbook(rows), "t.xlsx")
    both = zip(xlsx.rows(file, len), xlsx.rows(file, len), strict=True)
    assert [(one, other) for (_, one), (_, other) in both] == [(row, row) for row in rows]


def test_a_corpus_has_what_its_sheet_shows_below_a_merged_title():
    rows = [["Shop"], [], ["id", "document", "source"], [(7, "000"), "menu", "Open"]]
    rows.append([(8, "000"), None, (0.5, "0%")])
    found, _ = read(file_of(workbook(rows, ["A1:C2", "B4:B5"]), "t.xlsx"))
    assert [(row.key, row.document, row.source) for row in found] == [
        ("007", "menu", "Open"),
        ("008", "menu", "50%"),
    ]


def test_an_error_is_no_reference():
    with pytest.raises(InputError, match="cell B2 holds an error"):
        read(file_of(workbook([["source", "reference"], ["Open", "#N/A"]]), "t.xlsx"))
