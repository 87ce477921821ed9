from axe_playwright_python.sync_playwright import Axe

from tests.processes.phones import Study, Tab

PAGES = (
    " corpora/corpus/ corpus/1/ corpus/1/compare/ corpus/1/documents/1/ corpus/1/judgments/ "
    "corpus/1/calibration/ upload/corpus/ campaign/2/ ranker/1/ ranking/1/ evaluation/1/ "
    "schedule/1/ schedule/1/settings/ report/1/ systems/version/1/change/"
)


def barriers(page):
    violations = Axe().run(page).response["violations"]
    return [one["id"] for one in violations if one["impact"] in ("serious", "critical")]


def test_the_demos_pages_fit_a_phone_and_have_no_serious_barrier(evalhub, page):
    found = []
    page.set_viewport_size({"width": 390, "height": 800})
    with evalhub.serving("demo") as site:
        for url in [
            f"{site.url}/admin/login/",
            site.link,
            *(f"{site.url}/admin/{x}" for x in PAGES.split()),
        ]:
            assert page.goto(url).ok, url
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, url
            found += [(url, barrier) for barrier in barriers(page)]
    assert found == []


def test_the_judges_page_has_no_serious_barrier_while_an_answer_is_revised(site, phone):
    tab = Tab(phone, Study(site, "barriers", "esa").link)
    tab.tap(tab.page.get_by_label("Score"), "Next", "Back", "two", "three")
    assert barriers(tab.page) == []
