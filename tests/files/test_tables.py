"""Tables and text as people save them."""

import gzip

import pytest

from evalhub.formats.records import Reading
from evalhub.formats.score_tables import read_number_columns
from evalhub.formats.wordlists import read_background, read_glossary
from scoring import InputError
from tests.files.reading import pairs, read
from tests.support import file_of, workbook_of, zip_of

CLEAN = [
    ("Grüße aus München, schöne Größe für die Bäckerei.", 'Greetings; a "fine" size for the café.'),
    ("Die Prüfung läuft über zwölf Tage.", "NA"),
]
CSV = (
    "source,reference\n"
    '"Grüße aus München, schöne Größe für die Bäckerei.",'
    '"Greetings; a ""fine"" size for the café."\n'
    "Die Prüfung läuft über zwölf Tage.,NA\n"
)
TSV = "".join(f"{a}\t{b}\n" for a, b in [("source", "reference"), *CLEAN])
SEMICOLONS = CSV.replace("source,", "source;").replace('","', '";"').replace(".,NA", ".;NA")
SAVED = {
    "bom.csv": CSV.encode("utf-8-sig"),
    "cp1252.csv": CSV.encode("cp1252"),
    "utf16.txt": TSV.encode("utf-16"),
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "unended.csv": CSV.rstrip(),
    "semicolons.csv": SEMICOLONS,
    "declared.csv": "sep=;\n" + SEMICOLONS,
    "semicolons.tsv": SEMICOLONS,
    "tabs.csv": TSV,
    "titled.csv": "Test set, March, 2027\n\n" + CSV,
    "spaced.csv": "\n" + CSV.replace("\n", "\n,\n\n"),
    "fenced.csv": f"```csv\n{CSV}```\n",
    "upper.csv": CSV.replace("source,reference", "SOURCE , Reference "),
    "languages.csv": CSV.replace("source,reference", "German,EN-gb"),
    "both.csv": CSV.replace("source,reference", "Source text (deu),target_en"),
    "headless.tsv": TSV.partition("\n")[2],
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "packed.zip": zip_of({"export/corpus.csv": CSV, "__MACOSX/._corpus.csv": b"\0"}),
    "book.xlsx": workbook_of(About=[["Notes"]], Data=[["Title"], [], ["Source", "Target"], *CLEAN]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_clean_result(name):
    assert pairs(file_of(SAVED[name], name)) == CLEAN


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('1\t"Hi\n2\tBye"\n', ['"Hi', 'Bye"']),
        ('1\t"Hi"\n2\tHe said "no", twice\n', ['"Hi"', 'He said "no", twice']),
        ('1\t"Hi"\n2\tBye\n', ['"Hi"', "Bye"]),
        ('1\t"He said ""no"""\n2\t"Hi"\n', ['He said "no"', "Hi"]),
        ('1\t"Two\nlines"\n2\tBye\n3\tNow\n', ["Two\nlines", "Bye", "Now"]),
        ('1\t"Yes, please"\n2\tBye\n', ["Yes, please", "Bye"]),
    ],
)
@pytest.mark.parametrize("header", ["", "id\tsource\n"])
def test_quotes_in_tsv_are_text_unless_a_spreadsheet_put_them_there(header, content, expected):
    assert [row.source for row in read(file_of(header + content, "t.tsv"))[0]] == expected


