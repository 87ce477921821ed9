import csv
import io
import json
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import urlopen

from tests.support import as_bytes, eventually

JUDGES, SEGMENTS, PER_ITEM = 50, 60, 3


def call(link, answer=None):
    """Tries until the server answers, as the judge's page does."""

    def attempt():
        try:
            with urlopen(f"{link}work/", answer and json.dumps(answer).encode()) as reply:
                return json.load(reply)
        except HTTPError:
            raise
        except (OSError, HTTPException, ValueError):
            return None

    return eventually(attempt, seconds=600, pause=0.1)


def test_fifty_judges_doubled_submits_and_kill_9_lose_nothing_and_overfill_nothing(evalhub):
    acknowledged = []
    killed = threading.Event()

    def work(number, link, skipping=True):
        reply = call(link)
        while item := reply.get("item"):
            if len(acknowledged) > 200:  # leaves work for after the kill, however late that comes
                killed.wait()
            skip = skipping and (number + item["sequence"]) % 17 == 0
            answer = {
                "sequence": item["sequence"],
                "scores": [number],
                "skip": skip,
                "comment": "x",
            }
            reply, _ = doubles.map(call, [link] * 2, [answer] * 2)
            acknowledged.extend([(f"j{number}", item["translations"][0][1])] * (not skip))

    with ThreadPoolExecutor(JUDGES) as judges, ThreadPoolExecutor(2 * JUDGES) as doubles:
        with evalhub.serving() as site:
            corpus = site.import_corpus(
                "c", languages="de-en", source=io.BytesIO(b"x\n" * SEGMENTS)
            )
            for version in "12":
                site.submit(
                    corpus,
                    f"mt@{version}",
                    io.BytesIO(as_bytes([f"{version} {n}" for n in range(SEGMENTS)])),
                )
            names = [f"--judge=j{number}" for number in range(JUDGES)]
            links = site.campaign(
                "c", "--criterion=da", f"--per-item={PER_ITEM}", "--checks=0", *names
            )
            working = [judges.submit(work, number, link) for number, link in enumerate(links)]
            try:
                eventually(lambda: len(acknowledged) > 100)
                evalhub.kill()  # the database too
            finally:
                killed.set()
        assert len(acknowledged) < 2 * SEGMENTS * PER_ITEM
        eventually(lambda: not evalhub.processes())
        with evalhub.serving(port=site.url.rpartition(":")[2]):
            for judge in working:
                judge.result()
            for number, link in enumerate(links):  # for what was skipped after others had left
                work(number, link, skipping=False)
            exported = evalhub.run("export", "judgments", "c", "--project=c", "--format=csv").stdout

    stored = [
        (row["judge"], row["translation"])
        for row in csv.DictReader(io.StringIO(exported))
        if row["score"]
    ]
    assert sorted(stored) == sorted(acknowledged)
    assert Counter(Counter(text for _, text in stored).values()) == {PER_ITEM: 2 * SEGMENTS}
