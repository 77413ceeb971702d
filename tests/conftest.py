import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from monitor.config.settings import Settings
from monitor.store.database import Database
from tests.support.project import Project, sound_judge
from tests.support.services import Postgres, missing

pytest_plugins = [f"tests.support.{name}" for name in ("bench", "browser", "replica", "shelf")]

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


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    """None for SQLite, and the URL of an empty database for PostgreSQL."""
    return None if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()


@pytest.fixture
def db(database_url, tmp_path):
    """Migrated and empty. Assign to `db.now` to set the clock."""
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
    made = Project(tmp_path, provider.url)
    yield made
    made.close()
    print(made.logs)  # pytest shows it beside a failure.
