"""From public files to a comparison and a calibration, by command and in a browser."""

from playwright.sync_api import expect

from tests.processes.test_browser import sign_in
from tests.processes.test_published_scores import upload


def test_mqm_by_command_and_then_in_a_browser(site, page, data):
    def run(*arguments, **options):
        return site.installation.json(*arguments, "--project", "analyst", **options)

    run("import", "corpus", "ted", data / "mqm-ted-en-de/mqm_ted_ende.tsv", "-l", "en-de")
    worse = run("compare", "ted", "Facebook-AI", "Nemo", "--fail-if-worse", "mqm", status=1)
    assert round(worse["criteria"]["mqm"]["delta"], 2) == 1.08  # published: 2.14 less 1.06
    assert (
        run("compare", "ted", "Nemo", "Facebook-AI", "--fail-if-worse", "bleu")["changed_segments"]
        > 300
    )
    rows = {(row["metric"], row["level"]): row for row in run("correlate", "ted")["correlations"]}
    assert (rows["bleu", "system"]["n"], rows["bleu", "segment"]["n"]) == (13, 13 * 529)
    assert rows["ter", "system"]["pearson"] > 0

    sign_in(site, page, "analyst")
    page.get_by_role("link", name="ted").first.click()
    page.get_by_role("link", name="Compare").click()
    page.locator("select[name=old]").select_option("Nemo@1")
    page.wait_for_url("**old=Nemo**")
    page.locator("select[name=new]").select_option("Facebook-AI@1")
    expect(page.locator("[data-measure=mqm]")).to_contain_text("better")
    page.get_by_label("Search the segments").fill("Universum")
    page.keyboard.press("Enter")
    page.wait_for_url("**search=Universum**")
    expect(page.locator("table.segment").first).to_contain_text("Universum")
    expect(page.locator("table.segment ins").first).to_be_visible()
    page.get_by_role("link", name="Calibration").click()
    expect(page.locator("[data-criterion=mqm] svg").first.locator("circle")).to_have_count(13)


def test_wmt24_by_api_with_a_real_worker(site, page, data):
    folder = data / "wmt24/en-ja"
    names = {"source": "sources", "references": "references", "docs": "documents"}
    texts = {field: upload(next(folder.glob(f"{name}/*"))) for field, name in names.items()}
    corpus = site.import_corpus("japanese", languages="en-ja", **texts)
    rows = next(folder.glob("human-esa/*2.csv")).read_text().splitlines()
    for system in {row.split(",")[1] for row in rows if "tutorial" not in row} - {"refA"}:
        site.submit(corpus, system, upload(folder / f"system-outputs/{system}.txt"))
    for path in folder.glob("human-esa/*.csv"):
        site.call(f"corpora/{corpus}/import-judgments/", {"file": upload(path)})
    site.wait_for_jobs()
    site.call(f"corpora/{corpus}/calibrate/", {})
    site.wait_for_jobs()
    found = site.call(f"corpora/{corpus}/compare/?old=IKUN-C&new=Claude-3.5")
    assert (found["metrics"]["chrf"]["change"], found["criteria"]["esa"]["change"]) == (
        "better",
        "better",
    )
    sign_in(site, page, "japanese")
    page.get_by_role("link", name="japanese").first.click()
    page.get_by_role("link", name="Calibration").click()
    expect(page.locator("[data-criterion=esa] tbody tr").first).to_contain_text("n = 12")
