"""TrustRank (Soricut and Echihabi, 2010): ranks translations that have no reference."""

from scoring.ranking.documents import Documents
from scoring.ranking.language_model import LanguageModel
from scoring.ranking.ranker import Ranker, train
from scoring.ranking.study import HeldOut
from scoring.ranking.thresholds import Promise
from scoring.ranking.training_set import Labelled, Quality

__all__ = [
    "Documents",
    "HeldOut",
    "Labelled",
    "LanguageModel",
    "Promise",
    "Quality",
    "Ranker",
    "train",
]
