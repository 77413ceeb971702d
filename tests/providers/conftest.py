import pytest

from monitor.providers import retry
from tests.support.provider import LoopbackProvider


@pytest.fixture
def server():
    with LoopbackProvider() as loopback:
        yield loopback


@pytest.fixture
def impatient(monkeypatch):
    """A call gives up after its second attempt, and does not wait before it."""
    monkeypatch.setattr(retry, "PATIENCE", 0)
    monkeypatch.setattr(retry, "FIRST_BACKOFF", 0)
