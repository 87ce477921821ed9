"""The console's sidebar."""

from typing import TYPE_CHECKING, Any

from django.urls import reverse_lazy

if TYPE_CHECKING:  # the settings import this, before any model can be loaded
    from evalhub.core.console import Request


def _item(title: str, icon: str, route: str, **more: Any) -> dict[str, Any]:
    return {"title": title, "icon": icon, "link": reverse_lazy(route), **more}


def _manages(request: "Request") -> bool:
    return bool(request.user.is_authenticated and request.user.has_role("manager"))


SIDEBAR = [
    {
        "items": [
            _item("Home", "home", "admin:index"),
            _item("Corpora", "library_books", "admin:corpora_corpus_changelist"),
            _item("Systems", "memory", "admin:systems_system_changelist"),
            _item("Versions", "history", "admin:systems_version_changelist"),
            _item("Submissions", "translate", "admin:systems_submission_changelist"),
            _item("Campaigns", "rate_review", "admin:judging_campaign_changelist"),
            _item("Rankers", "model_training", "admin:rankers_ranker_changelist"),
            _item("Rankings", "sort", "admin:rankers_ranking_changelist"),
        ]
    },
    {
        "title": "Unattended",
        "separator": True,
        "items": [
            _item("Engines", "cable", "admin:engines_engine_changelist"),
            _item("Schedules", "schedule", "admin:schedules_schedule_changelist"),
            _item("Reports", "summarize", "admin:reports_report_changelist"),
            _item("Notices", "notifications", "admin:reports_notice_changelist"),
            _item("Recipients", "mail", "admin:reports_channel_changelist", permission=_manages),
            _item("Jobs", "pending_actions", "admin:jobs_job_changelist"),
        ],
    },
    {
        "title": "Team",
        "separator": True,
        "items": [
            _item("Projects", "folder", "admin:accounts_project_changelist"),
            _item("Members", "group", "admin:accounts_membership_changelist"),
            _item(
                "Users",
                "person",
                "admin:accounts_user_changelist",
                permission=lambda request: request.user.is_superuser,
            ),
            _item(
                "Changes", "manage_history", "admin:accounts_change_changelist", permission=_manages
            ),
            _item("API tokens", "key", "admin:accounts_token_changelist"),
            _item("API docs", "api", "api-docs"),
        ],
    },
]
