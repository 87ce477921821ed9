"""How an operation's options are declared. Its form, endpoint and command follow from that."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from evalhub_client.errors import Refused

Kind = Literal["text", "integer", "number", "percent", "flag", "date", "file", "json", "pairs"]
"""`json` is a text or an object, and `pairs` an object that people type as KEY=VALUE."""


@dataclass(frozen=True)
class Option:
    name: str
    """In the API, in the client's methods and in the service."""
    help: str = ""
    kind: Kind = "text"
    _: KW_ONLY
    default: Any = None
    required: bool = False
    many: bool = False
    choices: Sequence[Any] = ()
    low: float | None = None
    high: float | None = None
    label: str = ""
    """On a form. By default its name."""
    unset: str = "From the file"
    """What a form calls it to choose nothing."""
    flags: Sequence[str] = ()
    """On the command line. By default its name, after two dashes."""
    off_flag: str = ""
    """What turns a flag off. With no `flags`, that is all that the command offers."""
    metavar: str = ""
    positional: bool = False

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").capitalize()

    def problem_with(self, value: Any) -> str | None:
        if self.choices and value not in self.choices:
            return f"must be one of: {', '.join(map(str, self.choices))}"
        if self.low is not None and value < self.low:
            return f"must be {self.low:,g} or more"
        if self.high is not None and value > self.high:
            return f"must be {self.high:,} at most"
        return None


Operation = Sequence[Option]


def given(operation: Operation, values: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are set. An unknown name is refused, since the API would ignore it."""
    known = [option.name for option in operation]
    if unknown := values.keys() - known:
        raise Refused(f"There is no option {min(unknown)}. There are: {', '.join(known)}.")
    return {name: value for name, value in values.items() if value is not None}


def problems(operation: Operation, values: Mapping[str, Any]) -> Iterable[str]:
    for option in operation:
        value = values.get(option.name)
        if value is not None and not option.many and (problem := option.problem_with(value)):
            yield f"{option.title} {problem}."


def defaults(operation: Operation) -> dict[str, Any]:
    return {one.name: one.default for one in operation if one.default is not None}


def pick(operation: Operation, *names: str) -> list[Option]:
    return [option for option in operation if option.name in names]


def as_pairs(lines: Iterable[str]) -> dict[str, str]:
    """
    >>> as_pairs(["commit=4f2a", "note=a=b"])
    {'commit': '4f2a', 'note': 'a=b'}
    """
    pairs = {}
    for line in lines:
        key, equals, value = line.partition("=")
        if not equals:
            raise Refused(f"Write KEY=VALUE, and not {line!r}.")
        pairs[key.strip()] = value.strip()
    return pairs
