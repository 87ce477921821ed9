from typing import Any

from django.db import transaction

from evalhub.accounts.changes import record
from evalhub.accounts.models import Project
from evalhub.accounts.validation import check_fields, named
from evalhub.corpora.models import Corpus
from evalhub.engines.models import Engine
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.outbound import config
from evalhub.rankers.models import BackTranslation, Ranker
from evalhub.systems.models import Submission, System
from scoring import InputError

SETTINGS = ("kind", "command", "url", "model", "prompt", "requests_per_minute")


@transaction.atomic
def set_engine(project: Project, system: str, key: str = "", **settings: Any) -> Engine:
    """Give a system an engine, or change some of its `SETTINGS`. No `key` keeps the stored one."""
    from evalhub.outbound.secrets import seal

    check_fields(System, name=system)
    owner = project.systems.get_or_create(name=system)[0]
    engine = Engine.objects.filter(system=owner).first() or Engine(system=owner)
    destination, changed = (
        (engine.kind, engine.url),
        [n for n, v in settings.items() if getattr(engine, n) != v],
    )
    vars(engine).update(settings)
    if key.strip() or destination != (
        engine.kind,
        engine.url,
    ):  # a key never follows to a new address
        engine.sealed_key = seal(key.strip())
    _check(engine, key.strip())
    record("Changed" if engine.pk else "Added", engine, ", ".join(changed + ["key"] * bool(key)))
    engine.save()
    return engine


def _check(engine: Engine, key: str) -> None:
    from evalhub.outbound import http

    check_fields(Engine, **{name: getattr(engine, name) for name in SETTINGS})
    kind, commands = Engine.Kind, config.commands()
    problems = {
        "belongs to a machine, and this system is a human translation": engine.system.is_human,
        f"must name a command that the server allows: {', '.join(commands) or 'none yet'}": (
            engine.kind == kind.COMMAND and engine.command not in commands
        ),
        "needs an address": engine.kind not in (kind.COMMAND, kind.DEEPL) and not engine.url,
        "needs a model": engine.kind == kind.OPENAI and not engine.model,
        "needs its key, again after a change of address": engine.kind == kind.DEEPL
        and not engine.sealed_key,
        "cannot have that key: it has spaces or unusual characters": not all(
            "!" <= c <= "~" for c in key
        ),
    }
    for problem, found in problems.items():
        if found:
            raise InputError(f"The engine {problem}.")
    if engine.url:
        http.check(engine.url)


def find_engine(project: Project, system: str) -> Engine:
    if engine := Engine.objects.filter(system=named(project.systems.all(), system)).first():
        return engine
    raise InputError(f"{system} has no engine. Give it one with: evalhub engine set {system}")


def translate(engine: Engine, corpus: Corpus, back_from: Submission | None = None) -> Job:
    """Queue a run on the corpus's source, or on a version's output to translate it back."""
    if corpus.project_id != engine.system.project_id:
        raise InputError(f"{engine} and {corpus} are in different projects.")
    if not (corpus.has_source or back_from):
        raise InputError(f"{corpus} has no source text to translate.")
    title = f"Translate {f'{back_from} back' if back_from else corpus} with {engine}"
    arguments = {"engine": engine.pk, "corpus": corpus.pk, "back_from": back_from and back_from.pk}
    return jobs.enqueue(corpus.project, "translate", title, False, **arguments)


def supply(ranker: Ranker, submission: Submission) -> list[Job]:
    """Queue what the ranker lacks for this version, from the engines that served its training."""
    corpus, engines = submission.corpus, Engine.objects.filter(system__project=ranker.project_id)
    others = {
        name.partition("@")[0]
        for one in ranker.trained_on
        for name in one.get("pseudo_references", ())
    }
    lacking = engines.filter(system__name__in=others).exclude(
        system__versions__submissions__corpus=corpus
    )
    queued = [translate(engine, corpus) for engine in lacking]
    back = engines.filter(system__name=ranker.trained_on[0]["back_translator"]).first()
    if back and not BackTranslation.objects.filter(submission=submission).exists():
        queued.append(translate(back, corpus, submission))
    return queued
