import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from monitor.config.settings import Settings
from monitor.store.database import Database
from tests.support.project import Project, sound_judge
from tests.support.services import Postgres, missing

pytest_plugins = [
    f"tests.support.{name}" for name in ("bench", "browser", "mixed_judges", "replica", "shelf")
]

_FOREIGN = ("ANTHROPIC_", "OPENAI_", "AZURE_", "AWS_", "GOOGLE_", "CLOUD_ML_", "OTEL_")
for _name in list(os.environ):
    _ours = _name.startswith("JUDGE_MONITOR_") and not _name.startswith("JUDGE_MONITOR_TEST_")
    if _ours or _name.startswith(_FOREIGN):
        del os.environ[_name]
os.environ["JUDGE_MONITOR_SECRETS_DIR"] = os.devnull

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

gc.set_threshold(100_000, 20, 20)  # As the commands do, since the SDKs build millions of objects.

_SLOWEST_FIRST = ("tests/demo/", "tests/daemon/", "tests/deploy/", "tests/test_install.py")


def pytest_collection_modifyitems(items):
    """Starts the long tests first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: [not item.nodeid.startswith(path) for path in _SLOWEST_FIRST])


def pytest_sessionfinish():
    gc.freeze()  # Spares each worker a last collection on its way out.


@pytest.fixture(scope="session")
def data():
    """The folder of public labels and recorded replies."""
    folder = os.environ.get("JUDGE_MONITOR_TEST_DATA")
    if not (folder and Path(folder).is_dir()):
        missing("needs the public data sets: point JUDGE_MONITOR_TEST_DATA at their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def migrated_postgres(postgres):
    """The URL of a database with the schema, which is quicker to copy than to migrate again."""
    url = postgres.new_database()
    Database.open(Settings(database_url=url)).close()
    return url


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    """A data folder whose database has the schema."""
    folder = tmp_path_factory.mktemp("migrated")
    Database.open(Settings(data_dir=folder)).close()
    return folder


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """None for SQLite, or the URL of a new PostgreSQL database: bare, unless the test uses `db`."""
    if request.param == "sqlite":
        return None
    needs_schema = "db" in request.fixturenames
    template = request.getfixturevalue("migrated_postgres") if needs_schema else None
    return request.getfixturevalue("postgres").new_database(copy_of=template)


@pytest.fixture
def db(database_url, migrated_sqlite, tmp_path):
    """Migrated and empty. Assign to `db.now` to set the clock."""
    if database_url is None:
        shutil.copytree(migrated_sqlite, tmp_path / "data")
    database = Database.open(Settings(data_dir=tmp_path / "data", database_url=database_url))
    yield database
    database.close()


@pytest.fixture
def provider():
    from tests.support.provider import LoopbackProvider

    with LoopbackProvider(sound_judge) as loopback:
        yield loopback


@pytest.fixture
def project(tmp_path, provider):
    with Project(tmp_path, provider.url) as made:
        yield made
    print(made.logs)  # pytest shows it beside a failure.
