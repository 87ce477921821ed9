"""Machine-translation metrics and their statistics. Text in, numbers out; no Django.

>>> import scoring
>>> result = scoring.score(["the cat sat down"], [["the cat sat down"]], "chrf")
>>> result.score
100.0
"""

from scoring.errors import InputError
from scoring.evaluation import Result, evaluate, on_shared_segments, score
from scoring.metrics.base import Metric, SegmentResult
from scoring.metrics.declarations import Setting
from scoring.metrics.registry import metric_classes
from scoring.options import Background, Options
from scoring.spans import Span
from scoring.stats.clusters import rank_clusters
from scoring.stats.resampling import paired_bootstrap, paired_randomisation
from scoring.testset import Batch, TestSet

__all__ = [
    "Background",
    "Batch",
    "InputError",
    "Metric",
    "Options",
    "Result",
    "SegmentResult",
    "Setting",
    "Span",
    "TestSet",
    "evaluate",
    "metric_classes",
    "on_shared_segments",
    "paired_bootstrap",
    "paired_randomisation",
    "rank_clusters",
    "score",
]
