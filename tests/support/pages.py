"""The routes in this process, over a database that the test fills and whose clock it sets."""

from unittest.mock import Mock

from starlette.testclient import TestClient

from monitor.config.settings import Settings
from monitor.config.tokens import Tokens
from monitor.providers.configured import Providers
from monitor.replica.context import Context
from monitor.web.app import create_app
from monitor.web.pages.sessions import cookie_name, verify
from tests.support.daemon import API_TOKEN, INGEST_TOKEN


def replica(db, token=API_TOKEN, **settings):
    """A client of a new app, with a cookie jar of its own. It does not follow redirects."""
    ctx = Context(Settings(**settings), db, Providers({}))
    app = create_app(ctx, Tokens(token, INGEST_TOKEN), Mock(), {})
    return TestClient(app, base_url="http://127.0.0.1:8750", follow_redirects=False)


def signed_in(db, **settings):
    client = replica(db, **settings)
    assert client.post("/sign-in", data={"token": API_TOKEN}).status_code == 303
    return client


def submit(client, path, **form):
    """Post as one of the pages' own forms would."""
    session = verify(client.app, "session", client.cookies[cookie_name(client.app)])
    return client.post(path, data={"form_key": session.id, **form})
