"""Each protocol, completed in a real browser at a phone's width."""

import io
import json
import re
from contextlib import nullcontext

import pytest
from playwright.sync_api import expect

from tests.processes.test_browser import sign_in
from tests.support import as_bytes

OUTPUTS = {"old": "😀 bad <b>Enter", "new": "Intel شركة"}


@pytest.fixture
def begin(site, page, request):
    """Opens a campaign on one segment in two versions. Returns a function that exports it."""

    def begin(criterion, *options):
        name = request.node.name[-40:]
        texts = {"source": io.BytesIO("你好世界\n".encode()), "references": io.BytesIO(b"good\n")}
        corpus = site.import_corpus(name, languages="zh-ar", **texts)
        for version, text in OUTPUTS.items():
            site.submit(corpus, f"mt@{version}", io.BytesIO(as_bytes([text])))
        [link] = site.campaign(name, "--criterion", criterion, "--judge", "a", *options)
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(link)
        at(page, 1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        def exported():
            expect(page.get_by_role("heading", level=1)).to_contain_text("Thank you")
            lines = site.installation.run("export", "judgments", name, "--project", name).stdout
            return {row["version"]: row for row in map(json.loads, lines.splitlines())}

        return exported

    return begin


def at(page, number):
    expect(page.locator("#count")).to_contain_text(f"{number} of")


def shown(page):
    texts = page.locator("#item > section .text").all_text_contents()
    return [next(version for version, text in OUTPUTS.items() if text == one) for one in texts]


@pytest.mark.parametrize("criterion", ["fluency", "adequacy", "usability"])
def test_five_points_by_keyboard_alone(page, begin, criterion):
    exported = begin(criterion)
    for number in (1,) if criterion == "usability" else (1, 2):
        at(page, number)
        expect(page.locator("#item > section .text").first).to_have_attribute("dir", "rtl")
        for version in shown(page):
            page.keyboard.press({"old": "1", "new": "5"}[version])
    assert {version: row["score"] for version, row in exported().items()} == {"old": 1, "new": 5}


def test_direct_assessment_with_back_a_reload_and_a_dropped_connection(page, begin):
    exported = begin("da")
    [first] = shown(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Give each translation a score")
    page.keyboard.type("90\n")
    at(page, 2)
    page.keyboard.press("b")
    expect(page.locator("output")).to_have_text("90")
    page.keyboard.type("0\n")
    at(page, 2)
    page.keyboard.type("75")
    page.get_by_label("Comment").fill("stiff")
    page.reload()
    expect(page.locator("output")).to_have_text("75")
    page.context.set_offline(True)
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    page.context.set_offline(False)
    rows = exported()
    revised, [other] = rows.pop(first), rows.values()
    assert (revised["score"], revised["revisions"], other["score"], other["comment"]) == (
        0,
        1,
        75,
        "stiff",
    )


@pytest.mark.parametrize(("criterion", "score"), [("esa", 40), ("mqm", 5)])
def test_error_spans_count_code_points(page, begin, criterion, score):
    exported = begin(criterion, "--version", "mt@old")
    assert shown(page) == ["old"]  # so its markup is text
    page.get_by_role("button", name="bad").click()
    page.get_by_label("Severity").select_option("major")
    if criterion == "mqm":
        page.get_by_label("Kind").select_option("Fluency/Grammar")
    else:
        page.get_by_label("Score").fill("40")
    page.get_by_role("button", name="Next").click()
    row = exported()["old"]
    [span] = json.loads(row["spans"])
    assert (span["start"], span["end"], span["severity"], row["score"]) == (2, 5, "major", score)


def test_pairwise_preference(page, begin):
    exported = begin("pairwise")
    page.keyboard.press(str(shown(page).index("new") + 1))
    assert {version: row["score"] for version, row in exported().items()} == {"old": 0, "new": 100}


def test_a_lead_starts_a_campaign_on_their_own_criterion_and_reads_the_result(site, page):
    sign_in(site, page, "organiser")
    expect(page.get_by_text("No corpora yet")).to_be_visible()
    project = site.call("projects/?name=organiser")["results"][0]["id"]
    upload = {"project": project, "name": "c", "languages": "de-en", "source": io.BytesIO(b"Du\n")}
    corpus = site.call("corpora/", upload)["corpus"]["id"]
    for version in "12":
        site.submit(corpus, f"mt@{version}", io.BytesIO(f"you {version}\n".encode()))
    page.goto(f"/admin/corpus/{corpus}/judgments/")
    page.get_by_role("link", name="New campaign").click()
    page.locator("[name=name]").fill("tone")
    page.get_by_label("Judges", exact=True).fill("first: staff")
    page.get_by_text("Add a criterion of your own").click()
    for label, text in {
        "Its name": "tone",
        "Its question": "Is it polite?",
        "Its scale": "0-2",
    }.items():
        page.get_by_label(label).fill(text)
    page.get_by_role("button", name="See the effort").click()
    expect(page.locator("#effort")).to_contain_text("0 of 2 judgments")
    page.get_by_role("button", name="Start").click()
    results = page.url
    page.goto(page.get_by_label("Link of first").input_value())
    expect(page.get_by_role("heading", level=1)).to_have_text("Is it polite?")
    page.get_by_role("button", name="2", exact=True).click()
    at(page, 2)
    page.get_by_label("Comment").fill("unclear")
    page.get_by_role("button", name="Skip").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("Thank you")
    page.goto(results)
    expect(page.locator("[data-criterion=tone] td b")).to_have_text("2.00")
    expect(page.get_by_text("first skipped")).to_contain_text("unclear")


def test_context_is_said_to_be_context(site, page):
    texts = {"source": b"eins\nzwei\n", "docs": b"news\td\nnews\td\n"}
    files = {name: io.BytesIO(text) for name, text in texts.items()}
    site.submit(
        site.import_corpus("context", languages="de-en", **files), "mt@1", io.BytesIO(b"one\ntwo\n")
    )
    page.goto(*site.campaign("context", "--criterion", "da", "--judge", "a"))
    expect(page.get_by_text("The grey text is only context")).to_be_visible()


@pytest.fixture
def campaign_page(site, page, request):
    """Of an open campaign with the judge `a`, as its manager sees it."""
    name = re.sub(r"\W", "-", request.node.name[-30:])
    sign_in(site, page, name)
    project = site.call(f"projects/?name={name}")["results"][0]["id"]
    upload = {"project": project, "name": name, "languages": "de-en", "source": io.BytesIO(b"Du\n")}
    corpus = site.call("corpora/", upload)["corpus"]["id"]
    site.submit(corpus, "mt@1", io.BytesIO(b"you\n"))
    site.campaign(name, "--criterion", "adequacy", "--judge", "a", "--per-item", "2")
    [campaign] = site.call(f"campaigns/?corpus={corpus}")["results"]
    page.goto(f"/admin/campaign/{campaign['id']}/")


def test_a_manager_copies_an_open_link_at_which_a_guest_joins_and_comes_back(
    page, phone, campaign_page
):
    page.context.grant_permissions(["clipboard-read"])
    page.get_by_role("button", name="Make an open link").click()
    page.locator("#open-link").get_by_role("button", name="Copy").click()
    link, guest = page.evaluate("navigator.clipboard.readText()"), phone.new_page()
    guest.goto(link)
    guest.get_by_label("Your name").fill("visitor")
    guest.get_by_role("button", name="Start").tap()
    guest.get_by_role("button", name="Most").tap()
    expect(guest.locator("#count")).to_have_text("1 done")
    guest.goto(link)
    guest.get_by_label("Your name").fill("Visitor")
    guest.get_by_role("button", name="Start").tap()
    guest.get_by_role("button", name="Yes, carry on").tap()
    expect(guest.locator("#count")).to_have_text("1 done")
    page.reload()
    expect(page.get_by_role("row", name="visitor guests")).to_contain_text("finished")


@pytest.mark.parametrize("action", ["New link", "Remove", "Close for good"])
def test_what_stops_a_link_is_confirmed_first(page, campaign_page, action):
    page.get_by_role("button", name="Pause").click()
    work = page.get_by_label("Link of a").input_value() + "work/"
    for reply, still_works in [("dismiss", True), ("accept", False)]:
        page.once("dialog", lambda dialog, reply=reply: getattr(dialog, reply)())
        with nullcontext() if still_works else page.expect_navigation():
            page.get_by_role("button", name=action, exact=True).click()
        assert (page.request.get(work).json().get("status") == "paused") == still_works
