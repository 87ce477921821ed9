"""A judge on a phone, and a campaign for them."""

import io
import json
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.support import as_bytes, eventually

SIZE = 40
# A tap's click comes a moment after its touch has ended. A slider needs none.
COUNT_TAPS = """window.taps = 0;
addEventListener("click", ({ target }) => (taps += target.type !== "range"), true);
addEventListener("pointerup", ({ target }) => (taps += target.type === "range"), true);"""


class Study:
    """Each segment is a document, and no two translations are alike."""

    def __init__(self, site, name, criterion, *options):
        self.site, self.name = site, name
        source = io.BytesIO(as_bytes([f"Satz {n}" for n in range(SIZE)]))
        corpus = site.import_corpus(name, languages="de-en", source=source)
        for version in "ab":
            lines = [f"one two three four {version}{n}" for n in range(SIZE)]
            site.submit(corpus, f"mt@{version}", io.BytesIO(as_bytes(lines)))
        design = ["--criterion", criterion, "--judge", "a", "--checks", "0", *options]
        self.link = site.campaign(name, *design)[0]

    def run(self, *arguments):
        return self.site.installation.run(*arguments, "--project", self.name).stdout

    def stored(self):
        """Each judged translation's score, and the words of each of its errors."""
        rows = map(json.loads, self.run("export", "judgments", self.name).splitlines())
        return {row["translation"]: (row["score"], _marked(row)) for row in rows}


def _marked(row):
    spans = json.loads(row["spans"] or "[]")
    return [row["translation"][span["start"] : span["end"]] for span in spans]


class Tab:
    def __init__(self, phone, link):
        self.page = phone.new_page()
        self.page.add_init_script(COUNT_TAPS)
        self.saved, self.message = self.page.locator("#saved"), self.page.get_by_role("alert")
        self.count = self.page.locator("#count")
        self.page.goto(link)
        self.settle()

    def settle(self):
        expect(self.page.locator("#item")).to_have_attribute("aria-busy", "false")
        expect(self.page.locator(".settling")).to_have_count(0)

    def reload(self):
        self.page.reload()
        self.settle()

    def texts(self):
        return self.page.locator("#item > section .text").all_text_contents()

    def button(self, name, index=0):
        return self.page.get_by_role("button", name=name, exact=True).nth(index)

    def point(self, score, panel=0):
        return self.page.locator(".choices").nth(panel).get_by_role("button").nth(score - 1)

    @contextmanager
    def _tapping(self):
        self.page.bring_to_front()
        before = self.page.evaluate("taps")
        yield
        eventually(lambda: self.page.evaluate("taps") > before)

    def tap(self, *targets):
        """Each is a button, or its name."""
        for target in targets:
            with self._tapping():
                (self.button(target) if isinstance(target, str) else target).tap()
            self.settle()

    def double_tap(self, target):
        """On one spot of the screen, 150 ms apart by the page's clock, however busy the machine."""
        target.tap(trial=True)
        box, clock = target.bounding_box(), self.page.clock
        spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        clock.pause_at(self.page.evaluate("Date.now()") / 1000 + 10)
        for _ in range(2):
            with self._tapping():
                self.page.touchscreen.tap(*spot)
            self.page.wait_for_timeout(150)  # in which the server can answer
            clock.run_for(150)
        clock.resume()
        self.settle()

    def marks(self):
        return self.page.locator(".errors bdi").all_text_contents()
