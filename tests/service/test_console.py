from evalhub.corpora.services import configure
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.reports.alerts import look_around
from evalhub.systems.forms import MetadataField
from tests.service.conftest import GOOD, POOR, run_jobs, submit


def attention(pages):
    return [text for _, text, _ in pages.get("/admin/").context["attention"]]


def test_the_home_page_asks_for_attention_until_the_matter_is_settled(corpus, pages):
    submit(corpus, "mt@1", GOOD)
    submit(corpus, "mt@2", POOR)
    look_around()
    assert [text[:29] for text in attention(pages)] == ["cats: mt@2 is worse than mt@1"]
    submit(corpus, "mt@3", GOOD)
    assert "mt@3 is better than mt@2" in pages.get("/admin/").text
    assert attention(pages) == []
    configure(corpus, lowercase=True)
    Job.objects.update(state="failed", reason="No luck.")
    assert attention(pages)[-2:] == [
        "Score mt@1 on cats failed: No luck.",
        "Some scores of cats are stale.",
    ]
    for job in Job.objects.all():
        jobs.retry(job)
    run_jobs()
    assert attention(pages) == []


def test_metadata_is_edited_as_lines_and_comes_back_as_it_was():
    field, metadata = (
        MetadataField(),
        {"commit": "4f2a", "beam": 4, "id": "007", "n": "4", "a=b": "x\ny", "l": [1]},
    )
    lines = field.prepare_value(metadata)
    assert lines.startswith("commit = 4f2a\nbeam = 4\n")
    assert field.clean(lines) == metadata
