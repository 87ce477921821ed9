"""Importing judgments on the page and by command, as a person would."""

import csv
import io

import pytest
from playwright.sync_api import expect

from tests.processes.test_browser import sign_in
from tests.support import as_bytes

HEADER = "system,segment,judge,criterion,score"
SOURCE = ["eins", "zwei", "drei", "vier", "fünf", "sechs"]
OUTPUT = ["one", "two", "three", "four", "five", "six"]


def stream(lines):
    return io.BytesIO(as_bytes(lines))


class Lead:
    """A manager on the page that imports judgments, for a corpus with the version engine@1."""

    def __init__(self, site, page, name):
        self.site, self.page, self.name = site, page, name
        texts = {"source": stream(SOURCE), "docs": stream(["a"] * 3 + ["b"] * 3)}
        self.corpus = site.import_corpus(name, languages="de-en", **texts)
        site.submit(self.corpus, "engine@1", stream(OUTPUT))
        sign_in(site, page, name)
        self.preview = page.locator("#preview")

    def choose(self, content, name="sheet.csv"):
        self.page.goto(f"/admin/corpus/{self.corpus}/judgments/upload/")
        file = {"name": name, "mimeType": "text/csv", "buffer": as_bytes(content)}
        self.page.locator("[type=file]").set_input_files(file)

    def fill(self, label, text):
        self.page.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Tab")

    def store(self, outcome):
        self.page.get_by_role("button", name="Import", exact=True).click()
        expect(self.page.get_by_text(outcome)).to_be_visible()

    def result(self, criterion):
        return self.site.call(f"corpora/{self.corpus}/judgments/")["criteria"][criterion]

    def run(self, *arguments, **options):
        return self.site.installation.run(*arguments, "--project", self.name, **options)


@pytest.fixture
def lead(site, page, request):
    return Lead(site, page, request.node.name[5:45].replace("_", "-"))


def test_a_scale_in_doubt_is_asked_for_before_anything_is_stored(lead):
    lead.choose([HEADER, "engine,1,a,adequacy,2", "engine,2,a,adequacy,7"])
    expect(lead.preview).to_contain_text("line 3: the score 7 is outside adequacy's scale, 1-5")
    lead.fill("Scale", "1-7")
    expect(lead.preview).to_contain_text(
        "adequacy, on the scale 1-7 (given). Scores: 2, from 2 to 7"
    )
    lead.store("Added: 2.")
    assert lead.result("adequacy")["high"] == 7


def test_rows_are_shown_beside_the_texts_of_their_documents(lead):
    lead.choose([f"document,{HEADER}", "b,engine,1,<b>Anna</b>,adequacy,4"])
    expect(lead.preview.locator("#landed")).to_contain_text("segment 4, in b")
    expect(lead.preview.locator("#landed")).to_contain_text("four")
    expect(lead.preview.locator("#understood")).to_contain_text("<b>Anna</b>")


def test_a_name_that_fits_two_versions_is_settled_on_the_page(lead):
    lead.site.submit(lead.corpus, "engine@2", stream(SOURCE))
    lead.choose([HEADER, "engine,1,a,adequacy,4"])
    expect(lead.preview).to_contain_text("'engine' could be any of engine@1, engine@2")
    lead.page.get_by_label("engine@1").check()
    expect(lead.preview).to_contain_text("would add 1 judgment,")
    lead.store("Added: 1.")
    assert [entry["version"] for entry in lead.result("adequacy")["systems"]] == ["1"]


def test_each_judges_column_is_chosen_in_the_preview(lead):
    lead.choose(["system,segment,criterion,Anna,Ben,Mean", "engine,1,adequacy,4,5,4.5"])
    lead.preview.get_by_label("Anna").select_option(label="score")
    expect(lead.preview).to_contain_text("would add 1 judgment,")
    lead.preview.get_by_label("Ben").select_option(label="score")
    expect(lead.preview).to_contain_text("would add 2 judgments")
    lead.store("Added: 2.")
    assert [judge["judge"] for judge in lead.result("adequacy")["judges"]] == ["Anna", "Ben"]


def test_a_downloaded_campaign_changes_nothing_when_it_is_uploaded(lead):
    lead.site.submit(lead.corpus, "engine@2", stream(SOURCE))
    lead.choose([HEADER, "engine@1,1,a,adequacy,4"])
    lead.store("Added: 1.")
    [link] = lead.site.campaign(lead.name, "--criterion", "pairwise", "--judge", "Anna")
    lead.page.request.get(f"{link}work/")
    assert lead.page.request.post(f"{link}work/", data={"sequence": 1, "choice": "tie"}).ok

    lead.page.goto(f"/admin/corpus/{lead.corpus}/export/")
    with lead.page.expect_download() as download:
        row = lead.page.get_by_role("row", name="Judgments in c ")
        row.get_by_role("link", name="CSV").click()
    content = download.value.path().read_bytes()
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row["criterion"] for row in rows] == ["pairwise"] * 2
    lead.choose(content)
    expect(lead.preview).to_contain_text("c (judged here, so it stays as it is)")
    lead.store("Added: 0. Revised: 0. Unchanged: 1.")


def test_the_command_previews_imports_and_exports_one_campaign(lead, write):
    sheet = write("sheet.csv", ["segment,Judge 1,Judge 2", "4,3,5"])
    command = ["import", "judgments", lead.name, sheet, "--criterion", "fluency"]
    assert "--version" in lead.run(*command, "--preview", status=2).stderr
    command += ["--version", "engine@1"]
    shown = lead.run(*command, "--preview").stdout
    assert "fluency 3 by Judge 1, for engine@1, segment 4, in b\n  vier\n  four" in shown
    assert lead.run(*command).stdout == "Added: 2. Revised: 0. Unchanged: 0.\n"
    export = ["export", "judgments", lead.name, "--campaign"]
    assert len(lead.run(*export, "imported").stdout.splitlines()) == 2
    assert "There are: imported." in lead.run(*export, "other", status=2).stderr
