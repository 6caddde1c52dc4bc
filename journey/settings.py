"""Django's settings, from the environment or `.env`. Reading them starts nothing."""

from typing import Any

from chat.conf import CAPS, DEFAULTS
from journey import checkout, data_folder, environment, logs, mail
from journey.postgres.cluster import Cluster
from journey.uploads import location

environment.load_dotenv()

JOURNEY_DATA_DIR = data_folder.locate()
JOURNEY_AGENTS = ["chat.assistant.Assistant", "chat.editor.agent.Editor", "chat.interview.agent.Interviewer"]
JOURNEY_MODEL = environment.text("JOURNEY_MODEL", DEFAULTS["JOURNEY_MODEL"])
JOURNEY_MODELS = environment.json_object("JOURNEY_MODELS")
_stall_seconds = environment.seconds("JOURNEY_STALL_SECONDS", 60)
JOURNEY_PROVIDERS: dict[str, dict[str, Any]] = {
    "anthropic": {
        "api_key": environment.token("ANTHROPIC_API_KEY"),
        "base_url": environment.http_url("ANTHROPIC_BASE_URL"),
        "stall_seconds": _stall_seconds,
        "cache_ttl": environment.choice("JOURNEY_CACHE_TTL", ["5m", "1h"], "5m"),
    },
    "openai": {
        "api_key": environment.token("OPENAI_API_KEY"),
        "base_url": environment.http_url("OPENAI_BASE_URL"),
        "stall_seconds": _stall_seconds,
    },
    "fastembed": {"cache_dir": str(JOURNEY_DATA_DIR / "models")},
}
for _name, _options in environment.json_object("JOURNEY_PROVIDERS", of=dict).items():
    JOURNEY_PROVIDERS.setdefault(_name, {}).update(_options)
JOURNEY_TITLE_MODEL = environment.text("JOURNEY_TITLE_MODEL")
JOURNEY_EMBEDDING_MODEL = environment.text("JOURNEY_EMBEDDING_MODEL")
JOURNEY_IMAGE_MODEL = environment.text("JOURNEY_IMAGE_MODEL")
JOURNEY_WEB_SEARCH = environment.flag("JOURNEY_WEB_SEARCH")
JOURNEY_TELEMETRY = environment.choice("JOURNEY_TELEMETRY", ["off", "spans", "content"], "off")
JOURNEY_OBJECTS = {
    "journey": "chat.interview.definitions.drafting.Draft",
    **environment.json_object("JOURNEY_OBJECTS", of=str),
}
JOURNEY_PRICES = environment.json_object("JOURNEY_PRICES")
JOURNEY_STARTS_PER_HOUR = environment.count("JOURNEY_STARTS_PER_HOUR", DEFAULTS["JOURNEY_STARTS_PER_HOUR"])
JOURNEY_MESSAGES_PER_MINUTE = environment.count(
    "JOURNEY_MESSAGES_PER_MINUTE", DEFAULTS["JOURNEY_MESSAGES_PER_MINUTE"]
)
JOURNEY_GUEST_FILES_MB = environment.count("JOURNEY_GUEST_FILES_MB", DEFAULTS["JOURNEY_GUEST_FILES_MB"])
JOURNEY_RETRY_SECONDS = environment.seconds("JOURNEY_RETRY_SECONDS", DEFAULTS["JOURNEY_RETRY_SECONDS"])
JOURNEY_INTERVIEW_MODEL_CALLS = environment.count(
    "JOURNEY_INTERVIEW_MODEL_CALLS", DEFAULTS["JOURNEY_INTERVIEW_MODEL_CALLS"]
)
JOURNEY_INVITATIONS_PER_MINUTE = environment.count(
    "JOURNEY_INVITATIONS_PER_MINUTE", DEFAULTS["JOURNEY_INVITATIONS_PER_MINUTE"]
)
JOURNEY_ALLOW_PRIVATE_WEBHOOKS = environment.flag("JOURNEY_ALLOW_PRIVATE_WEBHOOKS")
JOURNEY_EDITOR_POST_HOSTS = environment.hosts("JOURNEY_EDITOR_POST_HOSTS")
globals().update({name: environment.amount(name, default) for name, default in CAPS.items()})
globals().update(mail.settings_from("JOURNEY_SMTP_URL"))
DEFAULT_FROM_EMAIL = environment.text("JOURNEY_MAIL_FROM", "journey@localhost")

