"""Django's and Celery's settings. docs/deployment.md lists the environment variables."""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
from csp.constants import NONE, SELF, UNSAFE_EVAL, UNSAFE_INLINE

from evalhub import environment, home
from evalhub.formats import limits
from evalhub.navigation import SIDEBAR
from evalhub.tuning import tune_process
from evalhub_client.operations.engines import KINDS as ENGINE_KINDS
from scoring import InputError

tune_process()

PACKAGE = Path(__file__).parent
# A wheel has them inside the package, and a checkout beside it.
TEMPLATE_FOLDER = PACKAGE / "templates"
if not TEMPLATE_FOLDER.is_dir():
    TEMPLATE_FOLDER = PACKAGE.parent / "templates"

DEBUG = False
SECRET_KEY = os.environ.get("EVALHUB_SECRET_KEY") or home.secret()
if len(SECRET_KEY) < 50:
    raise InputError("EVALHUB_SECRET_KEY must be 50 or more random characters.")
SITE_URL = (os.environ.get("EVALHUB_URL") or "http://127.0.0.1:8000").rstrip("/")
globals().update(environment.for_site(SITE_URL))
globals().update(environment.for_mail(os.environ.get("EVALHUB_EMAIL_URL", "")))
DEFAULT_FROM_EMAIL = os.environ.get("EVALHUB_EMAIL_FROM") or "evalhub@localhost"
ALLOWED_HOSTS = [
    urlsplit(SITE_URL).hostname,
    "localhost",
    "127.0.0.1",
    "[::1]",
    *os.environ.get("EVALHUB_ALLOWED_HOSTS", "").replace(",", " ").split(),
]
ROOT_URLCONF = "evalhub.urls"
WSGI_APPLICATION = "evalhub.wsgi.application"
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = limits.REQUEST_FIELDS
DATA_UPLOAD_MAX_NUMBER_FILES = limits.REQUEST_FILES
TIME_ZONE = "UTC"
USE_I18N = False
FORMAT_MODULE_PATH = "evalhub.locale"

DATABASES = {
    "default": dj_database_url.parse(home.database_url(), conn_max_age=600, conn_health_checks=True)
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "unfold.apps.BasicAppConfig",
    # urls.py loads the admin modules, so that commands and workers start without them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "axes",
    "evalhub.accounts",
    "evalhub.jobs",
    "evalhub.corpora",
    "evalhub.systems",
    "evalhub.metrics",
    "evalhub.scores",
    "evalhub.judging",
    "evalhub.calibration",
    "evalhub.rankers",
    "evalhub.exchange",
    "evalhub.engines",
    "evalhub.reports",
    "evalhub.schedules",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "evalhub.core.middleware.RefusalMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "evalhub.core.middleware.actor_middleware",
    "evalhub.core.middleware.memo_middleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_FOLDER],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STORAGES = {
    "default": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {
            "location": os.environ.get("EVALHUB_FILES") or home.home() / "files",
            "file_permissions_mode": 0o600,
            "directory_permissions_mode": 0o700,
            "allow_overwrite": True,
        },
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
STATIC_URL = "/static/"
STATICFILES_DIRS = [PACKAGE / "static"]
WHITENOISE_USE_FINDERS = True  # serves from the installed packages, with no collectstatic step
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"()": "evalhub.logs.DiscreetFormatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "WARNING"},  # named, so that they lose Django's own handlers
        "django.server": {"level": "INFO", "propagate": True},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},  # it warns whenever a request waits for a thread
        "celery": {"level": "ERROR"},
        "celery.beat": {"level": "CRITICAL"},  # it logs every tick that the broker misses
        "kombu": {"level": "ERROR"},
        "psycopg": {"level": "ERROR"},
    },
}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "sesame.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
SESSION_COOKIE_NAME = "evalhub_session"  # browsers share cookies between ports of localhost
CSRF_COOKIE_NAME = "evalhub_csrf"
SESAME_MAX_AGE = timedelta(hours=1)
SESAME_ONE_TIME = True
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "locked_out.html"
KNOX_TOKEN_MODEL = "accounts.Token"
REST_KNOX = {"TOKEN_TTL": None, "AUTH_HEADER_PREFIX": "Bearer", "TOKEN_PREFIX": "evh_"}
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF, UNSAFE_EVAL],  # the admin theme's Alpine.js evaluates attributes
        "style-src": [SELF, UNSAFE_INLINE],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "knox.auth.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["evalhub.core.rest.RolePermission"],
    "DEFAULT_PARSER_CLASSES": [
        "evalhub.core.parsers.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["evalhub.core.rest.Filters"],
    "DEFAULT_PAGINATION_CLASS": "evalhub.core.rest.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "evalhub.core.rest.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "EvalHub",
    "DESCRIPTION": "Send a token as `Authorization: Bearer TOKEN`.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "ENUM_NAME_OVERRIDES": {
        "EngineKind": list(ENGINE_KINDS.items()),
        "NoticeKind": "evalhub.reports.models.Notice.Kind",
    },
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "docExpansion": "none", "filter": True},
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}
UNFOLD = {
    "SITE_TITLE": "EvalHub",
    "SITE_HEADER": "EvalHub",
    "SITE_SYMBOL": "translate",
    "SITE_URL": None,
    "SHOW_HISTORY": False,  # the log of changes has it
    "SITE_FAVICONS": [{"rel": "icon", "href": f"{STATIC_URL}evalhub/icon.svg"}],
    "STYLES": [f"{STATIC_URL}evalhub/console.css"],
    "SCRIPTS": [f"{STATIC_URL}evalhub/console.js"],
    "DASHBOARD_CALLBACK": "evalhub.overview.home_context",
    "SIDEBAR": {"navigation": SIDEBAR},
}

