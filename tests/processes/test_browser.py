import io
import json

from playwright.sync_api import expect

from benchmarks import ranking_data
from tests.support import eventually, workbook_of

PASSWORD = "correct-horse-9"


def sign_in(site, page, name):
    options = ["--role", "manager", "--project", name, "--password-stdin"]
    site.installation.run("user", "add", name, *options, stdin=PASSWORD)
    page.goto("/")
    page.get_by_label("Username").fill(name)
    page.locator("[name=password]").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()


def test_a_lead_uploads_a_corpus_and_two_versions_and_reads_the_leaderboard(site, page, data):
    folder = data / "wmt22/de-en"
    sign_in(site, page, "lead")
    page.get_by_role("link", name="Upload a corpus").click()
    page.get_by_label("Name").fill("general")
    page.get_by_label("Languages").fill("de-en")
    page.get_by_label("source text").set_input_files(next(folder.glob("sources/*")))
    page.get_by_label("References").set_input_files(sorted(folder.glob("references/*")))
    page.get_by_label("Documents").set_input_files(folder / "de-en.docs")
    page.get_by_role("button", name="Upload").click()
    for label, system in [("1", "LT22"), ("2", "Online-A")]:
        page.get_by_role("link", name="Upload a version").click()
        page.get_by_label("System").fill("engine")
        page.get_by_label("Version").fill(label)
        page.get_by_label("Translations").set_input_files(
            next(folder.glob(f"system-outputs/*.{system}.*"))
        )
        page.get_by_role("button", name="Upload").click()

    expect(page.get_by_text("engine@2 is better than engine@1")).to_be_visible()
    best = page.locator("#scores tbody tr").first
    expect(best).to_contain_text("engine@2")
    expect(best.locator("[data-metric=bleu] b")).to_have_text("50.15")  # as WMT published
    expect(best.locator("[data-metric=chrf] b")).to_have_text("66.35")
    page.get_by_label("Domain").select_option("news")
    expect(best.locator("[data-metric=bleu] b")).not_to_have_text("50.15")

    page.get_by_role("link", name="Documents").click()
    page.locator("tbody a").first.click()
    expect(page.locator("#segment-1")).to_contain_text("Die Ware hat unter 20 Euro gekostet.")
    page.get_by_role("link", name="Leaderboard").click()
    page.get_by_role("link", name="engine@2").click()
    expect(page.locator(".plot circle")).to_have_count(2)


def test_trying_the_api_docs_out_sends_only_what_was_entered(site, page, write):
    corpus = site.import_corpus("tried", languages="de-en", references=io.BytesIO(b"a b\nc d\n"))
    sign_in(site, page, "tried")
    page.goto("/api/docs/")
    page.get_by_placeholder("Filter by tag").fill("submissions")
    page.get_by_role("link", name="submissions", exact=True).click()
    page.locator("#operations-submissions-submissions_create button").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.locator("[data-property-name=corpus] [type=text]").fill(str(corpus))
    page.locator("[data-property-name=name] [type=text]").fill("mt@1")
    output = write("output.csv", ["id,translation", "2,c x", "1,a b"])
    page.locator("[data-property-name=file] [type=file]").set_input_files(output)
    # Typed text reaches the request only after a pause, and is refused until it has.
    execute, reply = (
        page.get_by_role("button", name="Execute"),
        page.locator(".live-responses-table"),
    )
    eventually(lambda: execute.click() or reply.count(), pause=1)
    expect(reply).to_contain_text('"name": "mt@1"')
    [entry] = site.call(f"corpora/{corpus}/leaderboard/")["systems"]
    assert (entry["human"], entry["note"]) == (False, "")


