"""What fingers, second tabs and lost connections do to the judge's page."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.processes.phones import Study, Tab


@pytest.fixture
def begin(site, phone, request):
    def begin(criterion, *options):
        study = Study(site, request.node.name[-40:], criterion, *options)
        return study, Tab(phone, study.link)

    return begin


@pytest.mark.parametrize("criterion", ["adequacy", "mqm", "pairwise"])
def test_a_double_tap_answers_one_item(begin, criterion):
    _, tab = begin(criterion)
    for number in (2, 3):
        tab.double_tap(tab.button("Next") if criterion == "mqm" else tab.point(2))
        expect(tab.count).to_contain_text(f"{number} of")
    tab.reload()
    expect(tab.count).to_contain_text("3 of")


def test_a_double_tap_rates_one_version_of_several(begin):
    _, tab = begin("usability")
    tab.double_tap(tab.point(5))
    expect(tab.page.locator(".choices [aria-pressed=true]")).to_have_count(1)


def test_an_answer_queued_in_a_tab_that_is_then_closed_is_sent_by_the_other(begin, phone):
    study, first = begin("adequacy")
    second, [text] = Tab(phone, study.link), first.texts()
    phone.set_offline(True)
    first.point(4).tap()
    expect(first.message).to_contain_text("No connection")
    first.page.close()
    second.page.get_by_label("Comment").fill("typed meanwhile")
    phone.set_offline(False)
    second.reload()
    assert study.stored() == {text: (4, [])}


def test_an_older_tab_asks_before_it_replaces_a_saved_answer(begin, phone):
    study, first = begin("adequacy")
    older, [text] = Tab(phone, study.link), first.texts()
    first.tap(first.point(4))
    older.tap(older.point(1))
    expect(older.message).to_contain_text("answered in another tab")
    expect(older.saved).to_have_text("Saved: 4. Your change is not saved yet.")
    assert study.stored() == {text: (4, [])}
    older.tap("Save my change")
    assert study.stored() == {text: (1, [])}


def test_marks_wait_while_an_earlier_item_is_revised(begin):
    _, tab = begin("esa")
    tab.tap(tab.page.get_by_label("Score"), "Next", "two", "Back", "four", "Next")
    assert tab.marks() == ["two"]


def test_keeping_an_answer_drops_the_changes_to_it(begin):
    study, tab = begin("esa")
    [text] = tab.texts()
    tab.tap(tab.page.get_by_label("Score"), "Next", "Back", "two")
    tab.page.get_by_label("Comment").fill("second thoughts")
    tab.reload()
    tab.tap("Back")
    expect(tab.saved).to_have_text("Saved: 50, with no errors. Your change is not saved yet.")
    tab.tap("Keep my answer as it was", "Back")
    assert (tab.marks(), study.stored()) == ([], {text: (50, [])})


def test_a_revised_usability_score_is_saved_at_once(begin):
    study, tab = begin("usability")
    first, second = tab.texts()
    tab.tap(tab.point(2), tab.point(3, 1), "Back", tab.point(5))
    expect(tab.saved).to_have_text("Saved: 5, 3.")
    assert study.stored() == {first: (5, []), second: (3, [])}


def test_the_judge_is_told_that_an_answer_came_too_late(begin):
    study, tab = begin("adequacy")
    study.run("campaign", "close", study.name, "c")
    tab.tap(tab.point(3))
    expect(tab.message).to_contain_text("kept, but does not count")


def test_the_count_is_of_answers_and_holds_while_paused(begin):
    study, tab = begin("adequacy", "--sample", "2", "--judge", "b", "--per-item", "2")
    tab.page.get_by_label("Comment").fill("unclear")
    tab.tap("Skip", tab.point(3), tab.point(3))
    expect(tab.count).to_have_text("3 of 3")
    study.run("campaign", "pause", study.name, "c")
    tab.reload()
    expect(tab.count).to_have_text("2 done")


def test_a_message_is_in_view_wherever_the_page_is_scrolled(begin):
    _, tab = begin("mqm")
    tab.tap("one", "three", *["Something is missing"] * 4, "Next")
    expect(tab.message).to_contain_text("Give each error its kind")
    expect(tab.message).to_be_in_viewport(ratio=1)
    tab.page.evaluate("scrollTo(0, 0)")
    expect(tab.message).to_be_in_viewport(ratio=1)


def test_a_tap_on_the_sliders_thumb_gives_its_score(begin):
    _, tab = begin("da")
    tab.tap(tab.page.get_by_label("Score"))
    expect(tab.page.locator("output")).to_have_text("50")


def test_a_scale_of_ten_shows_its_own_numbers(begin):
    study, tab = begin(json.dumps({"name": "tone", "question": "?", "low": 1, "high": 10}))
    expect(tab.page.locator(".choices button")).to_have_text([str(n) for n in range(1, 11)])
    tab.page.keyboard.press("0")
    expect(tab.count).to_contain_text("2 of")
    assert list(study.stored().values()) == [(10, [])]


def test_a_mark_grows_and_shrinks_at_both_ends_and_can_be_split(begin):
    _, tab = begin("esa")
    for target, marks in [
        ("two", ["two"]),
        ("three", ["two three"]),
        ("one", ["one two three"]),
        ("three", ["one two"]),
        ("one", ["two"]),
        ("two", []),
        ("three", ["three"]),
        ("four", ["three four"]),
        ("Split off the last word", ["three", "four"]),
    ]:
        tab.tap(target)
        assert tab.marks() == marks


def test_a_double_tap_removes_one_mark(begin):
    _, tab = begin("esa")
    tab.tap("one", "three")
    tab.double_tap(tab.button("Remove"))
    assert tab.marks() == ["three"]


def test_an_unsaved_change_to_an_earlier_item_is_pointed_out_after_a_reload(begin):
    study, tab = begin("adequacy")
    tab.tap(tab.point(4), "Back")
    tab.page.get_by_label("Comment").fill("on second thoughts")
    tab.reload()
    expect(tab.page.locator("#elsewhere")).to_contain_text("Your change to item 1 is not saved.")
    tab.tap("Show it", "Save my change")
    expect(tab.page.locator("#elsewhere")).to_be_hidden()
    assert "on second thoughts" in study.run("export", "judgments", study.name)


def test_an_answer_given_offline_is_sent_by_the_judges_new_link(begin, phone):
    study, tab = begin("adequacy")
    [text] = tab.texts()
    phone.set_offline(True)
    tab.point(4).tap()
    expect(tab.message).to_contain_text("No connection")
    tab.page.close()
    phone.set_offline(False)
    renewed = study.run("campaign", "judge", study.name, "c", "new-link", "a")
    Tab(phone, study.site.url + re.search(r"/judge/\S+/", renewed)[0])
    assert study.stored() == {text: (4, [])}
