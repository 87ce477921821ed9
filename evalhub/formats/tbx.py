"""TBX term bases, in the 2008 and 2019 vocabularies."""

import re
from collections.abc import Iterator

from evalhub.formats import tmx_codes
from evalhub.formats.files import InputFile
from evalhub.formats.multilingual import LanguagePicker
from evalhub.formats.records import Reading, Row
from evalhub.formats.safe_xml import Element, elements, language_of, local_name

_STATUS_FIELD = re.compile(
    r"(administrative|usage|term)?\s?status|normativeAuthorization|termNote", re.IGNORECASE
)
_NOT_IN_USE = {"deprecated", "superseded", "obsolete", "notrecommended", "forbidden", "rejected"}
_NOT_IN_USE |= {"donotuse", "notapproved", "prohibited"}
_FLAGS = ("forbidden", "preferred")
"""Phrase gives each as a field of its own, which is true or false."""


def read(file: InputFile, reading: Reading) -> Iterator[Row]:
    """Every source term of a concept, with its preferred target term."""
    picker = LanguagePicker(file, reading)
    for concept in elements(file, "termEntry", "conceptEntry"):
        terms: dict[str, list[Element]] = {}
        for section in concept.iterchildren("{*}langSet", "{*}langSec"):
            terms.setdefault(language_of(section), []).extend(section.iter("{*}term"))
        sources, targets = map(_in_use, picker.pick(terms, concept.sourceline))
        for source in sources if targets else []:
            yield Row(source, {"A": targets[0]}, line=concept.sourceline)
    picker.finish()


def _in_use(terms: list[Element]) -> list[str]:
    """The preferred first, and the merely admitted last. TBX has its inline codes from TMX."""
    found = [(tmx_codes.text_of(term).strip(), _statuses(term)) for term in terms]
    found.sort(key=lambda term: ("preferred" not in term[1], "admitted" in term[1]))
    return [text for text, statuses in found if text and _NOT_IN_USE.isdisjoint(statuses)]


def _statuses(term: Element) -> set[str]:
    """`deprecated` for `deprecatedTerm-admn-sts`. A field is named by its type or by its tag."""
    holder = term.getparent()
    if local_name(holder) == "termGrp":
        holder = holder.getparent()
    statuses = set()
    for field in holder.iter("{*}*"):
        name = field.get("type") or local_name(field)
        value = re.sub(r"[^a-z]", "", (field.text or "").lower())
        if _STATUS_FIELD.fullmatch(name):
            statuses.add(value.removesuffix("admnsts").removesuffix("term"))
        elif name.lower() in _FLAGS and value in ("true", "yes"):
            statuses.add(name.lower())
    return statuses
