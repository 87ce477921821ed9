"""Engines by the real command and in a real browser, and pages that refresh themselves."""

import signal
import threading

import pytest
from playwright.sync_api import expect

from tests.processes.test_browser import sign_in
from tests.servers import chat_reply, http_server, in_capitals, never
from tests.support import eventually


@pytest.fixture
def mock():
    with http_server(in_capitals) as server:
        yield server


def prepare(installation, mock, project="default"):
    """The corpora `first` and `second`, and the engine `mt`."""
    installation.configure(f'private_addresses = ["{mock.place}"]')
    for name in ("first", "second"):
        arguments = ["import", "corpus", name, "-", "-l", "es-en", "--project", project]
        installation.run(*arguments, stdin=f'{{"source": "el {name}", "reference": "the {name}"}}')
    settings = ["--kind", "openai", "--url", mock.url, "--model", "m", "--project", project]
    installation.run("engine", "set", "mt", *settings)


def test_the_command_tests_an_engine_and_says_each_failed_try(evalhub, mock):
    prepare(evalhub, mock)
    assert "became 'EL SECOND'" in evalhub.run("engine", "test", "mt", "second").stdout
    mock.answer = lambda request: chat_reply("")
    assert "blank" in evalhub.run("engine", "test", "mt", "second", status=2).stderr
    failures = iter([(503, "Busy")])
    mock.answer = lambda request: next(failures, None) or in_capitals(request)
    assert "Try 1 of 6 failed" in evalhub.run("translate", "first", "mt", "--afresh").stderr


def test_ctrl_c_ends_a_hung_run_and_leaves_nothing_for_a_worker(site, mock):
    prepare(site.installation, mock, "impatient")
    mock.answer = never
    with site.installation.start("translate", "first", "mt", "--project", "impatient") as process:
        eventually(lambda: mock.requests)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130  # a try lasts three times as long
    assert site.call("jobs/?kind=translate")["results"][0]["state"] == "cancelled"


def test_an_engines_page_keeps_what_was_chosen_while_it_follows_a_test(site, page, mock):
    may_answer = threading.Event()
    mock.answer = lambda request: may_answer.wait() and in_capitals(request)
    sign_in(site, page, "fetcher")
    prepare(site.installation, mock, "fetcher")
    page.goto("/admin/engines/engine/")
    page.get_by_role("link", name="mt", exact=True).click()
    page.get_by_role("button", name="Test").click()
    expect(page.get_by_role("link", name="Test mt on first")).to_be_visible()
    corpus = page.get_by_label("Corpus")
    corpus.select_option(label="second")
    page.get_by_label("Start afresh").check()
    corpus.focus()
    may_answer.set()
    expect(page.get_by_text("became 'EL FIRST'")).to_be_visible()
    expect(corpus.locator("option:checked")).to_have_text("second")
    expect(corpus).to_be_focused()
    expect(page.get_by_label("Start afresh")).to_be_checked()


def test_a_campaigns_page_keeps_a_typed_name_while_it_shows_a_new_judge(site, page):
    sign_in(site, page, "typist")
    row = '{"source": "hola", "translations": {"mt": "hello"}}'
    importing = ["import", "corpus", "typist", "-", "-l", "es-en", "--project", "typist"]
    site.installation.run(*importing, stdin=row)
    site.campaign("typist", "--criterion", "da")
    page.clock.install()
    page.goto("/admin/judging/campaign/")
    page.get_by_role("link", name="c", exact=True).click()
    page.get_by_label("New judge's name").fill("Half a na")
    page.get_by_role("heading", name="Judges", exact=True).click()
    site.call("judges/", {"campaign": page.url.split("/")[-2], "name": "Newcomer"})
    page.clock.fast_forward(15_000)
    expect(page.locator("#judges")).to_contain_text("Newcomer")
    expect(page.get_by_label("New judge's name")).to_have_value("Half a na")


def test_the_list_of_jobs_keeps_its_open_panel_while_it_refreshes(site, page, mock):
    may_answer = threading.Event()
    mock.answer = lambda request: may_answer.wait() and in_capitals(request)
    sign_in(site, page, "watcher")
    prepare(site.installation, mock, "watcher")
    with site.installation.start("engine", "test", "mt", "first", "--project", "watcher"):
        try:
            eventually(lambda: mock.requests)
            page.goto("/admin/jobs/job/")
            row = page.locator("#result_list tr", has_text="Test mt on first")
            expect(row).to_contain_text("running")
            page.locator("a", has_text="Filters").first.click()
        finally:
            may_answer.set()
    expect(row).to_contain_text("done")
    expect(page.locator("#changelist-filter .simplebar-content")).to_be_visible()
    page.locator("#changelist-filter-close").click()
    expect(page.locator("#changelist-filter")).to_be_hidden()
