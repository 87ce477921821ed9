"""The endpoints that have both an app's records and their uploads and downloads."""

from evalhub.corpora import api as corpora
from evalhub.exchange import api as exchange
from evalhub.rankers import api as rankers
from evalhub.systems import api as systems


class CorpusViewSet(corpora.CorpusViewSet, exchange.CorpusFiles):
    """Test sets."""


class ReferenceViewSet(corpora.ReferenceViewSet, exchange.ReferenceFiles):
    """A corpus's reference translations."""


class SubmissionViewSet(systems.SubmissionViewSet, exchange.SubmissionFiles):
    """What one version made of one corpus."""


class RankingViewSet(rankers.RankingViewSet, exchange.RankingFiles):
    """What a ranker says of one version's documents."""
