"""A seeded random walk on a phone. What is stored must be what the screen last showed as saved."""

import re
from random import Random

import pytest
from playwright.sync_api import expect

from tests.processes.phones import Study, Tab

STEPS = 30


class Walk:
    def __init__(self, phone, link, seed):
        self.phone, self.link, self.chance = phone, link, Random(seed)
        self.tab, self.other = Tab(phone, link), Tab(phone, link)
        self.shown_as_saved = {}  # by translation: its score, and how many errors

    def read(self, tab):
        """From a screen that has just come from the server."""
        tab.settle()
        if found := re.match(r"Saved: (.*?)(?:, with (\w+) errors?)?\.", tab.saved.text_content()):
            scores, errors = map(int, found[1].split(", ")), (found[2] or "no").replace("no", "0")
            for text, score in zip(tab.texts(), scores, strict=True):
                self.shown_as_saved[text] = score, int(errors)

    def prepare(self, tab):
        """The button that sends an answer, and the answer that the screen will then show."""
        texts, slider = tab.texts(), tab.page.get_by_label("Score")
        if slider.count():
            slider.fill(str(score := self.chance.randrange(101)))
            return tab.button("Next"), {texts[0]: (score, len(tab.marks()))}
        scores = [self.chance.randint(1, 5) for _ in texts]
        if len(texts) == 2 and not tab.page.locator(".choices [aria-pressed=true]").count():
            tab.tap(tab.point(scores[1], panel=1))
        elif len(texts) == 2:
            scores[1] = int(tab.page.locator(".choices [aria-pressed=true] b").last.text_content())
        return tab.point(scores[0]), {text: (x, 0) for text, x in zip(texts, scores, strict=True)}

    def conclude(self, given):
        """A tab that has moved on has saved its answer. One that has stayed says what is saved."""
        for tab in given:
            self.read(tab)
        for tab, answer in given.items():
            if set(tab.texts()) != set(answer):
                self.shown_as_saved |= answer

    def answer(self):
        button, answer = self.prepare(self.tab)
        self.tab.tap(button)
        self.conclude({self.tab: answer})

    def double_tap(self):
        button, answer = self.prepare(self.tab)
        self.tab.double_tap(button)
        self.conclude({self.tab: answer})

    def press(self, selector):
        if (button := self.tab.page.locator(selector)).is_visible():
            self.tab.tap(button)
            self.read(self.tab)

    def back(self):
        self.press("#back")

    def keep(self):
        self.press("#forward")

    def edit(self):
        self.tab.page.get_by_label("Comment").fill(f"note {self.chance.random()}")
        if (word := self.tab.button(self.chance.choice(["one", "three"]))).count():
            self.tab.tap(word)

    def reload(self):
        self.tab.page.reload()
        self.read(self.tab)

    def second_tab(self):
        self.tab, self.other = self.other, self.tab

    def offline(self):
        """An answer in one tab, and then an edit or an answer in the other."""
        both = self.chance.random() < 0.5
        prepared = {tab: self.prepare(tab) for tab in [self.tab, self.other][: 1 + both]}
        self.phone.set_offline(True)
        for tab, (button, _) in prepared.items():
            button.tap()
            expect(tab.message).to_contain_text("No connection")
        if not both:
            self.second_tab()
            self.edit()
        self.phone.set_offline(False)
        self.conclude({tab: answer for tab, (_, answer) in prepared.items()})


@pytest.mark.parametrize("criterion", ["adequacy", "usability", "esa"])
def test_what_is_stored_is_what_was_last_shown_as_saved(site, phone, criterion):
    study = Study(site, f"walk {criterion}", criterion)
    walk = Walk(phone, study.link, seed=criterion)
    actions = [walk.answer, walk.double_tap, walk.back, walk.keep, walk.edit, walk.reload]
    actions += [walk.second_tab, walk.offline, walk.answer, walk.back]
    steps = actions * (STEPS // len(actions))
    for step in walk.chance.sample(steps, len(steps)):
        step()
    stored = {text: (score, len(marks)) for text, (score, marks) in study.stored().items()}
    assert stored == walk.shown_as_saved
    assert len(stored) > 3
