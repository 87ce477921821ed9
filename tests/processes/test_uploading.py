"""The upload pages, and inline codes, in a browser."""

import io

from playwright.sync_api import expect

from tests.processes.phones import Tab
from tests.processes.test_browser import sign_in
from tests.support import workbook_of, xliff_of

SHEET = [
    ["Source", "Reference", "DeepL", "Google", "Customer"],
    ["Guten Tag", "Good day", "Good morning", "Hello", "Acme"],
    ["Danke sehr", "Thank you", "Many thanks", "Thanks", "Acme"],
]


def test_a_refusal_keeps_the_file_and_the_named_engine_columns(site, page, write):
    sign_in(site, page, "columns")
    page.goto("/admin/upload/corpus/")
    page.get_by_label("Name").fill("columns")
    page.get_by_label("Corpus file").set_input_files(write("q1.xlsx", workbook_of(Q1=SHEET)))
    page.get_by_label("DeepL").select_option("translation")
    page.get_by_label("The version in column 3").fill("DeepL@2027-01")
    page.get_by_label("The version in column 3").blur()
    expect(page.get_by_role("columnheader", name="DeepL@2027-01")).to_be_visible()
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("alert")).to_contain_text("Nothing names the source language")

    page.get_by_label("Languages").fill("de-en")
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#scores")).to_contain_text("DeepL@2027-01")
    page.get_by_role("link", name="Documents").click()
    page.locator("tbody a").first.click()
    expect(page.locator("#segment-1")).to_contain_text("Customer: Acme")
    page.get_by_role("button", name="Exclude segment 1 from scores").click()
    expect(page.locator("#segment-1")).to_contain_text("Excluded from scores")


def test_the_comparison_and_the_judge_see_codes_and_marks_ignore_them(site, page, phone):
    def xliff(target):
        return io.BytesIO(xliff_of(['Open <g id="1">the door</g>'], [target]).encode())

    corpus = site.import_corpus("codes", file=xliff('Die <g id="1">Tür</g> öffnen'))
    site.submit(corpus, "mt@1", xliff('Die <g id="1">Tür</g> aufmachen'))
    site.submit(corpus, "mt@2", xliff("Die Tür aufmachen"))
    sign_in(site, page, "codes")
    page.goto(f"/admin/corpus/{corpus}/compare/")
    expect(page.get_by_role("row", name="Old").last).to_contain_text("Die <1>Tür</1> aufmachen")
    expect(page.locator(".segment")).to_contain_text("missing <1>, missing </1>")

    options = ["--criterion", "esa", "--version", "mt@1", "--judge", "a", "--checks", "0"]
    tab = Tab(phone, site.campaign("codes", *options)[0])
    expect(tab.page.locator(".guides .text")).to_have_text("Open <1>the door</1>")
    assert tab.texts() == ["Die <1>Tür</1> aufmachen"]
    tab.tap("aufmachen")
    assert tab.marks() == ["aufmachen"]
