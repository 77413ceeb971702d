"""A key in an address goes with each call, and nowhere else."""

import json
from base64 import b64encode

import pytest
from alembic import command
from sqlalchemy import MetaData, create_engine, select, text

from monitor.config.provider import ProviderConfig
from monitor.config.settings import Settings
from monitor.core.address import secrets_in, without_secrets
from monitor.core.text import digest
from monitor.core.version import Version
from monitor.store.database import database_url as url_of
from monitor.store.migrate import alembic_config
from tests.support.asking import KINDS_WITH_AN_ADDRESS, ask, config_for
from tests.support.provider import Fault
from tests.support.services import eventually

KEY = "hush-0123456789"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://h/v1?key=abc", "http://h/v1"),
        (f"http://h/v1?api-version=1&code={KEY}&x=%20", "http://h/v1?api-version=1&x=%20"),
        (f"http://h/?Subscription-Key={KEY}", "http://h/"),
        ("http://h/?k=Zk3Qp9XvB2mN7cLw4RtY8u", "http://h/"),
        ("http://me:pw@h:80/v1", "http://h:80/v1"),
    ],
)
def test_secrets_are_taken_out_of_an_address(url, shown):
    assert without_secrets(url) == shown


@pytest.mark.parametrize(
    "query",
    [
        "",
        "api-version=2024-10-21",
        "api-version=2025-04-01-preview&deployment=gpt-4o-2024-08-06",
        "max_tokens=100000000&code=en",
    ],
)
def test_an_address_without_secrets_is_hashed_as_it_is_written(query):
    url = f"HTTP://h/v1?{query}"
    assert Version(provider_url=url).hash == digest({"provider_url": url})


@pytest.mark.parametrize("name", ["k=", "appid=", ""])
@pytest.mark.parametrize(
    "value",
    [
        "0123456789abcdef" * 2,
        "5f4dcc3b-5aa7-65d6-1d83-27deb882cf99",
        "correct-horse-battery",
        "902817364550",
        "2024-10-21-0123456789abcdef",
        "ab%2Bcd/efGH+ijkl==",
    ],
)
def test_a_value_that_could_be_a_key_is_kept_out_but_still_tells_versions_apart(name, value):
    url = f"http://h/v1?api-version=1&{name}{value}"
    version = Version(provider_url=url)
    assert value[:8] not in version.model_dump_json()
    assert value in secrets_in(url)
    assert Version.model_validate_json(version.model_dump_json()).hash == version.hash
    assert Version(provider_url=url.replace(value, f"0{value}")).hash != version.hash


@pytest.mark.parametrize("kind", KINDS_WITH_AN_ADDRESS)
def test_calls_carry_the_query_after_their_path(server, kind):
    url = config_for(server, kind).base_url
    assert ask(config_for(server, kind, base_url=f"{url}?key={KEY}&tier=1")).text == "pass"
    assert f"?key={KEY}&tier=1" in server.calls[0].path


@pytest.mark.parametrize("kind", ["anthropic", "openai"])
def test_an_address_from_the_environment_keeps_its_password_to_itself(server, monkeypatch, kind):
    monkeypatch.setenv(f"{kind.upper()}_BASE_URL", server.url.replace("//", f"//me:{KEY}@"))
    monkeypatch.setenv(f"{kind.upper()}_API_KEY", "unwanted")
    config = ProviderConfig(kind=kind)
    ask(config)
    assert config.url == server.url
    credentials = b64encode(f"me:{KEY}".encode()).decode()
    assert server.calls[0].headers["authorization"] == f"Basic {credentials}"


def engine_of(project):
    settings = Settings(
        data_dir=project.folder / "data", database_url=project.config.get("database_url")
    )
    return create_engine(url_of(settings))


def everything_stored(project):
    engine, tables = engine_of(project), MetaData()
    with engine.connect() as connection:
        tables.reflect(connection)
        rows = [connection.execute(select(table)).all() for table in tables.tables.values()]
    engine.dispose()
    return str([tuple(row) for table in rows for row in table])


def test_a_key_is_never_stored_or_shown_and_can_rotate(project, provider):
    def use(key):
        project.config["providers"]["anthropic"]["base_url"] = f"{provider.url}?k={KEY}&key={key}"
        project.save(data_dir="data")

    use(KEY)
    project.add_judge()
    daemon = project.serve()
    version = daemon.settled()["version"]
    use(f"{KEY}-new")
    daemon.reload().raise_for_status()
    assert (daemon.judge()["version"], len(daemon.runs())) == (version, 1)

    provider.answer = lambda call: Fault(404, f"No route for {call.path}")
    daemon.recalibrate()
    eventually(lambda: daemon.runs()[0]["state"] == "failed")
    assert provider.calls[-1].path.endswith(f"{KEY}-new")
    assert "No route for /v1/messages?k=[secret]&key=[secret]" in daemon.runs()[0]["error"]
    page = daemon.http.get("/judges/support").raise_for_status().text
    checked = project.run("check", "--json")
    assert (
        "hush" not in f"{page} {daemon.runs()} {daemon.log} {checked} {everything_stored(project)}"
    )


def test_keys_in_stored_versions_are_scrubbed_and_their_runs_kept(project, database_url):
    project.save(data_dir="data", **({"database_url": database_url} if database_url else {}))
    (project.folder / "data").mkdir()
    engine = engine_of(project)
    with engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0001")
        tables = MetaData()
        tables.reflect(connection)

        def insert(name, **values):
            table = tables.tables[name]
            required = [column for column in table.columns if not column.nullable]
            connection.execute(table.insert().values({c.name: blank(c) for c in required} | values))

        insert("snapshot", hash="")
        for number in (1, 2):
            stored = {"model": "m", "provider_url": f"http://h/?v=1&key={KEY}{number}"}
            insert("storedversion", hash=f"old{number}", version=json.dumps(stored))
        insert("judge", version="old2")
        insert("run", id=1, version="old1", state="failed", error=f"HTTP 404: ?key={KEY}1")
        command.upgrade(alembic_config(connection), "head")
        in_use = "SELECT version FROM judge UNION ALL SELECT version FROM run"
        hashes = connection.scalars(text(f"{in_use} UNION ALL SELECT hash FROM storedversion"))
        assert hashes.all() == [Version(model="m", provider_url="http://h/?v=1").hash] * 3
    engine.dispose()
    assert "hush" not in everything_stored(project)
    assert not any(b"hush" in file.read_bytes() for file in (project.folder / "data").iterdir())


def blank(column):
    kind = column.type.python_type
    return kind(2026, 1, 1) if kind.__name__ == "datetime" else kind()
