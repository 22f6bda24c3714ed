import uuid

import numpy as np
import pytest
from django.db import connection
from django.test import TransactionTestCase
from hypothesis import settings as hypothesis_settings

from guidelines.index import current, english
from tests.support import browsers
from tests.support.model_server import ModelServer
from tests.support.script import Script
from tests.support.server import Server
from tests.support.site import Site
from tests.support.tables import Tables
from tests.support.web_service import WebService

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

SLOW = (
    *("tests/browser/", "tests/production/", "tests/stored/", "tests/benchmarks/"),
    *(f"tests/agentsite/test_{name}.py" for name in ("routes", "serving", "installing")),
)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Parallel workers take slow files first, so that neither is left with one at the end."""
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: not item.nodeid.startswith(SLOW))


@pytest.fixture(scope="session", autouse=True)
def database_before_servers(request):
    """If the run migrates a database at all, every server can start from a copy of it."""
    if any("transactional_db" in item.fixturenames for item in request.session.items):
        request.getfixturevalue("django_db_setup")


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker, tmp_path_factory):
    with django_db_blocker.unblock():
        TransactionTestCase._fixture_teardown = Tables().restore
        if connection.vendor == "sqlite":
            Server.migrated = tmp_path_factory.mktemp("migrated") / "empty.sqlite3"
            connection.cursor().execute("VACUUM INTO %s", [str(Server.migrated)])


@pytest.fixture(scope="session")
def remembered_vectors():
    """Tests embed the same demo texts again and again; the real models do each once."""
    remember_vectors(current.configured_embedder())
    remember_vectors(english.configured())


def remember_vectors(embedder):
    embed, known = embedder.embed, {}

    def remembering(texts):
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, embed(new), strict=True))
        return np.array([known[text] for text in texts]) if texts else embed(texts)

    embedder.embed = remembering


@pytest.fixture
def site(transactional_db, admin_user, remembered_vectors):
    """The product in this process, with its real database, embedder and Milvus Lite."""
    return Site(admin_user)


@pytest.fixture
def demos(site):
    site.load_demos()
    return site


@pytest.fixture
def script():
    """A scripted language model on a loopback port."""
    script = Script()
    with ModelServer(script) as server:
        script.server = server
        yield script
    assert not server.errors
    assert not script.rounds and not script.drafts, "Some scripted answers were never asked for."


@pytest.fixture
def model(script, settings):
    """The scripted model, connected to `site`."""
    settings.OPENAI_BASE_URL = script.server.url
    settings.CHAT_MODEL = f"scripted-{uuid.uuid4()}"  # the client remembers what it learns of one
    return script


@pytest.fixture
def service():
    with WebService() as service:
        yield service


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`agentsite serve` with the demos and no language model. Tests add agents of their own."""
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def page():
    with browsers.chromium() as browser, browsers.new_page(browser) as page:
        yield page
