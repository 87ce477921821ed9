"""The metrics that are enabled on a corpus, and the inputs that their current scores name."""

from functools import cached_property

from evalhub.core.fingerprints import fingerprint
from evalhub.core.memo import once_a_read
from evalhub.corpora.models import Corpus
from evalhub.metrics import catalogue
from evalhub.scores import imported
from evalhub.scores.fitted import Fitted
from evalhub.scores.models import ImportedMetric
from evalhub.systems import glossaries
from scoring import InputError, Metric, Options
from scoring.metrics.chrf import Chrf
from scoring.metrics.declarations import Reads
from scoring.stats import units


class EnabledMetrics:
    """From one reading of the corpus's choices. No text is read."""

    def __init__(self, corpus: Corpus, options: Options | None = None) -> None:
        self.corpus = corpus
        self.glossary = glossary_version(corpus)
        self.rows = {row.name: row for row, enabled in catalogue.entries_for(corpus) if enabled}
        self.computed: dict[str, Metric] = {}
        options = options or corpus.options()
        for name, row in self.rows.items():
            metric = catalogue.create(row, options)
            if metric and (self.glossary or Reads.GLOSSARY not in metric.reads):
                self.computed[name] = metric
        self.fitted = {name: Fitted(row) for name, row in self.rows.items() if row.is_fitted}

    def metrics(self) -> dict[str, Metric]:
        imports = {row.name: imported.metric_of(row) for row in self._imports}
        return self.computed | imports | self.fitted

    def usable(self) -> dict[str, Metric]:
        """Those that can have scores here."""
        inputs = self.current_inputs()
        return {name: metric for name, metric in self.metrics().items() if name in inputs}

    def named(self, name: str) -> Metric:
        metrics = self.metrics()
        if not metrics and name == Chrf.name:
            return Chrf()  # so that pages open, with no scores
        if name.lower() not in metrics:
            known = ", ".join(metrics)
            raise InputError(f"{self.corpus} has no metric {name!r}. Choose from: {known}.")
        return metrics[name.lower()]

    def computable(self) -> list[Metric]:
        return [metric for metric in self.computed.values() if not self.lacking_text(metric)]

    def lacking_text(self, metric: Metric) -> str:
        """What the metric reads and the corpus has not, if anything."""
        has = {
            Reads.SOURCE: self.corpus.has_source,
            Reads.REFERENCE: self.corpus.has_references,
            Reads.GLOSSARY: self.glossary is not None,
        }
        return next((text for text in Reads if text in metric.reads and not has[text]), "")

    @cached_property
    def computed_inputs(self) -> dict[str, str]:
        return {metric.name: self._inputs(metric) for metric in self.computable()}

    @cached_property
    def imported_inputs(self) -> dict[str, str]:
        return imported.inputs_by_name(self.corpus, self._imports, self.corpus.exclusion_digest)

    def current_inputs(self) -> dict[str, str]:
        """With the imported and the fitted metrics."""
        inputs = self.computed_inputs | self.imported_inputs
        return inputs | {
            name: metric.inputs(self.corpus, inputs)
            for name, metric in self.fitted.items()
            if not metric.lacking(inputs)
        }

    @cached_property
    def _imports(self) -> list[ImportedMetric]:
        names = [name for name, row in self.rows.items() if row.is_imported]
        return list(self.corpus.imported_metrics.filter(name__in=names)) if names else []

    def _inputs(self, metric: Metric) -> str:
        corpus = self.corpus
        texts = corpus.fingerprint
        if Reads.REFERENCE not in metric.reads:
            texts = fingerprint(corpus.source_digest, "no references", corpus.exclusion_digest)
        parts: list[object] = [texts, corpus.background_digest, metric.name, _signature(metric)]
        if Reads.GLOSSARY in metric.reads:
            parts.append(self.glossary)
        if not self.rows[metric.name].is_default:  # its name may once have been another kind's
            parts.append(self.rows[metric.name].kind)
        # The rule is added last, so that a migration can carry stored scores over to a new one.
        return fingerprint(fingerprint(*parts), units.RULE)


@once_a_read
def enabled_on(corpus: Corpus) -> EnabledMetrics:
    return EnabledMetrics(corpus)


def glossary_version(corpus: Corpus) -> int | None:
    """All versions are held to one glossary, or their `terms` could not be compared."""
    version = glossaries.chosen_for(corpus)
    return version.pk if version else None


def _signature(metric: Metric) -> str:
    try:
        return metric.signature("")
    except Exception:  # its job fails in the same way, and tells why
        return ""
