import io

import pytest
from playwright.sync_api import expect


@pytest.mark.parametrize("path", ["/admin/", "/admin/jobs/job/", "/admin/jobs/job/1/change/"])
def test_the_cancel_button_cancels_and_leads_back(evalhub, page, path):
    with evalhub.serving("serve", "--only", "web") as site:
        corpus = site.import_corpus("c", languages="de-en", references=io.BytesIO(b"a b\n"))
        site.submit(corpus, "mt@1", io.BytesIO(b"a c\n"))
        page.goto(site.link)
        page.goto(site.url + path)
        button = page.get_by_role("button", name="Cancel: Score")
        with page.expect_navigation(url=site.url + path):
            button.press("Enter")
        expect(button).to_have_count(0)
        assert site.call("jobs/1/")["state"] == "cancelled"
        page.goto("about:blank")
