"""What the checks found in a whole output, and how its warnings are worded."""

from dataclasses import dataclass, field

from scoring.checks.leftovers import Leftover, leftover_warnings


@dataclass(frozen=True)
class Findings:
    segments: int
    blank: int
    copied: int
    """Segments that repeat the source where no reference does."""
    drift: tuple[int, int] | None
    """The first line, from 1, that is out of step, and by how many lines it is early."""
    leftovers: dict[Leftover, int] = field(default_factory=dict)
    """Marks of tokenising or escaping that the references lack, and the segments with each."""

    @property
    def untranslated(self) -> bool:
        return self.copied > (self.segments - self.blank) / 2

    def warnings(self) -> list[str]:
        found = []
        if self.untranslated:
            found.append(
                f"Untranslated: {self.copied:,} of {self.segments:,} segments copy the source."
            )
        if self.blank:
            found.append(f"Blank translations: {self.blank:,} of {self.segments:,}. They score 0.")
        if self.drift:
            line, step = self.drift
            cause = "missing" if step > 0 else "extra"
            found.append(
                f"The output is out of step from about line {line:,}: "
                f"{'a line is' if abs(step) == 1 else 'two lines are'} probably {cause} there."
            )
        return found + leftover_warnings(self.leftovers, self.segments)
