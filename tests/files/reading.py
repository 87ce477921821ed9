from evalhub.formats.aligned import CorpusFiles
from evalhub.formats.records import Reading
from evalhub.formats.targets import Segments, Targets


def read(file=None, languages="", **files):
    reading = Reading.of_pair(languages)
    return list(CorpusFiles(reading, file, **files).rows()), reading


def pairs(file, languages=""):
    return [(row.source, *row.references.values()) for row in read(file, languages)[0]]


def matched(file, anchors, version="", partial=False):
    targets, segments = (
        Targets(file, Reading("de", "en")),
        Segments("it", len(anchors), lambda: anchors),
    )
    return list(targets.in_order(targets.translation(version), segments, partial))
