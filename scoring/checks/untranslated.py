"""Output that repeats its source."""

from collections.abc import Iterable

from scoring.arrays import Array


def is_untranslated(output: str, source: str, references: Iterable[str] = ()) -> bool:
    """It has letters, and repeats its source where no reference does. Warnings and comparisons
    both go by this.

    >>> is_untranslated("Danke", "Danke", ["Thanks"])
    True
    >>> is_untranslated("Berlin", "Berlin", ["Berlin"]), is_untranslated("42", "42")
    (False, False)
    """
    text = output.strip()
    if text != source.strip():
        return False
    return any(map(str.isalpha, text)) and text not in map(str.strip, references)


def is_mostly_copied(copied_words: Array, words: Array) -> Array:
    """What a ranker puts last. It has no reference to excuse a name, so it spares short texts.

    What stored rankers predict depends on these numbers.
    """
    return (words >= 5) & (copied_words > 0.9 * words)
