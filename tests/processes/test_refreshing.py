"""The console's script on a made-up page, which has every kind of field."""

import pytest
from playwright.sync_api import expect

from tests.support import ROOT

FIELDS = """
<form><input type="hidden" name="csrfmiddlewaretoken" value="{edition}">
  <input name="text"><textarea name="note"></textarea><input type="file" name="file">
  <input type="checkbox" name="box" checked><input type="range" name="top" value="5">
  <input type="radio" name="side" value="a" checked><input type="radio" name="side" value="b">
  <select name="choice">{options}</select><input name="link" readonly value="link {edition}">
</form>
<details><summary>More</summary>Details {edition}</details>
"""


def edition(number):
    """Each has more above the fields, and a new first option and first row."""
    newest_first = range(number + 1, 0, -1)
    options = "".join(f'<option value="{n}">Option {n}</option>' for n in newest_first)
    rows = "".join(
        f'<form id="row{n}"><input type=hidden name="row" value="{n}"><input name="remark"></form>'
        for n in newest_first
    )
    news = "<p>News</p><div>More news</div>" * number
    fields = FIELDS.format(edition=number, options=options)
    return f"""<script src="/console.js"></script><div id="content">
    <h1 data-unfinished>Edition {number}</h1>{news}<div>{fields}</div>{rows}</div>"""


@pytest.fixture
def refresh(page):
    """Opens the first edition. Calling it waits for the second."""
    served = [edition(1)]
    script = ROOT / "evalhub/static/evalhub/console.js"
    page.route("**/console.js", lambda route: route.fulfill(path=script))
    page.route("**/made-up", lambda route: route.fulfill(body=served[-1], content_type="text/html"))
    page.goto("/made-up")

    def refresh():
        served.append(edition(2))
        expect(page.locator("h1")).to_have_text("Edition 2")

    return refresh


def test_every_kind_of_field_keeps_what_the_user_gave_it(page, refresh, write):
    page.fill("[name=note]", "A note")
    page.set_input_files("[name=file]", write("chosen.txt", "x"))
    page.uncheck("[name=box]")
    page.fill("[name=top]", "70")
    page.check("[name=side][value=b]")
    page.select_option("[name=choice]", "1")
    page.click("summary")
    refresh()
    entries = "[...new FormData(document.forms[0])].map(([name, x]) => [name, x.name ?? x])"
    assert dict(page.evaluate(entries)) == {
        "csrfmiddlewaretoken": "2",
        "text": "",
        "note": "A note",
        "file": "chosen.txt",
        "top": "70",
        "side": "b",
        "choice": "1",
        "link": "link 2",
    }
    expect(page.get_by_text("Details 2")).to_be_visible()


def test_typing_goes_on_where_it_was(page, refresh):
    page.fill("[name=text]", "ac")
    page.keyboard.press("ArrowLeft")
    refresh()
    page.keyboard.type("b")
    expect(page.locator("[name=text]")).to_have_value("abc")


def test_what_was_typed_in_a_row_stays_in_that_row(page, refresh):
    page.fill("#row2 [name=remark]", "About the second")
    refresh()
    expect(page.locator("#row2 [name=remark]")).to_have_value("About the second")
    expect(page.locator("#row3 [name=remark]")).to_have_value("")


def test_an_untouched_page_becomes_just_what_the_server_sent(page, refresh):
    refresh()
    refreshed = page.locator("#content").inner_html()
    page.reload()
    assert page.locator("#content").inner_html() == refreshed
