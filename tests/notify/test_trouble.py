"""Lasting trouble and removals are told, though they leave the status as it is."""

import pytest
from sqlmodel import select

from monitor.core.canary_status import CanaryStatus
from monitor.notify.announcer import Announcer
from monitor.notify.tables import Notification
from tests.support.bench import request_run
from tests.support.project import RUBRIC, sound_judge, sums
from tests.support.provider import Fault
from tests.support.stored import change_judge

IN_TROUBLE = "Judge support has not been fully watched for an hour"
on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.fixture
def told(replica, project, clock):
    """For a trusted judge, gives the messages that are new after so many more minutes."""
    project.write_gold(sums(100))
    project.save(notify_env=["HOOK"], public_url="https://judges.example")
    replica.work()
    assert replica.trust().status == "trusted"
    seen = []

    def told(minutes=0):
        for wait in (0, minutes):
            clock.advance(minutes=wait)
            replica.sync()
            Announcer(replica.ctx).look()  # A new one each time, as after a restart.
        with replica.db.read() as session:
            new = session.exec(select(Notification).order_by(Notification.id)).all()[len(seen) :]
        seen.extend(new)
        return new

    return told


def test_an_unreadable_source_is_told_once_for_each_spell(told, project, caplog):
    for _ in range(2):
        project.write("support.md", RUBRIC + " {{nosuchcolumn}}")
        assert told(59) == []
        caplog.clear()
        with caplog.at_level("INFO", "monitor"):
            [message] = told(1)
        logs = [record.msg for record in caplog.records]
        assert (message.title, "nosuchcolumn" in message.body) == (IN_TROUBLE, True)
        assert message.body.endswith("\nhttps://judges.example/judges/support")
        assert [(each["level"], each["judge"]) for each in logs] == [("warning", "support")]
        assert told(600) == []
        project.write("support.md", RUBRIC)
        assert told(60) == []


@on_sqlite
def test_a_revoked_key_is_one_spell_and_hides_no_other_trouble(told, replica, provider, project):
    provider.answer = lambda call: Fault(401, "key revoked")
    request_run(replica.ctx, "support", "a test")
    assert replica.work().cause == "auth"
    [message] = told(60)
    assert (message.title, "key revoked" in message.body) == (IN_TROUBLE, True)
    canary = CanaryStatus(started_at=replica.db.now(), error="HTTP 401: key revoked.")
    change_judge(replica.db, "support", canary=canary)
    assert told(120) == []
    (project.folder / "support.csv").unlink()
    [message] = told(60)
    assert "support.csv" in message.body


@on_sqlite
def test_a_stopped_canary_is_told_unless_it_soon_goes_on(told, replica):
    going = CanaryStatus(started_at=replica.db.now())
    stopped = going.model_copy(update={"error": "max_monthly_cost_usd (0.1) is used up."})
    for canary in (stopped, going, stopped):
        change_judge(replica.db, "support", canary=canary)
        assert told(40) == []
    [message] = told(20)
    assert (message.title, "max_monthly_cost_usd" in message.body) == (IN_TROUBLE, True)


@on_sqlite
def test_an_unverified_judge_gets_only_its_own_message(told, replica, provider, project):
    provider.answer = lambda call: Fault(401, "key revoked")
    project.write("support.md", f"{RUBRIC} Be kind.")
    replica.work()
    assert [each.title for each in told(60)] == ["Judge support has not been trusted for an hour"]
    provider.answer = sound_judge
    assert replica.work().state == "complete"
    assert told(60) == []


def test_each_removal_is_told_and_a_rename_is_not(told, project):
    judge = project.config["judges"]["support"]
    for _ in range(2):
        project.save(judges={})
        [message] = told(120)
        assert message.title == "Judge support was removed"
        assert message.body.endswith("\nhttps://judges.example/judges/support")
        project.save(judges={"support": judge})
        assert told() == []
    project.save(judges={"help": judge | {"renamed_from": "support"}})
    assert told(120) == []
