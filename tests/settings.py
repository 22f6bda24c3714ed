"""The real settings, on a throw-away data folder and without the developer's own variables."""

import atexit
import gc
import os
import shutil
import tempfile

gc.set_threshold(20_000, 20, 20)  # as the command does

for name in list(os.environ):
    is_ours = name.startswith(("AGENTSITE_", "OPENAI_")) or name in ("DATABASE_URL", "REDIS_URL")
    if is_ours and not name.startswith("AGENTSITE_TEST_"):
        del os.environ[name]
os.environ["AGENTSITE_DATA_DIR"] = tempfile.mkdtemp(prefix="agentsite-tests-")
atexit.register(shutil.rmtree, os.environ["AGENTSITE_DATA_DIR"], ignore_errors=True)
# The in-process tests run on PostgreSQL if this names a server on which they may make a database.
os.environ["DATABASE_URL"] = os.environ.get("AGENTSITE_TEST_DATABASE_URL", "")

from agentsite.settings import *  # noqa: E402, F403
from agentsite.settings import DATA_DIR, DATABASES, MIDDLEWARE  # noqa: E402

if os.environ["DATABASE_URL"]:
    DATABASES["default"]["TEST"] = {"NAME": f"test_agentsite_{os.getpid()}"}
else:
    # A file, because turns use the database from threads of their own.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# It would list every static file for each test client. Tests with a real server do fetch them.
MIDDLEWARE = [name for name in MIDDLEWARE if not name.startswith("servestatic.")]
