"""A team that uploads, corrects and deletes at random, and keeps its own record of what it did."""

import random
from collections import Counter
from dataclasses import dataclass, field

from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from evalhub.calibration import services as calibration
from evalhub.judging.models import JudgmentImport
from evalhub.metrics import primary
from evalhub.rankers import services as rankers
from evalhub.rankers.recipes import Recipe
from evalhub.reports import alerts
from evalhub.systems.models import Version
from tests.service.conftest import (
    GOOD,
    POOR,
    REFERENCE,
    SIZE,
    SOURCE,
    make_corpus,
    prefer,
    run_jobs,
)
from tests.support import as_bytes, file_of

NOT_LISTED = {
    "totals",
    "statistics blocks",
    "stored inspections",
    "stored results",
    "entrants",
    "changes",
    "jobs",
}
NOT_LISTED |= {"metrics", "choices"}  # an imported metric is listed once, for its corpus
SHARES_OF_GOOD = [0.1, 0.3, 0.5, 0.7, 0.9]


@dataclass
class Record:
    """One corpus, by ids, since names change."""

    references: dict
    outputs: dict = field(default_factory=dict)
    imports: dict = field(default_factory=dict)
    """The scores of each import, by version and segment."""
    errors: dict = field(default_factory=dict)
    """Each version's scores by the imported metric."""
    lower_is_better: bool = True


def upload(lines):
    return SimpleUploadedFile("upload.csv" if "," in lines[0] else "upload.txt", as_bytes(lines))


def row_counts():
    own = [model for model in apps.get_models() if model.__module__.startswith("evalhub.")]
    counts = {str(model._meta.verbose_name_plural): model.objects.count() for model in own}
    return Counter({name: count for name, count in counts.items() if name not in NOT_LISTED})