@pytest.mark.parametrize(
    "file",
    [
        file_of("id,source\n007,NA\n1.10,5\n", "t.csv"),
        file_of('{"id": "007", "source": "NA"}\n{"ID": 1.10, "Source": 5}\n', "t.jsonl"),
        file_of(workbook_of(S=[["id", "source"], ["007", "NA"], ["1.10", 5]]), "t.xlsx"),
    ],
)
def test_ids_and_text_stay_text(file):
    assert [(row.key, row.source) for row in read(file)[0]] == [("007", "NA"), ("1.10", "5")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "left,right\na,b\n", "t.csv: none of the columns 'left', 'right' is named"),
        ("t.csv", "source,Final\na,b\n", "named as the translation"),
        ("t.csv", "source,src,ref\na,b,c\n", "columns 1 and 2 could each be the source"),
        ("t.csv", "de,en,fr\na,b,c\n", "Give the language pair, from: de, en, fr"),
        ("t.csv", "source,ref\na,b\nc,d,e\n", "t.csv, line 3: it has more cells"),
        ("t.csv", 'source,ref\na,b\n"c,d\ne,f\n', "t.csv, line 3: .*quotation mark"),
        ("t.csv", "source,ref\na,b\nc,\0\n", "t.csv, line 3: .*NUL"),
        ("t.jsonl", '{"source": "a"}\n{"source": "\\u0000"}\n', "t.jsonl, line 2: .*NUL"),
        ("t.csv", CSV.encode() + b"caf\xe9,b\n", "t.csv, line 4: .*mixes UTF-8"),
        ("t.jsonl", '{"source": "\\ud800"}\n', "line 1: .*surrogate"),
        ("t.jsonl", '{"source": "a"}\n{"source": ["b"]}\n', "line 2: source must be text"),
        ("t.jsonl", '{"source": "a"}\n{"source": "b\n', "line 2: it is not one JSON object"),
        ("t.xlsx", workbook_of(A=[["de", "en"]], B=[["de", "fr"]]), "one of its sheets.*: A, B"),
        ("t.csv.gz", gzip.compress(CSV.encode())[:-9], "damaged gzip"),
        ("t.zip", zip_of({"t.csv": CSV})[:-9], "damaged zip"),
        ("t.xml", "<html/>", "not WMT XML"),
        ("t.tmx", "<tmx>\n<body>\n<tu></body></tmx>", "t.tmx, line 3: it is not well-formed"),
        ("t.sgm", '<srcset>\n<doc docid="a">\n<seg id="1">cut', "t.sgm, line 3: .*cut short"),
        ("t.po", 'msgid "a"\nmsgstr "b"\nnonsense\n', "t.po: .*line 3"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(name, content, message):
    with pytest.raises(InputError, match=message):
        read(file_of(content, name))


def test_columns_sheets_and_encodings_can_be_chosen():
    content = workbook_of(A=[["x"]], B=[["Notes", "Final", "Raw", "Engine"], ["n", "b", "a", "c"]])
    columns = ["source=raw", "reference=2", "mt@2=Engine"]
    [row], reading = read(file_of(content, "t.xlsx", sheet="b", columns=columns))
    assert (row.source, row.references, row.translations) == ("a", {"A": "b"}, {"mt@2": "c"})
    [notice] = reading.notices
    assert notice.startswith("t.xlsx: these columns are kept as attributes: 'Notes'.")
    short = file_of("да,yes".encode("koi8-r"), "t.csv", encoding="koi8-r", header=False)
    assert pairs(short) == [("да", "yes")]


def test_id_is_indonesian_only_when_nothing_else_is():
    assert pairs(file_of("en,id\ncat,kucing\n", "t.csv"), "en-id") == [("cat", "kucing")]
    assert pairs(file_of("id,source,target\n1,cat,kucing\n", "t.csv"), "en-id") == [
        ("cat", "kucing")
    ]


def test_in_line_aligned_text_only_a_line_break_ends_a_segment():
    lines = ["The cat", "", "a\u2028b\x85c\x0bd", "last"]
    file = file_of("\r\n".join(lines).encode("utf-8-sig"))
    assert [row.source for row in read(source=file)[0]] == lines
    assert [row.source for row in read(file)[0]] == lines


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It’s a “test”.", "cp1252"),
        ("¿Cuál es el año?", "cp1252"),
        ("Příliš žluťoučký kůň úpěl.", "cp1250"),
        ("Сегодня хорошая погода.", "cp1251"),
        ("今日はいい天気です。", "cp932"),
        ("今天天气很好，我们去公园散步吧。", "gb18030"),
    ],
)
def test_short_files_in_legacy_code_pages(text, encoding):
    assert list(file_of(text.encode(encoding)).lines()) == [text]


def test_an_accent_far_into_a_legacy_file_is_read_rightly():
    file = file_of(b"plain\n" * 100_000 + CLEAN[0][0].encode("cp1252"))
    assert list(file.lines())[-1] == CLEAN[0][0]