def test_a_lead_sets_a_workbooks_columns_corrects_a_reference_and_exports(site, page, write):
    rows = [["Q1 test set"], ["Raw", "Final", "Engine"], ["Guten Tag", "Good day", "Good morning"]]
    sign_in(site, page, "editor")
    page.get_by_role("link", name="Upload a corpus").click()
    page.get_by_label("Languages").fill("German-English")
    page.get_by_label("Corpus file").set_input_files(write("q1.xlsx", workbook_of(Sheet1=rows)))
    preview = page.get_by_label("Preview")
    expect(preview).to_contain_text("none of the columns")
    expect(page.get_by_label("Name")).to_have_value("")
    page.get_by_role("textbox", name="Name").fill("q1")
    for heading, role in [("Raw", "source"), ("Final", "reference"), ("Engine", "translation")]:
        before = preview.locator("fieldset").element_handle()
        preview.get_by_label(heading).select_option(label=role)
        before.wait_for_element_state("hidden")  # the next preview has replaced it
    expect(preview.locator("td")).to_have_text(rows[2])
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("[data-metric=ter] b")).to_have_text("50.00")

    page.get_by_role("link", name="Documents").click()
    page.get_by_role("link", name="block-1").click()
    page.get_by_role("link", name="Correct reference A").click()
    page.get_by_label("Reference").fill("Good morning")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("scored again by themselves")).to_be_visible()
    site.wait_for_jobs()
    page.get_by_role("link", name="Leaderboard").click()
    expect(page.locator("[data-metric=ter] b")).to_have_text("0.00")

    page.get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="TMX").click()
    assert "<seg>Good morning</seg>" in download.value.path().read_text()


def test_a_lead_trains_a_ranker_and_moves_its_threshold(site, page, data):
    year, run = ranking_data.year(data, 2018), site.installation.run
    sign_in(site, page, "publisher")
    for name, span in {"old": slice(400), "new": slice(400, 600)}.items():
        columns = year.source[span], year.reference[span], year.ranked[span]
        rows = [
            json.dumps({"source": s, "reference": r, "translations": {"mt": t}})
            for s, r, t in zip(*columns, strict=True)
        ]
        run(
            "import",
            "corpus",
            name,
            "-",
            "-l",
            "de-en",
            "--project",
            "publisher",
            stdin="\n".join(rows),
        )
    page.goto("/admin/ranker/new/")
    page.get_by_label("Name").fill("news")
    page.get_by_label("mt@1 on old").check()
    page.get_by_role("button", name="Train").click()
    site.wait_for_jobs()
    page.get_by_role("link", name="Rankers").click()
    page.get_by_role("link", name="news@1").click()
    page.get_by_label("Version").select_option(label="mt@1 on new")
    page.get_by_role("button", name="Rank", exact=True).click()
    expect(page.locator("#decision")).to_contain_text("5 of 20 documents are accepted")
    page.get_by_label("Accept the top share").fill("50")
    expect(page.locator("output")).to_contain_text("Top 50%: 10 accepted")
    page.get_by_role("button", name="Set this threshold").click()
    expect(page.locator("#ranked .tag.done")).to_have_count(10)
    ranked = site.installation.json("rank", "news", "--on", "new:mt", "--project", "publisher")
    assert [one["accepted"] for one in ranked["documents"]] == [True] * 10 + [False] * 10


def test_a_lead_confirms_a_doubtful_upload_then_moves_renames_and_deletes_it(site, page, write):
    reference = write("reference.txt", ["the cat sat down", "it rained"])
    corpus = site.import_corpus("amender", languages="de-en", references=reference.open("rb"))
    site.submit(corpus, "mt@1", io.BytesIO(b"a cat sat\nrain\n"))
    sign_in(site, page, "amender")
    page.get_by_role("link", name="Upload a version").click()
    page.get_by_label("Translations").set_input_files(reference)
    with page.expect_response(lambda reply: 'name="anyway" checked' in reply.text()):
        page.get_by_label("Store it anyway").check()
    page.get_by_label("System").fill("mt")
    page.get_by_label("Version").fill("2")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text("very text of a reference")).to_be_visible()

    page.get_by_role("link", name="Versions").first.click()
    page.get_by_role("link", name="mt@2").click()
    page.get_by_label("Label").fill("oracle")
    page.get_by_label("Comes after").select_option("")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#result_list tbody th")).to_have_text(["mt@1", "mt@oracle"])

    page.locator("#result_list").get_by_role("link", name="mt@oracle").click()
    page.get_by_role("link", name="Delete version").click()
    expect(page.locator("#goes")).to_contain_text("Translations: 2")
    page.get_by_role("button", name="Delete").click()
    expect(page.locator("#result_list tbody th")).to_have_text(["mt@1"])
