from typing import Any

from django.db import transaction

from evalhub.accounts.models import Project
from evalhub.core.changes import record
from evalhub.core.validation import check_fields, named
from evalhub.corpora.models import Corpus
from evalhub.engines.models import Engine
from evalhub.jobs import services as jobs
from evalhub.jobs.models import Job
from evalhub.jobs.runner import current_group
from evalhub.outbound import config
from evalhub.rankers.models import BackTranslation, Ranker
from evalhub.systems.models import Submission, System
from evalhub_client.operations import engines as declared
from scoring import InputError

SETTINGS = [option.name for option in declared.SETTINGS]


@transaction.atomic
def add_engine(project: Project, system: str, key: str = "", **settings: Any) -> Engine:
    """Give an engine to a system that has none."""
    if Engine.objects.filter(system=_locked_system(project, system)).exists():
        raise InputError(
            f"{system} has an engine already. Change that one's settings, or choose another name."
        )
    return set_engine(project, system, key, **settings)


@transaction.atomic
def set_engine(project: Project, system: str, key: str = "", **settings: Any) -> Engine:
    """Give a system an engine, or change some of its `SETTINGS`. No `key` keeps the stored one."""
    from evalhub.outbound.secrets import seal

    key = key.strip()
    owner = _locked_system(project, system)
    engine = Engine.objects.filter(system=owner).first() or Engine(system=owner)
    changed = [name for name, value in settings.items() if getattr(engine, name) != value]
    vars(engine).update(settings)
    if key or "kind" in changed or "url" in changed:  # a key never follows to a new address
        engine.sealed_key = seal(key)
    _check(engine, key)
    if key:
        changed.append("key")
    record("Changed" if engine.pk else "Added", engine, ", ".join(changed))
    engine.save()
    return engine


def _locked_system(project: Project, name: str) -> System:
    """So that of two requests at once, the second sees the first one's engine."""
    check_fields(System, name=name)
    return System.objects.select_for_update(no_key=True).get_or_create(project=project, name=name)[
        0
    ]


def _check(engine: Engine, key: str) -> None:
    from evalhub.engines.languages import chosen_codes
    from evalhub.outbound import http

    check_fields(Engine, **{name: getattr(engine, name) for name in SETTINGS})
    if problem := _problem(engine, key):
        raise InputError(f"The engine {problem}.")
    chosen_codes(engine.language_codes)
    if engine.url:
        http.check(engine.url)


def _problem(engine: Engine, key: str) -> str:
    commands = config.commands()
    if engine.system.is_human:
        return "belongs to a machine, and this system is a human translation"
    if engine.kind == "command" and engine.command not in commands:
        return f"must name a command that the server allows: {', '.join(commands) or 'none yet'}"
    if engine.kind not in ("command", "deepl") and not engine.url:
        return "needs an address"
    if engine.kind == "openai" and not engine.model:
        return "needs a model"
    if engine.kind == "deepl" and not engine.sealed_key:
        return "needs its key, again after a change of address"
    if not all("!" <= character <= "~" for character in key):
        return "cannot have that key: it has spaces or unusual characters"
    return ""


def find_engine(project: Project, system: str) -> Engine:
    if engine := Engine.objects.filter(system=named(project.systems.all(), system)).first():
        return engine
    raise InputError(f"{system} has no engine. Give it one with: evalhub engine set {system}")


def translate(
    engine: Engine,
    corpus: Corpus,
    back_from: Submission | None = None,
    *,
    afresh: bool = False,
    accept_faults: bool = False,
) -> Job:
    """Queue a run on the corpus's source, or on a version's output to translate it back."""
    _check_run(engine, corpus, back_from)
    title = f"Translate {f'{back_from} back' if back_from else corpus} with {engine}"
    arguments = {"engine": engine.pk, "corpus": corpus.pk, "back_from": back_from and back_from.pk}
    if afresh and (unfinished := engine.fetches.filter(corpus=corpus, back_from=back_from).last()):
        arguments["discard"] = unfinished.pk
    if accept_faults:
        arguments["accept_faults"] = True
    same = Job.objects.filter(kind="translate", arguments=arguments, group=current_group.get())
    if not jobs.are_kept_here() and (running := same.filter(state=Job.State.RUNNING).first()):
        return running  # a second press must not pay for the corpus twice
    return jobs.enqueue(corpus.project, "translate", title, False, **arguments)


def try_out(engine: Engine, corpus: Corpus | None = None) -> Job:
    """Queue a test. As a job it has the network and the commands that a real run would."""
    corpus = corpus or _only_corpus(engine.system.project)
    _check_run(engine, corpus)
    arguments = {"engine": engine.pk, "corpus": corpus.pk, "trial": True}
    return jobs.enqueue(
        corpus.project, "translate", f"Test {engine} on {corpus}", True, **arguments
    )


def _only_corpus(project: Project) -> Corpus:
    """Of several none is guessed, since its text would be sent away."""
    corpora = list(project.corpora.filter(has_source=True)[:20])
    if len(corpora) != 1:
        names = ", ".join(map(str, corpora)) or "none yet"
        raise InputError(f"Name a corpus to test on. With source text there are: {names}.")
    return corpora[0]


def _check_run(engine: Engine, corpus: Corpus, back_from: Submission | None = None) -> None:
    if corpus.project_id != engine.system.project_id:
        raise InputError(f"{engine} and {corpus} are in different projects.")
    if not (corpus.has_source or back_from):
        raise InputError(f"{corpus} has no source text to translate.")


def supply(ranker: Ranker, submission: Submission) -> list[Job]:
    """Queue what the ranker lacks for this version, from the engines that served its training."""
    corpus = submission.corpus
    engines = Engine.objects.filter(system__project=ranker.project_id)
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
