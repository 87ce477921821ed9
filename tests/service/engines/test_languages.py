import pytest

from evalhub.engines import services
from evalhub.engines.connectors import CONNECTORS
from evalhub.engines.models import Engine
from scoring import InputError
from scoring.text.languages import standard_tag
from tests.service.conftest import make_corpus
from tests.service.engines.support import KEY, deepl, output, texts_in, translate


def connector(kind, source="en", target="de", **settings):
    engine = Engine(kind=kind, **settings)
    return CONNECTORS[kind](engine, standard_tag(source), standard_tag(target))


def cases(**by_kind):
    return [(kind, *one.split("=")) for kind, text in by_kind.items() for one in text.split()]


@pytest.mark.parametrize(
    ("kind", "tag", "code"),
    cases(
        deepl="fr-CA=fr-CA fr-FR=fr es-MX=es-419 es-ES=es prs=prs pes=fa tl=tl no=nb cmn=zh-Hans "
        "arb=ar zh-TW=zh-Hant de-CH=de-CH en=en-US en-GB=en-GB pt=pt-PT pt-BR=pt-BR kmr=kmr",
        libretranslate="tl=tl no=nb cmn=zh-Hans cmn-Hant=zh-Hant arb=ar pt-BR=pt-BR pt-PT=pt "
        "en-US=en ja-JP=ja",
        apy="tl=tgl no=nob cmn=zho arb=ara kmr=kmr pt-BR=por_BR ca-valencia=cat_valencia",
        openai="prs=Dari",
    ),
)
def test_a_target_is_asked_for_by_the_services_own_code(kind, tag, code):
    assert connector(kind, target=tag).target == code


@pytest.mark.parametrize(
    ("kind", "tag", "code"),
    cases(
        deepl="fr-CA=fr prs=prs tl=tl no-NO=nb cmn-Hant=zh arb=ar de-AT=de",
        libretranslate="fr-CA=fr zh-TW=zh-Hant tl=tl",
        apy="es-MX=spa",
    ),
)
def test_a_source_may_be_of_any_variety(kind, tag, code):
    assert connector(kind, source=tag).source == code


@pytest.mark.parametrize(
    ("kind", "tag", "nearest"),
    cases(
        deepl="de-AT=de en-CA=en-US ar-EG=ar sr-Latn=sr ca-valencia=ca",
        libretranslate="fr-CA=fr es-MX=es prs=fa en-GB=en",
    ),
)
def test_a_variety_that_a_service_lacks_is_refused_with_the_way_out(kind, tag, nearest):
    with pytest.raises(InputError, match=f"has no .* such as {standard_tag(tag)}={nearest}\\.$"):
        connector(kind, target=tag)


def test_another_variety_stands_in_only_once_the_engine_says_so(project, mock):
    mock.answer = deepl
    corpus = make_corpus(project, **texts_in("en:de-AT", ["January"]))
    engine = services.set_engine(project, "mt", KEY, kind="deepl", url=mock.url)
    assert (translate(engine, corpus).state, mock.requests) == ("failed", [])
    translate(services.set_engine(project, "mt", language_codes="de-at = de"), corpus)
    assert mock.requests[0].json["target_lang"] == "DE"


@pytest.mark.parametrize("codes", ["de-AT", "de-AT=", "nonsense=de"])
def test_language_codes_that_cannot_be_read_are_refused(project, model, codes):
    with pytest.raises(InputError):
        services.set_engine(project, "mt", language_codes=codes)


def test_apy_is_not_left_to_fall_back_to_the_plain_language(project, mock):
    pairs = [{"sourceLanguage": "spa", "targetLanguage": "por"}]
    mock.answer = lambda request: (200, {"responseData": pairs})
    engine = services.set_engine(project, "mt", kind="apy", url=mock.url)
    job = translate(engine, make_corpus(project, **texts_in("es:pt-BR", ["hola"])))
    assert "has no Portuguese (Brazil)" in job.reason
    assert [request.path for request in mock.requests] == ["/listPairs"]


@pytest.mark.parametrize(
    ("target", "expected"), [("pt-BR", ["bb"]), ("pt", ["pp"]), ("pt-AO", None), ("zh", None)]
)
def test_a_command_for_one_variety_does_not_serve_another(project, configure, target, expected):
    configure('[commands.x]\nen-pt-BR = "tr a b"\nen-pt-PT = "tr a p"\nen-zh-Hant = "cat"')
    corpus = make_corpus(project, **texts_in(f"en:{target}", ["aa"]))
    job = translate(services.set_engine(project, "mt", kind="command", command="x"), corpus)
    assert (output(corpus) if job.state == "done" else None) == expected
