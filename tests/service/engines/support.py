"""What the tests of engines share."""

from evalhub.corpora.columns import texts_at
from evalhub.engines import services
from tests.service.conftest import make_corpus, run_jobs
from tests.support import file_of

KEY = "very-secret:fx"
SPANISH = ["la casa", "roja", "", "Pulse <b>Intro</b> & [x] ^a$ /b", "la casa"]


def translate(engine, corpus, **options):
    return finished(services.translate(engine, corpus, **options))


def finished(job):
    run_jobs()
    job.refresh_from_db()
    return job


def output(corpus):
    return texts_at(corpus.submissions.last().texts.all(), range(1, corpus.segment_count + 1))


def texts_in(languages, lines, references=()):
    return {
        "source": file_of(lines),
        "references": references,
        "docs": None,
        "languages": languages,
    }


def spanish(project, name="es", lines=SPANISH, references=()):
    return make_corpus(project, name, **texts_in("es-en", lines, references))


def deepl(request):
    return 200, {"translations": [{"text": text.upper()} for text in request.json["text"]]}
