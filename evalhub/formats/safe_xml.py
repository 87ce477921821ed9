"""XML read element by element, with no entity expanded and nothing fetched."""

from collections.abc import Iterator

from lxml import etree

from evalhub.formats.files import InputFile

Element = etree._Element


def elements(file: InputFile, name: str) -> Iterator[Element]:
    """Each complete element of that name, in any namespace. It is freed once it has been used."""
    events = etree.iterparse(
        file.rewound(), tag=f"{{*}}{name}", resolve_entities=False, no_network=True, load_dtd=False
    )
    try:
        for _, element in events:
            for entity in element.iter(etree.Entity):
                raise file.error(f"the entity {entity.text} is not expanded.", line_of(entity))
            yield element
            element.clear()
            while (earlier := element.getprevious()) is not None:
                earlier.getparent().remove(earlier)
    except etree.XMLSyntaxError as error:
        raise file.error(f"it is not well-formed XML: {error.msg}.", error.lineno) from error


def line_of(element: Element) -> int | None:
    return element.sourceline  # type: ignore[return-value]