JOB_HANDLERS = {
    "score": "evalhub.scores.tasks.score_or_fail",
    "score-model": "evalhub.metrics.tasks.score_submission",
    "score-paid": "evalhub.metrics.tasks.score_submission",
    "patch": "evalhub.scores.patching.patch_submission",
    "compare": "evalhub.comparing.tasks.compare",
    "judgments": "evalhub.judging.tasks.sum_up",
    "calibrate": "evalhub.calibration.tasks.calibrate",
    "fit": "evalhub.calibration.fitting.fit_metric",
    "train": "evalhub.rankers.tasks.train",
    "evaluate": "evalhub.rankers.tasks.evaluate",
    "rank": "evalhub.rankers.tasks.rank",
    "translate": "evalhub.engines.tasks.translate",
    "report": "evalhub.reports.tasks.make_report",
    "deliver": "evalhub.reports.delivery.deliver",
}
# What holds the names of corpora, systems and versions as text, and must follow a new one.
ON_RENAME = ["evalhub.rankers.renaming.follow_rename"]
# What is given a corpus whose references have changed, in the same transaction.
ON_REFERENCES_CHANGED = ["evalhub.scores.patching.follow_references"]
# What the primary measure and verdicts ask of the parts that lie above scores.
RECOMMENDED_METRIC = "evalhub.calibration.services.recommended_metric"
JUDGED_FINDINGS = "evalhub.judging.analysis.findings.findings_on"
CHORES = {
    "often": [
        "evalhub.jobs.dispatch.sweep",
        "evalhub.reports.alerts.look_around",
        "evalhub.schedules.services.advance_all",
    ],
    "seldom": [
        "evalhub.calibration.services.refresh_all",
        "evalhub.corpora.findings.remove_old",
        "evalhub.rankers.files.remove_unclaimed",
    ],
}
CELERY_BROKER_URL = os.environ.get("EVALHUB_BROKER_URL") or "pgmq://database"
if CELERY_BROKER_URL == "pgmq://database":
    CELERY_BROKER_TRANSPORT = "evalhub.jobs.transport:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"wait_time_seconds": 0}
else:
    # An acknowledgement that Redis misses would hold a worker's only slot for ever.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"ack_emulation": False}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # the sweep sends again what the broker did not take
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False  # pgmq cannot carry it
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_MAX_LOOP_INTERVAL = 1
CELERY_BEAT_SCHEDULE = {
    which: {
        "task": "chores",
        "args": [which],
        "schedule": seconds,
        "options": {"queue": "chores", "expires": 5 * seconds},
    }
    for which, seconds in {"often": 2, "seldom": 30}.items()
}
