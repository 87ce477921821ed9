"""The API's paths. A command on a local home loads these, and none of the pages."""

from rest_framework.routers import SimpleRouter

from evalhub.accounts import api as accounts
from evalhub.calibration import api as calibration
from evalhub.comparing import api as comparing
from evalhub.corpora import api as corpora
from evalhub.engines import api as engines
from evalhub.exchange import api as exchange
from evalhub.jobs import api as jobs
from evalhub.judging import api as judging
from evalhub.lookup import LookupViewSet
from evalhub.metrics import api as metrics
from evalhub.rankers import api as rankers
from evalhub.reports import api as reports
from evalhub.schedules import api as schedules
from evalhub.scores import api as scores
from evalhub.systems import api as systems


class CorpusViewSet(corpora.CorpusViewSet, exchange.CorpusFiles):
    """Test sets."""


class ReferenceViewSet(corpora.ReferenceViewSet, exchange.ReferenceFiles):
    """A corpus's reference translations."""


class SubmissionViewSet(systems.SubmissionViewSet, exchange.SubmissionFiles):
    """What one version made of one corpus."""


class RankingViewSet(rankers.RankingViewSet, exchange.RankingFiles):
    """What a ranker says of one version's documents."""


api = SimpleRouter()
api.register("lookup", LookupViewSet, "lookup")
api.register("projects", accounts.ProjectViewSet)
api.register("members", accounts.MemberViewSet)
api.register("users", accounts.UserViewSet)
api.register("tokens", accounts.TokenViewSet)
api.register("jobs", jobs.JobViewSet)
api.register("corpora", CorpusViewSet)
api.register("corpora", scores.CorpusResultsViewSet, "corpus-results")
api.register("references", ReferenceViewSet)
api.register("corrections", corpora.CorrectionViewSet)
api.register("systems", systems.SystemViewSet)
api.register("systems", scores.SystemResultsViewSet, "system-results")
api.register("versions", systems.VersionViewSet)
api.register("submissions", SubmissionViewSet)
api.register("submissions", scores.TermsViewSet, "terms")
api.register("campaigns", judging.CampaignViewSet)
api.register("judgment-imports", judging.JudgmentImportViewSet)
api.register("judges", judging.JudgeViewSet)
api.register("corpora", judging.CorpusJudgmentsViewSet, "corpus-judging")
api.register("corpora", comparing.ComparisonViewSet, "corpus-comparing")
api.register("corpora", calibration.CalibrationViewSet, "corpus-calibration")
api.register("rankers", rankers.RankerViewSet)
api.register("rankers", engines.RankerInputsViewSet, "ranker-inputs")
api.register("evaluations", rankers.EvaluationViewSet)
api.register("rankings", RankingViewSet)
api.register("engines", engines.EngineViewSet)
api.register("schedules", schedules.ScheduleViewSet)
api.register("runs", schedules.RunViewSet)
api.register("reports", reports.ReportViewSet)
api.register("notices", reports.NoticeViewSet)
api.register("recipients", reports.RecipientViewSet)
api.register("changes", accounts.ChangeViewSet)
api.register("scores", scores.ScoreViewSet)
api.register("imported-metrics", scores.ImportedMetricViewSet)
api.register("project-metrics", metrics.ProjectMetricViewSet)
api.register("primary-measures", metrics.PrimaryMeasureViewSet, "primary")
api.register("fits", calibration.FitViewSet, "fit")
api.register("metrics", scores.MetricViewSet, "metric")

urlpatterns = api.urls
