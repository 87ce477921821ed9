"""`evalhub list`, `rename`, `edit` and `delete`."""

from argparse import Namespace
from typing import Any

from evalhub_client.api import Record
from evalhub_client.cli.arguments import Commands, add_command, add_group, values_of
from evalhub_client.cli.output import present, present_rows, say
from evalhub_client.cli.questions import ask, has_a_person
from evalhub_client.client import Client
from evalhub_client.errors import Refused
from evalhub_client.operations import amending as declared
from evalhub_client.operations.files import DIRECTION, READING

_LISTS = {
    "projects": {"name": "Project", "description": "Description"},
    "corpora": {
        "name": "Corpus",
        "source_language": "From",
        "target_language": "Into",
        "segment_count": "Segments",
        "document_count": "Documents",
        "description": "Description",
    },
    "systems": {"name": "System", "is_human": "Human", "description": "Description"},
    "versions": {"name": "Version", "date": "Date", "note": "Note"},
    "campaigns": {"name": "Campaign", "state": "State"},
}
_DELETABLE = {
    "corpus": "a corpus, with its translations and scores",
    "system": "a system, with all its versions",
    "version": "a version, on every corpus",
    "ranker": "one version of a ranker",
    "project": "a project, with all that is in it",
}
_DELETABLE_IN_A_CORPUS = {
    "submission": "a version's translations of one corpus",
    "reference": "one of a corpus's references",
    "metric": "an imported metric, with its scores",
    "campaign": "a campaign, with its judgments",
    "import": "one import of judgments, by its number or its file's name",
}


def add_to(commands: Commands) -> None:
    group = add_group(commands.top, "list", f"list {', '.join(_LISTS)}")
    for what in _LISTS:
        add_command(group, what, list_rows, f"list {what}").set_defaults(what=what)
    group.choices["versions"].add_argument("corpus", nargs="?", help="only those that are on it")
    group.choices["campaigns"].add_argument("corpus")

    group = add_group(commands.top, "rename", "rename a corpus, system, version or project")
    for what in ("corpus", "system", "version", "project"):
        add_command(group, what, rename, f"rename a {what}", "old", "new").set_defaults(what=what)
    _add_edits(commands)
    _add_deletions(commands)


def _add_edits(commands: Commands) -> None:
    group = add_group(commands.top, "edit", "correct a corpus, system, version or metric")
    add = add_command(
        group, "corpus", edit_corpus, "correct one", "corpus", options=declared.EDIT_CORPUS
    ).add_argument
    add("--glossary-of", metavar="SYSTEM@VERSION", help="hold all versions to it, for Terms")
    add("--exclude", default="", metavar="SEGMENTS", help="keep out of scores, such as 1,5-7")
    add("--include", default="", metavar="SEGMENTS", help="score them again")
    add_command(group, "system", edit_system, "correct one", "system", options=declared.EDIT_SYSTEM)
    parser = add_command(
        group,
        "version",
        edit_version,
        "correct or move one",
        "version",
        options=declared.EDIT_VERSION,
    )
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--after", metavar="LABEL", help="move it to just after that version")
    place.add_argument("--first", action="store_true", help="move it to the start")
    add_command(
        group,
        "metric",
        edit_metric,
        "correct an imported one",
        "corpus",
        "metric",
        options=[DIRECTION, READING],
    )


def _add_deletions(commands: Commands) -> None:
    group = add_group(commands.top, "delete", "delete something, after a list of what goes with it")
    for what, summary in (_DELETABLE | _DELETABLE_IN_A_CORPUS).items():
        parser = add_command(group, what, delete, f"delete {summary}")
        parser.set_defaults(what=what, corpus=None)
        if what in _DELETABLE_IN_A_CORPUS:
            parser.add_argument("corpus")
        parser.add_argument("name")
        parser.add_argument("--yes", action="store_true", help="do not ask")


def list_rows(hub: Client, arguments: Namespace) -> None:
    scope = [arguments.corpus] if "corpus" in arguments else []
    rows = getattr(hub, arguments.what)(*scope)
    present_rows(arguments, arguments.what, rows, _LISTS[arguments.what])


def rename(hub: Client, arguments: Namespace) -> None:
    old = arguments.old
    new = arguments.new
    match arguments.what:
        case "corpus":
            edited = hub.edit_corpus(old, name=new)
        case "system":
            edited = hub.edit_system(old, name=new)
        case "version":
            if "@" not in old:
                raise Refused(f"Name the version in full, as {old}@LABEL.")
            edited = hub.edit_version(old, label=new.removeprefix(f"{old.partition('@')[0]}@"))
        case _:
            hub.project = old
            edited = hub.rename_project(new)
    _show(arguments, edited)


def _show(arguments: Namespace, edited: Record, **more: Any) -> None:
    name = edited["name"]
    changed = edited["changed"]
    fields = ", ".join(changed).replace("_", " ")
    text = f"Changed {name}: {fields}." if changed else f"Nothing about {name} has changed."
    present(arguments, {"name": name, "changed": changed, **more}, text)


def edit_corpus(hub: Client, arguments: Namespace) -> None:
    exclusions = None
    if arguments.exclude or arguments.include:
        exclusions = hub.exclude(arguments.corpus, [arguments.exclude], [arguments.include])
    edited = hub.edit_corpus(arguments.corpus, arguments.glossary_of, **values_of(arguments))
    if exclusions is None:
        _show(arguments, edited)
        return
    if exclusions["changed"]:
        edited["changed"].append("exclusions")
    _show(arguments, edited, excluded=exclusions["excluded"])
    say(f"Excluded from scores: {exclusions['ranges'] or 'none'}.")


def edit_system(hub: Client, arguments: Namespace) -> None:
    _show(arguments, hub.edit_system(arguments.system, **values_of(arguments)))


def edit_version(hub: Client, arguments: Namespace) -> None:
    edited = hub.edit_version(
        arguments.version, arguments.after, arguments.first, **values_of(arguments)
    )
    _show(arguments, edited, order=edited["order"])
    system = edited["name"].partition("@")[0]
    say(f"The versions of {system}, oldest first: {', '.join(edited['order'])}.")


def edit_metric(hub: Client, arguments: Namespace) -> None:
    changes = values_of(arguments)
    if all(value is None for value in changes.values()):
        raise Refused("Give --lower-is-better or --higher-is-better, or say what it reads.")
    edited = hub.edit_metric(arguments.corpus, arguments.metric, **changes)
    better = "higher" if edited["higher_is_better"] else "lower"
    reads = "the reference" if edited["reads_reference"] else "no reference"
    text = f"{edited['name']} reads {reads}, and {better} is better."
    present(arguments, {"name": edited["name"], "changed": edited["changed"]}, text)


def delete(hub: Client, arguments: Namespace) -> None:
    if arguments.what == "project":
        hub.project = arguments.name
    confirm_and_delete(
        hub, arguments, hub.deletion(arguments.what, arguments.name, arguments.corpus)
    )


def confirm_and_delete(hub: Client, arguments: Namespace, found: Record) -> None:
    goes = ", ".join(f"{things}: {count:,}" for things, count in found["goes"].items())
    say(f"With {found['what']} go {goes}." if goes else f"Only {found['what']} goes.")
    say(*found["effects"])
    if not arguments.yes:
        if not has_a_person():
            raise Refused("Nothing was deleted. To delete all that for good, add --yes.")
        ask("Delete all that for good?")
    hub.delete(found)
    present(
        arguments, {"deleted": found["what"], "goes": found["goes"]}, f"Deleted {found['what']}."
    )
