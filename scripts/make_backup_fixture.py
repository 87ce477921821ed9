"""Writes a small backup into tests/backups, with what some commands must say once it is restored.

Run it when the backup's format changes, and keep the earlier ones.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "evalhub/demo/data/incoming"
PATH = ROOT / "tests/backups" / f"format-{sys.argv[1]}.zip"
RATINGS = "system,segment,judge,criterion,score\n" + "".join(
    f"mt,{number},simulated-{judge},da,{(7 * number + 9 * judge) % 100}\n"
    for number in range(1, 11)
    for judge in (1, 2)
)
SETUP = [
    f"import corpus c --source {DEMO}/source.es --reference {DEMO}/reference.en -l es-en "
    f"--docs {DEMO}/documents.tsv",
    f"submit c mt {DEMO}/Apertium-2.en",
    f"submit c other {DEMO}/FLAN-T5-2.en",
    "import judgments c -",
    "ranker train r --on c:mt --pseudo-reference other",
    "rank r --on c:mt --top 50",
    "report",
]
# The second ranking is not in the backup, so it shows that the stored ranker still predicts.
CHECKED = ["results c", "judgments c", "rank r --on c:mt", "ranker show r", "rank s --on c:other"]


def run(command: str) -> str:
    program = Path(sys.executable).with_name("evalhub")
    return subprocess.check_output([program, *command.split()], input=RATINGS, text=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"EVALHUB_HOME": home, "DATABASE_URL": "", "USER": ""}
        for command in [*SETUP, "ranker train s --on c:mt --method m5p", f"backup {PATH}"]:
            run(command)
        expected = {
            command: json.loads(run(f"{command} --json"), parse_float=lambda x: round(float(x), 6))
            for command in CHECKED
        }
    PATH.with_suffix(".json").write_text(json.dumps(expected) + "\n")