@pytest.mark.parametrize(
    "names",
    [
        ("set/de/{}.txt", "set/en/{}.txt"),
        ("{}.de", "{}.en"),
        ("source/{}.txt", "reference/{}.txt"),
        ("{}_src.txt", "{}_ref.txt"),
    ],
)
def test_a_zip_has_a_file_for_each_document_and_side(names):
    texts = {"news/doc10": (["drei"], ["three"]), "chat/doc2": (["eins", ""], ["one", "two"])}
    files = {
        name.format(path): side
        for path, sides in texts.items()
        for name, side in zip(names, sides, strict=True)
    }
    rows, _ = read(file_of(zip_of(files), "t.zip"), "de-en")
    found = [(row.domain, row.document, row.source, row.references["A"]) for row in rows]
    assert found == [
        ("chat", "doc2", "eins", "one"),
        ("chat", "doc2", "", "two"),
        ("news", "doc10", "drei", "three"),
    ]


def test_po_has_contexts_and_plurals_and_no_fuzzy_references():
    content = (
        'msgid ""\nmsgstr "Language: de_DE\\n"\n'
        '"Content-Type: text/plain; charset=ISO-8859-1\\n"\n\n'
        'msgctxt "menu"\nmsgid "Open"\nmsgstr "Öffnen"\n\n#, fuzzy\nmsgid "Close"\nmsgstr "Zu"\n\n'
        'msgid "file"\nmsgid_plural "files"\nmsgstr[0] "Datei"\nmsgstr[1] "Dateien"\n'
    )
    rows, reading = read(file_of(content, "t.po"))
    assert (reading.source, reading.target, rows[0].key) == ("en", "de-DE", "menu")
    assert pairs(file_of(content, "t.po")) == [
        ("Open", "Öffnen"),
        ("Close",),
        ("file", "Datei"),
        ("files", "Dateien"),
    ]


TBX = """<martif type="TBX"><text><body>
<termEntry><langSet xml:lang="en"><tig><term>bill</term>
<termNote>deprecatedTerm-admn-sts</termNote></tig>
<tig><term>invoice</term></tig></langSet>
<langSet xml:lang="fr"><tig><term>facture</term></tig></langSet>
<langSet xml:lang="de"><tig><term>Rechnung</term></tig></langSet></termEntry>
<termEntry><langSet xml:lang="de"><ntig><termGrp><term>Datei</term></termGrp></ntig></langSet>
<langSet xml:lang="en"><tig><term>file</term></tig></langSet></termEntry></body></text></martif>"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.txt", "Rechnung\tinvoice\nDatei\tfile\n"),
        ("g.csv", "Term;Translation;Comment\nRechnung;invoice;\nDatei;file;IT\n"),
        (
            "g.xlsx",
            workbook_of(S=[["English", "German"], ["invoice", "Rechnung"], ["file", "Datei"]]),
        ),
        ("g.tbx", TBX),
    ],
)
def test_glossaries(name, content):
    terms = read_glossary(file_of(content, name), Reading("de", "en"))
    assert terms == [("Rechnung", "invoice"), ("Datei", "file")]


def test_a_background_table_takes_grouped_digits_and_decimal_commas():
    content = "Frequencies\nDocuments;Word;Count\n100;*;38.173\n7,0;word;1 200\n"
    table = read_background(file_of(content, "b.csv"))
    assert (table.words, table.total_words, table.total_documents) == (
        {"word": (1200, 7)},
        38173,
        100,
    )


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n0.5,2\n1.5,3\n",
        "Scores\n\na;note;b;\n0,5;x;2;\n1,5;y;3;\n",
        "Segment\ta\tb\n2\t1.5\t3\n1\t0.5\t2\n",
    ],
)
def test_columns_of_numbers_read_the_same_however_they_were_saved(content):
    columns = read_number_columns(file_of(content), 2)
    assert {name: list(values) for name, values in columns.items()} == {
        "a": [0.5, 1.5],
        "b": [2, 3],
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\n0,5\n1,5\n", "decimal commas"),
        ("1\n", "1 rows of numbers for 2"),
        ("1,a\n2,3\n", "line 1"),
    ],
)
def test_doubtful_columns_of_numbers_are_refused(content, message):
    with pytest.raises(InputError, match=message):
        read_number_columns(file_of(content), 2)
