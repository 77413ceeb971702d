"""Choose a canary's next calls, and set money aside for them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlmodel import Session

from monitor.canary.members import Member, Members
from monitor.canary.queries import lease_name, load_signals
from monitor.canary.stats.detector import Canary, ProbeCall
from monitor.canary.stats.panel import Panel
from monitor.canary.stats.signals import ReplySignals
from monitor.canary.timing import period_of, scheduled_calls
from monitor.config.canary import Sharing
from monitor.core.cases import Fields
from monitor.core.reply import Reply
from monitor.core.version import Version
from monitor.replica.context import Context
from monitor.runs.cap import CapReachedError, reserve_usual_calls
from monitor.runs.rules import rule_of
from monitor.store.gold import load_fields
from monitor.store.leases import LeaseLostError, release
from monitor.store.tables import Lease

_ENOUGH_CALLS_AT_ONCE = 256
"""A crash loses the replies of one group, so learning takes on no more judges past this."""
_CALLS_AT_ONCE_A_JUDGE = 16
"""Each group loads and saves every judge, so a large canary has larger groups and not more."""


@dataclass(slots=True)
class Exchange:
    """One canary call, and what came of it."""

    call: ProbeCall
    provider: str
    versions: dict[str, Version]
    """Of the judges that read the reply."""
    fields: Fields
    """The case as presented."""
    reply: Reply | None = None
    read: dict[str, ReplySignals] = field(default_factory=dict)
    """By judge. Empty if the call failed."""
    error: str | None = None


class CallGroup(NamedTuple):
    """The calls that are made together. No other replica makes any until they are recorded."""

    leases: dict[str, Lease]
    """By judge."""
    exchanges: list[Exchange]


def begin_calls(ctx: Context, sharing: Sharing) -> CallGroup | None:
    """Choose the calls that are due, and take their judges' leases. None if there are none."""
    with ctx.db.write() as session:
        members = Members(session, sharing, ctx.db.now())
        if not members.by_name:
            return None
        status = members.status
        status.period_seconds, status.judges = sharing.period, len(sharing.families)
        group = None
        if ctx.leases.held_by_others(session).isdisjoint(map(lease_name, sharing.judges)):
            _start_panels(members)
            group = _choose_group(ctx, members)
            status.hurrying = group is not None
        was_suspicious = any(
            each.canary and each.canary.phase == "suspicious" for each in members.judges
        )
        members.save(suspicious=was_suspicious and status.hurrying)
    if any(judge.model_doubted_at for judge in members.judges):
        ctx.wake_worker()
    return group


def _start_panels(members: Members) -> None:
    """Choose probes for the judges that have none. A family's criteria take the same ones."""
    for member in members.without_probes():
        family = members.family_of(member)
        preferred = {probe.question for each in family for probe in each.panel.probes}
        judged = load_signals(members.session, member.last)
        families = len(members.sharing.families)
        member.state.detector = Panel.start(judged, member.version.judge_kind, families, preferred)
        if member.last.model_changed and not rule_of(member.last).doubts_model:
            _pass_on_new_model(members, member)


def _pass_on_new_model(members: Members, finder: Member) -> None:
    """Queue runs for the judges last measured before an ordinary run that found a new model."""

    def is_outdated(member: Member) -> bool:
        assert member.last.checked_at
        assert finder.last.started_at
        measured_before = member.last.checked_at < finder.last.started_at
        found_it_too = member.last.model_changed and member.last.id > (finder.last.previous_id or 0)
        return measured_before and not (found_it_too or members.is_being_measured(member.judge))

    if outdated := [each.judge for each in members.by_name.values() if is_outdated(each)]:
        members.raise_alarm(f'run {finder.last.id} of "{finder.name}" found a new model', outdated)


def _choose_group(ctx: Context, members: Members) -> CallGroup | None:
    """The calls that are due and paid for. A judge at its cap leaves its turn to the others."""
    status = members.status
    due = scheduled_calls(status, period_of(members.sharing), members.now)
    status.ticked_at = due.up_to
    canary = members.canary()
    if not canary.panels:  # All are alarmed. Unweighed calls show that the provider answers.
        canary = members.canary(doubted=True)
    askable = {name for name in canary.panels if _can_ask(ctx, members.by_name[name])}
    capped = None
    while askable and (wanted := _choose_calls(members, canary, askable, due.calls)):
        group = _within_caps(ctx, members, wanted)
        if group.exchanges:
            return group
        askable -= {call.judge for call in wanted}
        capped = members.by_name[wanted[0].judge].judge
    if capped and not askable:
        status.error = str(CapReachedError(capped))
    return None


def _can_ask(ctx: Context, member: Member) -> bool:
    """Whether this replica would send the judge's calls where its version says."""
    provider = member.judge.provider
    return bool(provider and ctx.providers.serves(provider, member.version))


def _choose_calls(
    members: Members, canary: Canary, askable: set[str], scheduled: int
) -> list[ProbeCall]:
    """The next calls for learning, else the scheduled calls, else one on suspicion.

    After a failure there are only scheduled calls, until one gets through.
    """
    calls: list[ProbeCall] = []
    may_hurry = not members.status.error
    enough = max(_ENOUGH_CALLS_AT_ONCE, _CALLS_AT_ONCE_A_JUDGE * len(members.judges))
    for member in members.learners():
        if may_hurry and member.name in askable and len(calls) < enough:
            calls += canary.learning_calls(member.name)
    if calls:
        return calls
    if scheduled:
        return [canary.next_call(askable, scheduled=True) for _ in range(scheduled)]
    answering = {judge for judge in askable if not canary.panels[judge].stalled}
    if may_hurry and answering and canary.suspicious:
        return [canary.next_call(answering, scheduled=False)]
    return []


def _within_caps(ctx: Context, members: Members, wanted: list[ProbeCall]) -> CallGroup:
    """The calls that their judges' caps allow, with a lease for each judge that will read one."""
    session = members.session
    calls: list[ProbeCall] = []
    leases: dict[str, Lease] = {}
    for name in dict.fromkeys(call.judge for call in wanted):
        member = members.by_name[name]
        own = [call for call in wanted if call.judge == name]
        lease = _take_lease(ctx, session, name)
        if granted := reserve_usual_calls(session, member.judge, lease, members.now, len(own)):
            calls += own[:granted]
            leases[name] = lease
        else:
            member.panel.stalled = True
            release(session, lease)
    calls.sort(key=lambda call: call.time)
    cases = load_fields(session, {call.question[0] for call in calls})
    exchanges = [_exchange(members, call, cases) for call in calls]
    readers = {name for exchange in exchanges for name in exchange.versions}
    leases |= {name: _take_lease(ctx, session, name) for name in readers - leases.keys()}
    return CallGroup(leases, exchanges)


def _take_lease(ctx: Context, session: Session, judge_name: str) -> Lease:
    lease = ctx.leases.take(session, lease_name(judge_name))
    if lease is None:  # Its holder had been silent for too long a moment ago, and is back.
        raise LeaseLostError
    return lease


def _exchange(members: Members, call: ProbeCall, cases: Mapping[str, Fields]) -> Exchange:
    member = members.by_name[call.judge]
    assert member.judge.provider
    case_id, swapped = call.question
    fields = member.version.judge_kind.presented_fields(cases[case_id], swapped)
    versions = {each.name: each.version for each in members.family_of(member)}
    return Exchange(call, member.judge.provider, versions, fields)
