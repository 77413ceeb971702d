"""Record a canary's calls, weigh the replies, and queue runs when they have changed."""

from monitor.canary.choosing import CallGroup, Exchange
from monitor.canary.members import Member, Members
from monitor.canary.stats.detector import Canary
from monitor.canary.stats.findings import change_before_setup, change_during_runs, explain_alarm
from monitor.canary.stats.probes import repeat_noise
from monitor.config.canary import Sharing
from monitor.core.version import Version
from monitor.replica.context import Context
from monitor.runs.cap import end_reservation
from monitor.store.judges import lock_judge
from monitor.store.leases import release
from monitor.store.spend import record_spend
from monitor.telemetry.logs import log


def record_calls(ctx: Context, sharing: Sharing, group: CallGroup) -> bool:
    """Weigh the replies, and return whether more calls may be wanted at once."""
    with ctx.db.write() as session:
        members = Members(session, sharing, ctx.db.now())
        readers = _pay_and_release(members, group)
        exchanges = [each for each in group.exchanges if each.call.judge in readers]
        if not exchanges:
            return False
        _note_outcomes(members, exchanges)
        canary = members.canary()
        alarmed = _weigh(members, canary, exchanges, readers)
        for member in readers.values():
            if member.judge.canary:
                member.judge.canary.repeat_noise = repeat_noise(member.panel.probes)

        status = members.status
        more_to_learn = bool(members.learners() or members.without_probes())
        suspicious = canary.suspicious and not alarmed
        status.hurrying = not status.error and (suspicious or more_to_learn)
        members.save(suspicious=suspicious)
    if alarmed:
        ctx.wake_worker()
    return status.hurrying


def _pay_and_release(members: Members, group: CallGroup) -> dict[str, Member]:
    """Record the spend and end the leases. Returns the members whose replies still count."""
    session, now = members.session, members.now
    versions: dict[str, Version] = {}
    for exchange in group.exchanges:
        versions |= exchange.versions
    readers = {}
    for name, lease in group.leases.items():
        judge = lock_judge(session, name)  # It may have another name by now.
        paid = [each.reply for each in group.exchanges if each.reply and each.call.judge == name]
        if paid:
            record_spend(session, judge.name, paid, now)
        end_reservation(session, judge, lease, now)
        member = members.by_name.get(name)
        if release(session, lease) and member and member.version.hash == versions[name].hash:
            readers[name] = member
    return readers


def _note_outcomes(members: Members, exchanges: list[Exchange]) -> None:
    """Note which calls got through. A failed one is no evidence, but it ends the hurry."""
    status = members.status
    status.calls += sum(exchange.reply is not None for exchange in exchanges)
    answered = {name for exchange in exchanges for name in exchange.read}
    for exchange in exchanges:
        for member in members.family_of(members.by_name[exchange.call.judge]):
            # A first failure may be the question's own. An outage then costs just that one.
            provider_seems_up = member.name in answered or not member.panel.stalled
            if provider_seems_up and not exchange.read:
                member.panel.learn_without(exchange.call.question)
            member.panel.stalled = member.name not in answered
    if answered:
        status.last_success_at = members.now
        status.error = None
    else:
        status.error = exchanges[0].error
        log.warning("canary call failed", canary=members.sharing.name, error=status.error)


def _weigh(
    members: Members, canary: Canary, exchanges: list[Exchange], readers: dict[str, Member]
) -> bool:
    """Give the replies to the canary, and raise the alarm if they call for it. True if they do."""
    in_setup = [panel for panel in canary.panels.values() if panel.setup_left]
    for exchange in exchanges:
        if not (exchange.reply and exchange.read and exchange.call.judge in canary.panels):
            continue
        names = readers[exchange.call.judge].state.model_names
        served = exchange.reply.served_model
        if served and names.note_served(served):
            _alarm_for_name(members, served, names.measured)
            return True
        weighed = exchange.read.keys() & readers.keys() & canary.panels.keys()
        if names.is_other(served):
            for name in weighed:
                canary.panels[name].count_call()
        else:
            canary.observe(exchange.call, {name: exchange.read[name] for name in sorted(weighed)})

    finding = change_during_runs(canary, len(members.sharing.families))
    if not finding and canary.alarmed:
        finding = explain_alarm(canary)
    if not finding:
        just_set_up = [panel for panel in in_setup if not panel.setup_left]
        finding = change_before_setup(just_set_up)
    if finding:
        members.raise_alarm(finding, members.judges)
    return bool(finding)


def _alarm_for_name(members: Members, served: str, measured: str | None) -> None:
    """Queue a run for each judge, except those whose last run came from the new model already."""
    up_to_date = set()
    for name, member in members.by_name.items():
        member.state.model_names.note_announced(served)
        if member.state.model_names.measured == served:
            up_to_date.add(name)
    evidence = f'a canary reply came from "{served}", the last run from "{measured}"'
    members.raise_alarm(evidence, [each for each in members.judges if each.name not in up_to_date])
