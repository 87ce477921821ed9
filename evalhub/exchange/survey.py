"""One pass over a file's ratings, for what must be settled before any is stored."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator

from evalhub.exchange.naming import Versions
from evalhub.formats import limits
from evalhub.formats.files import InputFile
from evalhub.formats.ratings.records import IDENTICAL, Origin, Rating
from evalhub.formats.records import Reading
from evalhub.judging.imported.intake import PLAIN_CAMPAIGN, Person

SHORT_SCALE_TOP = 10


class CriterionScores:
    """One criterion's, in one campaign."""

    def __init__(self, first: Rating) -> None:
        self.first = first
        self.values = array("d")
        self.lines = array("i")
        self.tally: Counter[tuple[str, str, bool]] = Counter()
        """By judge, system, and whether the score could be from a scale of 1 to 10 or shorter."""

    def add(self, rating: Rating, score: float) -> None:
        self.values.append(score)
        self.lines.append(rating.line)
        self.tally[rating.judge, rating.system, 1 <= score <= SHORT_SCALE_TOP] += 1


class Survey:
    def __init__(self, file: InputFile, reading: Reading, versions: Versions, criterion: str):
        """`criterion` replaces the name that the file gives."""
        self.file = file
        self.reading = reading
        self.versions = versions
        self.criterion = criterion.strip().lower()
        self.campaigns: dict[str, Origin | None] = {}
        self.criteria: dict[tuple[str, str], CriterionScores] = {}
        self.judges: dict[tuple[str, str], Person] = {}
        """Both by campaign and name."""
        self._names_in_file: set[str] = set()

    def noting(self, ratings: Iterable[Rating]) -> Iterator[Rating]:
        for count, rating in enumerate(ratings, 1):
            if count > limits.JUDGMENTS:
                limit = f"{limits.JUDGMENTS:,} judgments"
                raise self.file.error(f"it passes the limit of {limit}.", rating.line)
            campaign = rating.origin.campaign if rating.origin else PLAIN_CAMPAIGN
            if rating.origin and rating.score is None and campaign == PLAIN_CAMPAIGN:
                self.reading.notice(self.file, "rows with no score are left out.")
                continue
            self.versions.judged(rating.system, rating.line)
            self._note_criterion(campaign, rating)
            if rating.kind != IDENTICAL:
                self._note_judge(campaign, rating)
            yield rating

    def _note_criterion(self, campaign: str, rating: Rating) -> None:
        if rating.criterion not in self._names_in_file:
            self._note_name(rating)
        rating.criterion = self.criterion or rating.criterion
        if not (scores := self.criteria.get((campaign, rating.criterion))):
            scores = self.criteria[campaign, rating.criterion] = CriterionScores(rating)
            self.campaigns.setdefault(campaign, rating.origin)
            self._check_count(len(self.campaigns), limits.CAMPAIGNS_IN_FILE, "campaigns")
        if bool(rating.segment) != bool(scores.first.segment):
            line = scores.first.line if rating.segment else rating.line
            raise self.file.error(
                f"it has no segment, as other rows of {rating.criterion} do.", line
            )
        if rating.score is not None:
            scores.add(rating, rating.score)

    def _note_name(self, rating: Rating) -> None:
        if not (rating.criterion or self.criterion):
            cause = "it names no criterion. Give one, as with --criterion adequacy."
            raise self.file.error(cause, rating.line)
        self._names_in_file.add(rating.criterion)
        self._check_count(len(self._names_in_file), limits.CRITERIA, "criteria")
        if self.criterion and len(names := sorted(self._names_in_file - {""})) > 1:
            raise self.file.error(
                f"it has both {names[0]} and {names[1]}, which would be mixed if all were named "
                f"{self.criterion}. Name no criterion, or import each from a file of its own."
            )

    def _note_judge(self, campaign: str, rating: Rating) -> None:
        if not (person := self.judges.get((campaign, rating.judge))):
            person = self.judges[campaign, rating.judge] = Person(rating.judge)
            self._check_count(len(self.judges), limits.JUDGES_IN_FILE, "judges")
        if rating.group and not person.group:
            person.group = rating.group
        if rating.simulated:
            person.simulated = True
        if rating.excluded is not None:
            if person.excluded not in (None, rating.excluded):
                raise self.file.error(
                    f"only some rows of {rating.judge} are excluded, but a judge is excluded "
                    "whole. Remove the rows that should not count, and the column.",
                    rating.line,
                )
            person.excluded = rating.excluded

    def _check_count(self, count: int, most: int, what: str) -> None:
        if count > most:
            raise self.file.error(f"it passes the limit of {most:,} {what}.")
