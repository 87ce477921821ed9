"""Imports and exports."""

from dataclasses import replace

from evalhub_client.options import Option

READ_FORMATS = (
    *("text", "csv", "tsv", "xlsx", "jsonl", "parquet", "fairseq"),
    *("wmt", "sgml", "tmx", "xliff", "po", "tbx", "mqm"),
)
WRITE_FORMATS = ("jsonl", "csv", "xlsx", "text", "tmx")
SCORE_LEVELS = ("corpus", "domain", "document", "segment")
RANKER_INPUTS = ("back-translation", "features")

HINTS = [
    Option("format", "If its content and name do not tell.", choices=READ_FORMATS),
    Option("encoding", "Such as cp1252, if letters look wrong."),
    Option("sheet", "Of a workbook with several."),
    Option(
        "header",
        "Whether a table has one.",
        "flag",
        label="Header row",
        flags=["--header"],
        off_flag="--no-header",
    ),
    Option(
        "columns",
        "Such as source=2 or reference=Final.",
        many=True,
        flags=["--column"],
        metavar="ROLE=COLUMN",
    ),
]
"""What can be said about a file that does not speak for itself."""

LANGUAGES = Option(
    "languages",
    "Source and target, such as de-en, unless the file names them.",
    flags=["-l", "--language-pair"],
    metavar="PAIR",
)
DOCS = Option(
    "docs",
    "One line a segment: its document, or its domain, a tab and its document.",
    "file",
    label="Documents",
)
SCORING = [
    Option(
        "tokeniser",
        "BLEU's. By default the target language picks it.",
        flags=["-tok", "--tokenize"],
        metavar="NAME",
    ),
    Option(
        "lowercase",
        "BLEU ignores case.",
        "flag",
        flags=["-lc", "--lowercase"],
        unset="As before, or else no",
    ),
    Option(
        "normalise",
        "Composed and decomposed letters match (Unicode NFC).",
        "flag",
        off_flag="--no-normalise",
        unset="As before, or else yes",
    ),
    Option("background", "Word frequencies for LTV.", "file", label="Background table"),
]

IMPORT_CORPUS = [
    Option("name", required=True, positional=True),
    LANGUAGES,
    Option(
        "file",
        "All of it, with any translations: XLIFF, TMX, PO, xlsx, CSV, TSV, JSON, Parquet, WMT XML, "
        "SGML, or a zip of documents.",
        "file",
        label="Corpus file",
        positional=True,
    ),
    Option("source", "One segment a line.", "file", label="Or source text"),
    Option(
        "references",
        "Line-aligned with the source. There can be several.",
        "file",
        many=True,
        flags=["--reference"],
    ),
    DOCS,
    Option("description"),
    *SCORING,
    *HINTS,
]

GLOSSARY = Option("glossary", "The terms that this version uses, as CSV, xlsx or TBX.", "file")
ABOUT_A_VERSION = [
    Option("note", "What changed, such as dictionary update."),
    Option("date", "If given, it places the version. Otherwise its label does.", "date"),
    Option("metadata", "Such as commit=4f2a.", "pairs", flags=["--meta"]),
]
SUBMIT = [
    Option(
        "name",
        "The system, @ and a label.",
        required=True,
        positional=True,
        metavar="SYSTEM@VERSION",
    ),
    Option(
        "file",
        "Text with a line for each segment, or any other format, matched by its ids or sources.",
        "file",
        label="Translations",
        required=True,
        positional=True,
    ),
    *ABOUT_A_VERSION,
    GLOSSARY,
    Option("human", kind="flag", default=False, label="This is a human translation"),
    *HINTS,
]

_FILE = Option("file", kind="file", required=True, positional=True)
IMPORT_REFERENCE = [
    Option("name", "The reference to correct. Without one, another is added."),
    replace(
        _FILE,
        label="Reference",
        help="A file with ids or sources needs only the segments that change.",
    ),
    *HINTS,
]

_PLACING = [
    Option(
        "versions",
        "Only if the file names no system, or names one that has several versions.",
        many=True,
        flags=["--version"],
        metavar="SYSTEM@VERSION",
    ),
    Option(
        "numbering",
        "Segments count through the corpus or within each document, or are the corpus's ids.",
        choices=("corpus", "document", "id"),
    ),
    Option("first_segment", "What the file calls it.", "integer", choices=(0, 1)),
]
IMPORT_JUDGMENTS = [
    replace(
        _FILE,
        label="Judgments",
        help="A table of system, segment, judge, criterion and score, or with a column for each "
        "judge; EvalHub's own export; an Appraise export; or MQM.",
    ),
    Option("criterion", "If the file names none, or to name it otherwise."),
    Option("scale", "Such as 1-5. By default the criterion's own.", metavar="LOW-HIGH"),
    *_PLACING,
    Option(
        "whole_corpus",
        "Whether the campaigns in an export of version 0.1 sampled all of the corpus.",
        "flag",
        flags=["--whole-corpus"],
        off_flag="--no-whole-corpus",
    ),
    *HINTS,
]

DIRECTION = Option(
    "lower_is_better",
    "As for MetricX.",
    "flag",
    flags=["--lower-is-better"],
    off_flag="--higher-is-better",
    unset="As before, or else no",
)
READING = Option(
    "reads_reference",
    "Its scores then go stale when a reference changes.",
    "flag",
    label="It reads the reference",
    flags=["--reads-reference"],
    off_flag="--no-reference",
    unset="As before, or else if there is one",
)
IMPORT_SCORES = [
    Option("metric", "Its name, such as comet.", required=True, positional=True),
    replace(
        _FILE,
        label="Scores",
        help="A table of system, segment and score; one number a line; or what COMET, MetricX or "
        "mt-metrics-eval write.",
    ),
    DIRECTION,
    READING,
    *_PLACING,
    *HINTS,
]

IMPORT_RANKER_INPUT = [
    Option(
        "kind",
        "The output translated back, or columns of numbers. Either has a line for each segment.",
        label="The file holds",
        choices=RANKER_INPUTS,
        required=True,
    ),
    _FILE,
    *HINTS,
]

LEVEL = Option("level", "What each row is about.", choices=SCORE_LEVELS, default="corpus")
