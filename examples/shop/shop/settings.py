import os

SECRET_KEY, DEBUG = "for trying the example only", True
ROOT_URLCONF, ASGI_APPLICATION = "shop.urls", "shop.asgi.application"
STATIC_URL, LOGIN_REDIRECT_URL = "/static/", "/"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {  # The host, user and password come from PGHOST, PGUSER and PGPASSWORD.
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": os.environ.get("PGDATABASE", "shop"),
        "OPTIONS": {"pool": True},
    }
}
INSTALLED_APPS = [
    *("daphne", "shop", "chat", "chat.interview", "procrastinate.contrib.django"),
    *(
        f"django.contrib.{name}"
        for name in ("admin", "auth", "contenttypes", "sessions", "messages", "staticfiles")
    ),
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": PROCESSORS},
    }
]
JOURNEY_AGENTS = ["shop.agents.Support", "chat.interview.agent.Interviewer"]
JOURNEY_TITLE_MODEL = "none"
