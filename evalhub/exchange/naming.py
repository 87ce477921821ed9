"""Finds the version that each name in a file of judgments or scores stands for."""

from collections.abc import Sequence

from evalhub.core.bulk import in_batches
from evalhub.corpora.models import Corpus
from evalhub.formats import mqm
from evalhub.formats.files import InputFile
from evalhub.scores.services import queue_scoring
from evalhub.systems import services as systems
from evalhub.systems.models import Submission
from scoring import InputError

_NAMES_LISTED = 20


class Versions:
    """A bare name never means the newest version here, since a file outlives the next upload."""

    def __init__(self, corpus: Corpus, file: InputFile, chosen: Sequence[str] = ()) -> None:
        """`chosen` says which version a system's bare name means, or a file with no systems."""
        self.corpus = corpus
        self.file = file
        self.submissions = list(systems.submissions_of(corpus))
        self.chosen = list(dict.fromkeys(map(self._chosen, chosen)))
        self.found: dict[str, list[Submission]] = {}
        """For each name that was looked up."""

    def _chosen(self, name: str) -> Submission:
        if len(fitting := _called(name.strip(), self.submissions)) != 1:
            raise InputError(f"The version {name!r} must be one of: {_listed(self.submissions)}.")
        return fitting[0]

    def judged(self, name: str, line: int) -> list[Submission]:
        """Appraise joins with + the systems that gave the same text."""
        if name not in self.found:
            parts = [name] if not name or _called(name, self.submissions) else name.split("+")
            found = [self._one(x, line) or self._from_reference(x, line) for x in parts]
            self.found[name] = list(dict.fromkeys(found))
        return self.found[name]

    def has(self, name: str) -> bool:
        return bool(_called(name, self.submissions))

    def scored(self, name: str, line: int) -> Submission:
        if name not in self.found:
            if not (submission := self._one(name, line)):
                raise self._unknown(name, line)
            self.found[name] = [submission]
        return self.found[name][0]

    def check_all_chosen_are_used(self) -> None:
        used = {one for found in self.found.values() for one in found}
        if unused := [one for one in self.chosen if one not in used]:
            raise self.file.error(f"{unused[0].version} was chosen, but no row is about it.")

    def _one(self, name: str, line: int) -> Submission | None:
        if not name:
            if len(self.chosen) != 1:
                raise self.file.error(
                    "it has no column for: system. If all of it is about one version, choose that, "
                    f"as with --version. There are: {_listed(self.submissions)}."
                )
            return self.chosen[0]
        fitting = _called(name, self.chosen) or _called(name, self.submissions)
        if len(fitting) > 1:
            raise self.file.error(
                f"{name!r} could be any of {_listed(fitting)}. Choose one, as with "
                f"--version {fitting[0].version}, or name it in full in the file.",
                line,
            )
        return fitting[0] if fitting else None

    def not_submitted(self, name: str) -> str:
        known = _listed(self.submissions)
        return f"{name[:200]!r} has not been submitted on {self.corpus}. There are: {known}."

    def _unknown(self, name: str, line: int) -> InputError:
        return self.file.error(self.not_submitted(name), line)

    def _from_reference(self, name: str, line: int) -> Submission:
        """WMT has references judged among the systems, as refA or HUMAN-B."""
        letter = mqm.reference_letter(name)
        references = list(self.corpus.references.all()) if letter is not None else []
        fitting = [one for one in references if one.name == letter] if letter else references
        if len(fitting) != 1:
            raise self._unknown(name, line)
        version = systems.ensure_version(self.corpus.project, name, is_human=True)
        writer = systems.SubmissionWriter(self.corpus, version)
        texts = fitting[0].texts.order_by("number").values_list("number", "text")
        for batch in in_batches(texts.iterator()):
            writer.write([pair for _, pair in batch])
        submission = writer.finish()
        queue_scoring(self.corpus, [submission])
        self.submissions.append(submission)
        return submission


def _called(name: str, submissions: list[Submission]) -> list[Submission]:
    return [one for one in submissions if name in (str(one.version), one.version.system.name)]


def _listed(submissions: list[Submission]) -> str:
    return ", ".join(str(one.version) for one in submissions[:_NAMES_LISTED]) or "none"