class Walk:
    """Every step goes through the API, and notes in `records` what it has come to."""

    def __init__(self, project, api, seed):
        self.project, self.api, self.random = project, api, random.Random(seed)
        self.records, self.serial = {}, 0
        primary.choose(project, "chrf")  # which the truth is worked out for
        known = self.add_corpus()
        for label, share in enumerate(SHARES_OF_GOOD, 1):
            self.submit(known, f"a@{label}", self.output(share))
        self.import_judgments(known, list(self.records[known.pk].outputs))
        self.submit(known, "a@6", self.output(0.2))
        rankers.train(project, "r", Recipe([f"{known}:a@3"], method="m5p"))
        run_jobs()
        self.submit(self.add_corpus(), "a@3", self.output(0.5))
        self.settle()

    def step(self):
        steps = [self.upload] * 3 + [self.delete] * 3 + [self.rename] * 2 + [self.evaluate] * 2
        steps += [self.repeat, self.correct, self.add_reference, self.move, self.judge]
        steps += [self.import_judgments, self.import_scores, self.turn_metric]
        if not self.records or self.random.random() < 0.05:
            self.add_corpus()
        corpus = self.project.corpora.get(pk=self.random.choice(sorted(self.records)))
        chosen = self.random.choice(steps) if self.records[corpus.pk].outputs else self.upload
        chosen(corpus)
        return chosen.__name__

    def settle(self):
        """What a running server does by itself, and a schedule's scoring."""
        for corpus in self.project.corpora.all():
            self.send("post", f"corpora/{corpus.pk}/rescore")
            run_jobs()
            calibration.refresh(corpus)
        run_jobs()
        while self.project.jobs.filter(reviewed=False).exists():
            alerts.look_around()

    def send(self, method, path, **body):
        as_json = {"content_type": "application/json"} if method == "patch" else {}
        reply = getattr(self.api, method)(f"/api/v1/{path}/", body, **as_json)
        assert reply.status_code < 300, reply.text
        return reply.json()

    def new_name(self):
        self.serial += 1
        return f"n{self.serial}"

    def output(self, share):
        return [(GOOD if self.random.random() < share else POOR)[n] for n in range(SIZE)]

    def some_version(self, corpus):
        return Version.objects.get(pk=self.random.choice(sorted(self.records[corpus.pk].outputs)))

    def add_corpus(self):
        name = self.new_name()
        corpus = make_corpus(self.project, name, source=file_of([f"{name} {x}" for x in SOURCE]))
        self.records[corpus.pk] = Record({corpus.references.get().pk: list(REFERENCE)})
        return corpus

    def submit(self, corpus, name, lines, **details):
        stored = self.send(
            "post", "submissions", corpus=corpus.pk, name=name, file=upload(lines), **details
        )
        self.records[corpus.pk].outputs[stored["submissions"][0]["version"]] = lines

    def upload(self, corpus):
        system = self.random.choice([*self.project.systems.values_list("name", flat=True), "b"])
        taken = corpus.submissions.filter(version__system__name=system)
        labels = {str(n) for n in range(12)} - {one.version.label for one in taken}
        dated = {"date": f"2026-01-1{self.serial % 10}"} if self.random.random() < 0.2 else {}
        lines = self.output(self.random.choice(SHARES_OF_GOOD))
        self.submit(corpus, f"{system}@{self.random.choice(sorted(labels))}", lines, **dated)

    def repeat(self, corpus):
        version = self.some_version(corpus)
        self.submit(corpus, str(version), self.records[corpus.pk].outputs[version.pk], note="again")

    def correct(self, corpus):
        references = self.records[corpus.pk].references
        if references:
            reference = corpus.references.get(pk=self.random.choice(sorted(references)))
            lines = [f"{line} today" for line in self.random.choice([POOR, REFERENCE])]
            self.send(
                "post", "references", corpus=corpus.pk, name=reference.name, file=upload(lines)
            )
            references[reference.pk] = lines

    def add_reference(self, corpus):
        lines = [f"{line} again" for line in self.random.choice([POOR, REFERENCE])]
        added = self.send(
            "post", "references", corpus=corpus.pk, name=self.new_name(), file=upload(lines)
        )
        self.records[corpus.pk].references[added["reference"]["id"]] = lines

    def rename(self, corpus):
        version = self.some_version(corpus)
        paths = {f"corpora/{corpus.pk}": "name", f"systems/{version.system_id}": "name"}
        paths[f"versions/{version.pk}"] = "label"
        path = self.random.choice(list(paths))
        self.send("patch", path, **{paths[path]: self.new_name()})

    def move(self, corpus):
        version = self.some_version(corpus)
        others = version.system.versions.exclude(pk=version.pk).values_list("pk", flat=True)
        self.send("patch", f"versions/{version.pk}", after=self.random.choice([None, *others]))

    def judge(self, corpus):
        winner, loser = self.some_version(corpus), self.some_version(corpus)
        if winner != loser:
            prefer(corpus, self.new_name(), str(winner), str(loser), sample=20)

    def import_judgments(self, corpus, versions=()):
        record = self.records[corpus.pk]
        scores = {
            (version, number): 30 + 50 * (line in GOOD) + self.random.randrange(20)
            for version in versions or [self.some_version(corpus).pk]
            for number, line in enumerate(record.outputs[version], 1)
            if versions or self.random.random() < 0.5
        }
        names = {one.pk: str(one) for one in Version.objects.all()}
        rows = [f"{names[version]},{n},j,da,{score}" for (version, n), score in scores.items()]
        table = upload(["system,segment,judge,criterion,score", *rows])
        self.send("post", f"corpora/{corpus.pk}/import-judgments", file=table)
        record.imports[JudgmentImport.objects.last().pk] = scores

    def import_scores(self, corpus):
        record, first = self.records[corpus.pk], not corpus.imported_metrics.exists()
        versions = {self.some_version(corpus) for _ in range(3)}
        rows = ["system,segment,score"]
        for version in sorted(versions, key=lambda one: one.pk):
            errors = [
                (line in POOR) + self.random.randrange(2) for line in record.outputs[version.pk]
            ]
            rows += [f"{version},{n},{value}" for n, value in enumerate(errors, 1)]
            record.errors[version.pk] = errors
        direction = {"lower_is_better": record.lower_is_better} if first else {}
        self.send(
            "post",
            f"corpora/{corpus.pk}/import-scores",
            metric="errors",
            file=upload(rows),
            **direction,
        )

    def turn_metric(self, corpus):
        record = self.records[corpus.pk]
        for metric in corpus.imported_metrics.all():
            self.send(
                "patch", f"imported-metrics/{metric.pk}", higher_is_better=record.lower_is_better
            )
            record.lower_is_better = not record.lower_is_better

    def evaluate(self, corpus):
        ranker = self.project.rankers.get()
        if self.records[corpus.pk].references and corpus.name != ranker.trained_on[0]["corpus"]:
            submission = corpus.submissions.get(version=self.some_version(corpus))
            self.send("post", "evaluations", ranker=ranker.pk, submission=submission.pk)

    def delete(self, corpus):
        version = self.some_version(corpus)
        kinds = {
            "corpora": [corpus],
            "systems": [version.system],
            "versions": [version],
            "submissions": corpus.submissions.filter(version=version),
            "references": corpus.references.all(),
            "imported-metrics": corpus.imported_metrics.all(),
            "campaigns": corpus.campaigns.all(),
            "judgment-imports": JudgmentImport.objects.filter(campaign__corpus=corpus),
        }
        kind = self.random.choice([kind for kind, rows in kinds.items() if rows])
        self.delete_as_listed(kind, self.random.choice(list(kinds[kind])))

    def delete_as_listed(self, kind, row):
        path, before = f"{kind}/{row.pk}", row_counts()
        listed = self.send("get", f"{path}/deletion")
        query = f"key={listed['key']}&judgments={listed['goes'].get('judgments', 0)}"
        status = self.api.delete(f"/api/v1/{path}/?{query}").status_code
        gone = before - row_counts()
        if listed["refusal"]:
            assert (status, gone) == (400, {})
            return
        if kind == "judgment-imports":
            del gone["campaigns"]  # the last import takes the campaign that only held it
        assert (status, gone) == (204, listed["goes"] | {str(row._meta.verbose_name_plural): 1})
        self.forget_what_has_gone()

    def forget_what_has_gone(self):
        self.records = {one.pk: self.records[one.pk] for one in self.project.corpora.all()}
        for corpus in self.project.corpora.all():
            record = self.records[corpus.pk]
            record.references = only(record.references, corpus.references.values_list("pk"))
            record.outputs = only(record.outputs, corpus.submissions.values_list("version"))
            record.imports = only(record.imports, JudgmentImport.objects.values_list("pk"))
            scored = corpus.submissions.filter(corpus__imported_metrics__isnull=False)
            record.errors = only(record.errors, scored.values_list("version"))


def only(entries, ids):
    return {key: value for key, value in entries.items() if (key,) in set(ids)}
