"""Wall time of `evalhub score` against the sacrebleu command, each as a whole process."""

from statistics import median

from tabulate import tabulate

from benchmarks.common import data_folder, run_process

RUNS = 5


def compare(name: str, *arguments: object) -> list:
    commands = [("evalhub", "score", *arguments), ("sacrebleu", *arguments, "-f", "text")]
    run_process(*commands[0])  # compiles, the first time
    times = [[run_process(*command).seconds for command in commands] for _ in range(RUNS)]
    ours, theirs = map(median, zip(*times, strict=True))
    return [name, ours, theirs, theirs / ours]


if __name__ == "__main__":
    japanese = data_folder() / "wmt24/en-ja"
    english = data_folder() / "wmt22/de-en"
    everyone = [*japanese.glob("references/*"), "-i", *sorted(japanese.glob("system-outputs/*"))]
    everyone += ["-l", "en-ja", "-tok", "char", "--paired-bs"]
    one = [*english.glob("references/*.A.*"), "-i", *english.glob("system-outputs/*Online-B*")]
    rows = [
        compare("WMT24 en-ja, 23 systems, BLEU, --paired-bs", *everyone, "-m", "bleu"),
        compare("The same with chrF too", *everyone, "-m", "bleu", "chrf"),
        compare("WMT22 de-en, one system, BLEU", *one, "-m", "bleu"),
    ]
    print(tabulate(rows, ["Job", "EvalHub, s", "sacrebleu, s", "Ratio"], "github", floatfmt=".2f"))
