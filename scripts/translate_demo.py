"""Translates the demo's e-mails with two engines, without and with the glossary.

Needs Debian's apertium-eng-spa, and torch and transformers from PyPI.
"""

import re
import subprocess
from pathlib import Path
from string import ascii_lowercase

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

DATA = Path(__file__).parents[1] / "evalhub" / "demo" / "data"
MODEL = "google/flan-t5-base"


def read(name: str) -> list[str]:
    return (DATA / name).read_text(encoding="utf-8").splitlines()


def substitute(lines: list[str], replacements: dict[str, str]) -> list[str]:
    longest_first = sorted(replacements, key=len, reverse=True)
    pattern = re.compile(rf"\b({'|'.join(map(re.escape, longest_first))})\b", re.IGNORECASE)
    return [pattern.sub(lambda match: replacements[match[0].lower()], line) for line in lines]


def apertium(lines: list[str]) -> list[str]:
    """One run a segment, since Apertium moves words across line breaks."""
    command = ["apertium", "-u", "spa-eng"]
    return [subprocess.check_output(command, input=line, text=True).strip() for line in lines]


def apertium_with_glossary(lines: list[str], glossary: dict[str, str]) -> list[str]:
    """Apertium passes unknown words through, so a made-up word can hold a term's place."""
    masks = [f"zq{first}{second}" for first in ascii_lowercase for second in ascii_lowercase]
    masked = substitute(lines, dict(zip(glossary, masks, strict=False)))
    return substitute(apertium(masked), dict(zip(masks, glossary.values(), strict=False)))


def flan_t5(lines: list[str]) -> list[str]:
    tokeniser, model = (
        AutoTokenizer.from_pretrained(MODEL),
        AutoModelForSeq2SeqLM.from_pretrained(MODEL),
    )
    prompts = [f"Translate Spanish to English: {line}" for line in lines]
    inputs = tokeniser(prompts, return_tensors="pt", padding=True)
    outputs = model.generate(**inputs, num_beams=4, max_new_tokens=48)
    return tokeniser.batch_decode(outputs, skip_special_tokens=True)


if __name__ == "__main__":
    source, incoming = read("source.es"), read("incoming/source.es")
    terms = dict(line.split("\t") for line in read("glossary.tsv")[1:])
    translations = {
        "Apertium-1": apertium(source),
        "Apertium-2": apertium_with_glossary(source, terms),
        "FLAN-T5-1": flan_t5(source),
        "FLAN-T5-2": flan_t5(substitute(source, terms)),
        "incoming/Apertium-2": apertium_with_glossary(incoming, terms),
        "incoming/FLAN-T5-2": flan_t5(substitute(incoming, terms)),
    }
    for version, output in translations.items():
        (DATA / f"{version}.en").write_text("\n".join(output) + "\n", encoding="utf-8")