DEBUG = False
SECRET_KEY = data_folder.secret_key(JOURNEY_DATA_DIR, environment.secret_key("JOURNEY_SECRET_KEY"))
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.hosts("JOURNEY_ALLOWED_HOSTS")]
JOURNEY_REDIS_URL = environment.redis_url("REDIS_URL")
JOURNEY_METRICS_TOKEN = environment.token("JOURNEY_METRICS_TOKEN", shortest=20)

_site = environment.origin("JOURNEY_URL")
JOURNEY_URL = _site.geturl() if _site else None
if _site:
    ALLOWED_HOSTS.append(_site.netloc.removesuffix(f":{_site.port}"))
    CSRF_TRUSTED_ORIGINS = [JOURNEY_URL]
_is_https = bool(_site and _site.scheme == "https")
JOURNEY_TRUSTED_PROXIES = environment.networks(
    "JOURNEY_TRUSTED_PROXIES", "127.0.0.1 ::1" if _is_https else ""
)
if _site and _is_https:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = _site.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These ask for HSTS on subdomains and in browsers' preload lists, which binds sites that are not ours.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

_postgres = environment.postgres_url("DATABASE_URL")
JOURNEY_PRIVATE_POSTGRES = _postgres is None
_postgres = _postgres or Cluster(JOURNEY_DATA_DIR).connection_parameters
DATABASES: dict[str, dict[str, Any]] = {
    "default": {
        "ENGINE": "journey.postgres.backend",
        "NAME": _postgres.pop("dbname"),
        "USER": _postgres.pop("user", ""),
        "PASSWORD": _postgres.pop("password", ""),
        "HOST": _postgres.pop("host", ""),
        "PORT": _postgres.pop("port", ""),
        "OPTIONS": {
            "connect_timeout": 5,
            # A host that vanishes closes no connections. These notice in seconds rather than hours.
            "keepalives_idle": 10,
            "keepalives_interval": 2,
            "keepalives_count": 3,
            "tcp_user_timeout": 15_000,
            **_postgres,
            # The pool's pause between attempts doubles. Giving up soon keeps it short after a long outage.
            "pool": {"min_size": 1, "max_size": 10, "max_idle": 30, "timeout": 10, "reconnect_timeout": 5},
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "journey",
    "chat.editor",
    "chat.interview",
    "chat",
    "django_htmx",
    "procrastinate.contrib.django",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "journey.server.middleware.content_security_policy",
    "chat.web.views.screening.screen_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "chat.interview.respondent.embedding.middleware.embed_journeys",
]
ROOT_URLCONF = "journey.urls"
ASGI_APPLICATION = "journey.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [checkout.SITE_TEMPLATES, *checkout.folders("templates")],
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

DATA_UPLOAD_MAX_NUMBER_FIELDS = 15_000  # Enough for the longest list of options, ticked.

STATIC_URL = "/static/"
STATICFILES_DIRS = checkout.folders("static")
STORAGES = {
    "default": location.storage_from("JOURNEY_S3_URL"),
    "staticfiles": {"BACKEND": "journey.server.static_files.HashedStorage"},
}
MEDIA_ROOT = JOURNEY_DATA_DIR / "uploads"

LOGIN_URL = "/accounts/login/"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "/"
PASSWORD_RESET_TIMEOUT = 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]

LANGUAGE_CODE = "en"
TIME_ZONE = "UTC"

# With DEBUG off, Django's own default would send errors to mail and nowhere else.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": [logs.QuietOutages()]}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # Django warns of each 4xx, which is an access log by another name.
        "django": {"handlers": [], "level": "ERROR"},
        # It reports each attempt to reconnect. Journey reports the outage, once.
        "psycopg": {"level": "ERROR"},
        "django.security.DisallowedHost": {"filters": [logs.name_the_hosts_variable]},
    },
}
