"""TBX term bases, in the 2008 and 2019 vocabularies."""

from collections.abc import Iterator

from evalhub.formats.files import InputFile
from evalhub.formats.multilingual import LanguagePicker
from evalhub.formats.records import Reading, Row
from evalhub.formats.safe_xml import Element, elements, language_of, readable_text


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    """Every source term of a concept, with its preferred target term."""
    picker = LanguagePicker(file, reading)
    for concept in elements(file, "termEntry", "conceptEntry"):
        sections = concept.iterchildren("{*}langSet", "{*}langSec")
        terms = {language_of(section): _terms(section) for section in sections}
        sources, targets = picker.pick(terms, concept.sourceline)
        for source in sources if targets else []:
            yield Row(source, {"A": targets[0]}, line=concept.sourceline)
    picker.finish()


def _terms(section: Element) -> list[str]:
    """Those in use, the preferred first."""
    terms = [(readable_text(term).strip(), _status(term)) for term in section.iter("{*}term")]
    terms.sort(key=lambda term: "preferred" not in term[1])
    return [
        text for text, status in terms if "deprecated" not in status and "superseded" not in status
    ]


def _status(term: Element) -> str:
    notes = term.getparent().iter("{*}termNote", "{*}administrativeStatus")
    return " ".join(note.text or "" for note in notes).lower()
