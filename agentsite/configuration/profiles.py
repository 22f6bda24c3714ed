"""Turns the environment into a database, and refuses mixes of services that cannot work."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from agentsite.configuration.environment import Environment

SQLITE = "django.db.backends.sqlite3"
POSTGRES = "agentsite.postgres"
SQLITE_OPTIONS = {
    # Writers take turns, and the largest import must delay a reply and not fail it.
    "timeout": 300,
    "transaction_mode": "IMMEDIATE",
    "init_command": "PRAGMA journal_mode=WAL",
}
POSTGRES_OPTIONS = {
    "application_name": "agentsite",
    "connect_timeout": 5,
    "prepare_threshold": 2,  # only `preparing_cursor` binds on the server, so only it prepares
    # A server that vanishes without closing its connections is noticed in half a minute.
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


def database(url: str, folder: Path) -> dict[str, Any]:
    try:
        given: dict[str, Any] = (
            dict(dj_database_url.parse(url))
            if url
            else {"ENGINE": SQLITE, "NAME": folder / "agentsite.sqlite3"}
        )
    except ValueError:
        given = {}
    if given.get("ENGINE") == SQLITE:
        return given | {"OPTIONS": dict(SQLITE_OPTIONS)}
    if given.get("ENGINE") == "django.db.backends.postgresql":
        return given | {"ENGINE": POSTGRES, "OPTIONS": POSTGRES_OPTIONS | given.get("OPTIONS", {})}
    raise ImproperlyConfigured(
        "DATABASE_URL must look like postgres://user:password@host:5432/name, with any special "
        "characters in the password percent-encoded. Leave it out to use SQLite."
    )


def check(env: Environment, engine: str) -> None:
    has_milvus_server = "://" in env.milvus_uri
    faults = {
        "REDIS_URL must start with redis:// or rediss://.": (
            env.redis_url and not env.redis_url.startswith(("redis://", "rediss://"))
        ),
        "AGENTSITE_MILVUS_URI must be an address such as http://host:19530.": (
            env.milvus_uri and not has_milvus_server and not env.milvus_uri.endswith(".db")
        ),
        "With REDIS_URL, workers index in processes of their own, but only one process can open "
        "Milvus Lite. Set AGENTSITE_MILVUS_URI to a Milvus server, or leave REDIS_URL out.": (
            env.redis_url and not has_milvus_server
        ),
        "With REDIS_URL, several processes share the data, but each machine would have its own "
        "SQLite file. Set DATABASE_URL to PostgreSQL, or leave REDIS_URL out.": (
            env.redis_url and engine == SQLITE
        ),
        "Set AGENTSITE_SECRET_KEY, to the same long random text for every process. Otherwise each "
        "machine makes up its own, and cannot read the others' logins and secrets.": (
            engine == POSTGRES and has_milvus_server and not env.secret_key
        ),
        "With AGENTSITE_HTTPS, set AGENTSITE_ALLOWED_HOSTS to the site's public host name.": (
            env.https and not env.allowed_hosts
        ),
        "With AGENTSITE_SMTP_HOST, set AGENTSITE_MAIL_FROM to the address that mail comes from.": (
            env.smtp_host and not env.mail_from
        ),
        "AGENTSITE_TRACING needs the tracing extra: pip install 'agentsite[tracing]'.": (
            env.tracing and not find_spec("opentelemetry.sdk")
        ),
    }
    if found := [fault for fault, applies in faults.items() if applies]:
        raise ImproperlyConfigured(" ".join(found))
