"""The judges of one canary, locked together for a transaction."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from monitor.canary.queries import load_canary, save_canary
from monitor.canary.stats.detector import Canary
from monitor.canary.stats.panel import Panel
from monitor.canary.tables import CanaryState
from monitor.canary.timing import period_of, shared_status
from monitor.config.canary import Sharing, canary_name, default_calls_an_hour
from monitor.core.canary_status import CanaryStatus, Phase
from monitor.core.criteria import ask_alike
from monitor.core.triggers import Trigger
from monitor.core.version import Version
from monitor.runs.lifecycle import enqueue
from monitor.store.judges import load_version, lock_judge
from monitor.store.runs import last_complete, pending_run
from monitor.store.tables import Judge, Run, State
from monitor.telemetry.logs import log

_NEW_VERSION = {"rubric_change", "settings_change"}


@dataclass
class Member:
    """A judge whose present version has a complete run, so that the canary can ask it."""

    judge: Judge
    version: Version
    last: Run
    state: CanaryState

    @property
    def name(self) -> str:
        return self.judge.name

    @property
    def panel(self) -> Panel:
        return self.state.detector

    @property
    def doubted(self) -> bool:
        return self.judge.model_doubted_at is not None


class Members:
    """Locks a canary's judges, in an order that is the same in every process.

    A judge that has been renamed, removed or moved to another canary since `sharing` was worked
    out is left out.
    """

    def __init__(self, session: Session, sharing: Sharing, now: datetime) -> None:
        self.session, self.sharing, self.now = session, sharing, now
        locked = {name: lock_judge(session, name) for name in sharing.judges}
        self.judges = [judge for name, judge in locked.items() if self._belongs(judge, name)]
        measured = filter(None, map(self._as_member, self.judges))
        self.by_name = {member.name: member for member in measured}
        self.status: CanaryStatus = shared_status(
            [member.judge for member in self.by_name.values()], now
        )

    def family_of(self, member: Member) -> list[Member]:
        """The members that can read this one's replies as their own, itself included."""
        if not member.judge.criterion_of:
            return [member]
        siblings = [
            self.by_name[each.name] for each in self._criteria(member) if each.name in self.by_name
        ]
        return [each for each in siblings if ask_alike(each.version, member.version)]

    def canary(self, *, doubted: bool = False) -> Canary:
        """The canary of the members that have probes, and whose model is or is not in doubt."""
        chosen = {
            name
            for name, each in self.by_name.items()
            if each.panel.probes and each.doubted == doubted
        }
        families = {}
        for name in sorted(chosen):
            family = [each for each in self.family_of(self.by_name[name]) if each.name in chosen]
            families[family[0].name] = {each.name: each.panel for each in family}
        calls_an_hour = default_calls_an_hour(len(self.sharing.families))
        return Canary(list(families.values()), calls_an_hour)

    def may_learn(self, member: Member) -> bool:
        """Whether it is time to pay for learning this judge.

        After an edit that waits a period, since another edit often follows. A criterion waits
        for its siblings' runs, so that they all learn from the same calls.
        """
        assert member.last.finished_at
        age = abs(self.now - member.last.finished_at)
        just_edited = member.last.kinds & _NEW_VERSION and age < period_of(self.sharing)
        siblings = [each for each in self._criteria(member) if each.name != member.name]
        return not (member.doubted or just_edited or any(map(self.is_being_measured, siblings)))

    def learners(self) -> list[Member]:
        """Of each family that has something to learn now, the member that chooses its calls."""
        by_family: dict[str, Member] = {}
        for member in self.by_name.values():
            panel = member.panel
            if panel.learning and not panel.stalled and self.may_learn(member):
                by_family.setdefault(self.family_of(member)[0].name, member)
        return list(by_family.values())

    def without_probes(self) -> list[Member]:
        """The members for which it is time to choose probes."""
        members = self.by_name.values()
        return [each for each in members if not each.panel.probes and self.may_learn(each)]

    def is_being_measured(self, judge: Judge) -> bool:
        """Whether it has a run that is under way, or about to be."""
        queued = pending_run(self.session, judge.name, State.QUEUED)
        running = pending_run(self.session, judge.name, State.RUNNING)
        return bool(running or (queued and not queued.deferred))

    def raise_alarm(self, evidence: str, judges: Iterable[Judge]) -> None:
        """Queue a run for each of these judges that has none coming for its model already."""
        log.warning("canary alarm", canary=self.sharing.name, evidence=evidence)
        trigger = Trigger(kind="model_change", evidence=evidence)
        for judge in judges:
            if judge.model_doubted_at or not (judge.version and judge.gold):
                continue
            enqueue(self.session, judge, trigger, self.now)
            if member := self.by_name.get(judge.name):
                member.panel.drop_evidence()

    def save(self, *, suspicious: bool) -> None:
        """Write the panels, and give each judge the shared status with its own phase and noise."""
        for member in self.by_name.values():
            save_canary(member.state)
        for judge in self.judges:
            own = {
                "phase": self._phase(judge, suspicious=suspicious),
                "repeat_noise": judge.canary.repeat_noise if judge.canary else None,
            }
            judge.canary = self.status.model_copy(update=own)

    def _belongs(self, judge: Judge, name: str) -> bool:
        if not (judge.name == name and judge.active and judge.config):
            return False
        return canary_name(name, judge.config) == self.sharing.name

    def _as_member(self, judge: Judge) -> Member | None:
        last = last_complete(self.session, judge)
        if last is None or last.version != judge.version:
            return None
        state = load_canary(self.session, judge.name, last.version)
        version = load_version(self.session, last.version)
        return Member(judge, version, last, state) if state else None

    def _criteria(self, member: Member) -> list[Judge]:
        """The criteria of the member's parent. Empty if it has no parent."""
        parent = member.judge.criterion_of
        return [judge for judge in self.judges if parent and judge.criterion_of == parent]

    def _phase(self, judge: Judge, *, suspicious: bool) -> Phase:
        member = self.by_name.get(judge.name)
        if judge.model_doubted_at:
            return "alarmed"
        if member is None or member.panel.learning or not member.panel.probes:
            return "learning"
        return "suspicious" if suspicious else "watching"
