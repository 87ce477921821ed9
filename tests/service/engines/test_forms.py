import pytest
from lxml import html

from evalhub.engines import services
from evalhub.engines.models import Engine
from evalhub.jobs.models import Job
from evalhub.outbound.secrets import unseal
from tests.servers import chat_reply
from tests.service.engines.support import KEY, output, spanish, translate


@pytest.mark.parametrize("path", ["/api/v1/engines/", "/admin/engine/new/"])
def test_a_new_engine_with_a_used_name_is_refused(project, pages, mock, model, path):
    before = Engine.objects.values().get()
    body = {"project": project.pk, "system": " mt", "kind": "apy", "url": f"{mock.url}/other"}
    assert "mt has an engine already" in pages.post(path, body).text
    assert Engine.objects.values().get() == before


def test_an_older_tab_changes_only_what_was_edited_in_it(project, pages, mock, model):
    path = f"/admin/engine/{model.pk}/settings/"
    [form] = html.fromstring(pages.get(path).text).xpath("//form[.//*[@name='url']]")
    services.set_engine(project, "mt", KEY, url=f"{mock.url}/new")
    pages.post(path, dict(form.form_values()) | {"model": "larger"})
    model.refresh_from_db()
    assert (model.model, model.url, unseal(model.sealed_key)) == ("larger", f"{mock.url}/new", KEY)


def test_the_corpus_that_was_tested_stays_chosen(pages, model, corpus, phrases):
    body = {"corpus": phrases.pk, "test": "yes"}
    shown = html.fromstring(pages.post(f"/admin/engine/{model.pk}/", body, follow=True).text)
    assert shown.xpath("//select[@name='corpus']")[0].value == str(phrases.pk)


def test_pressing_translate_again_during_a_run_queues_no_second(model, phrases):
    first = services.translate(model, phrases)
    Job.objects.update(state=Job.State.RUNNING)
    assert services.translate(model, phrases) == first


def test_a_new_run_is_the_newest_version_though_an_earlier_one_was_deleted(mock, model, project):
    corpus = spanish(project, lines=["hola"])
    for reply in ("one", "two", "three"):
        mock.answer = lambda request, reply=reply: chat_reply(reply)
        translate(model, corpus)
        if reply == "two":
            model.system.versions.first().delete()
    assert output(corpus) == ["three"]
