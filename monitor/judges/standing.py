"""Where each judge stands now: the one view behind the gauges, the API and the pages."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from monitor.config.judge import JudgeConfig, Thresholds
from monitor.core.causes import Cause
from monitor.core.cron import next_slot
from monitor.core.freshness import why_stale
from monitor.core.production import Production
from monitor.core.queue_status import HELD_UP, MEASURING, QueueStatus
from monitor.core.reason import Reason
from monitor.core.traffic_status import traffic_doubts
from monitor.core.trust import Trust, assess, doubt_from_lost
from monitor.core.version import Version
from monitor.store.tables import Judge, Run

OVERDUE_AFTER = timedelta(hours=48)


@dataclass(frozen=True, eq=False)
class Standing:
    """A judge with its version and current runs. The same object serves until one changes.

    Progress counts on `running` lag; read the run itself for those.
    """

    judge: Judge
    version: Version | None
    last: Run | None
    """The last complete run."""
    last_version: Version | None
    queued: Run | None
    running: Run | None
    failed: Run | None
    """The latest attempt, if it failed. It stays set while that run is tried again."""

    @property
    def name(self) -> str:
        return self.judge.name

    @property
    def config(self) -> JudgeConfig | None:
        return self.judge.config

    @property
    def next_run_at(self) -> datetime | None:
        return self._slot_after(self.judge.last_slot_at)

    @property
    def problem(self) -> str | None:
        """Why its config, rubric or gold set cannot be read now."""
        return self.judge.problem or self.judge.held.config_problem

    @property
    def production(self) -> Production | None:
        """What the audit shows, if one of the version in force has labels."""
        production = self.judge.production
        return production if production and production.version == self.judge.version else None

    @property
    def audit_is_failing(self) -> bool:
        production, config = self.production, self.config
        return bool(production and config and production.faults(config.thresholds))

    @property
    def regressions(self) -> list[Cause]:
        """The causes that the judge has not recovered from."""
        return [cause for cause in self.judge.causes if cause.regression]

    @property
    def too_much_uncovered(self) -> float | None:
        """The uncovered share of traffic, if it is past `max_uncovered`."""
        uncovered = self.judge.traffic.uncovered if self.judge.traffic else None
        is_past = uncovered and self.config and uncovered > self.config.traffic.max_uncovered
        return uncovered if is_past else None

    def causes(self, now: datetime) -> list[tuple[Cause, str]]:
        """The causes that a person should know of, each with its words."""
        if not (self.judge.causes and self.last and self.last.summary):
            return []
        is_trusted = self.trust(now).status == "trusted"
        return [
            (cause, cause.in_words(self.last.summary, now))
            for cause in self.judge.causes
            if cause.matters(is_trusted, now)
        ]

    @property
    def queue(self) -> QueueStatus:
        """Whether the judge wants labels, and about how many."""
        queue = self.judge.queue or QueueStatus(advice="measuring", why=MEASURING)
        held_up = self.failed or (self.queued and self.queued.deferred)
        if queue.advice == "measuring" and held_up:
            return queue.model_copy(update={"why": HELD_UP})
        return queue

    @property
    def notices(self) -> list[str]:
        """What a person should know besides the status."""
        model, traffic = self.judge.model, self.judge.traffic
        notices = [
            self.problem,
            self.judge.held.dispute,
            self.failed.error if self.failed else None,
            self.queued.deferred if self.queued else None,
            traffic.problem if traffic else None,
            self.judge.rejected_traffic.reason if self.judge.rejected_traffic else None,
        ]
        if model and self.version and model.resolved != self.version.model:
            notices.append(
                f'"{self.version.model}" is a floating alias. Pin model = "{model.resolved}".'
            )
        has_a_cap = self.config and self.config.max_monthly_cost_usd is not None
        if has_a_cap and self.last and self.last.cost_usd is None:
            notices.append(
                "max_monthly_cost_usd cannot hold, since the model's price is unknown. "
                "Only the limits on runs apply."
            )
        if model and model.retires_at:
            notices.append(f"The model's retirement date is {model.retires_at:%Y-%m-%d}.")
        return [notice for notice in notices if notice]

    def trust(self, now: datetime) -> Trust:
        """The judge's status: what its last run showed, unless that no longer applies.

        A failing audit makes it `untrusted`, whatever the gold set says.
        """
        trust = self._by_gold_set(now)
        if self.production and self.config:
            return trust.with_more(self.production.faults(self.config.thresholds), [])
        return trust

    def _by_gold_set(self, now: datetime) -> Trust:
        if review := self.judge.gold_review:
            return Trust("unverified", [*review.reasons, self._how_to_end_the_review])
        if reason := self._why_unverified(now):
            return Trust("unverified", [reason])
        return self._measured

    @cached_property
    def _measured(self) -> Trust:
        assert self.last
        assert self.version
        trust = self.trust_of(self.last, self.version)
        assert trust
        doubts = traffic_doubts(self.judge.traffic, self.judge.rejected_traffic)
        status, reasons = trust.with_more([], doubts)
        return Trust(status, [self.queue.reworded(reason) for reason in reasons])

    @property
    def _how_to_end_the_review(self) -> str:
        return (
            "the gold set needs review: take the edit back, or accept it on the judge's page, by "
            f"POST /api/v1/judges/{self.name}/gold/accept, or by calibrate --accept-gold"
        )

    @cached_property
    def lost_evidence(self) -> str | None:
        """The reason, if cases that edits of the judge set aside deny its last run `trusted`."""
        last, version, config = self.last, self.last_version, self.config
        if not (last and version and config):
            return None
        doubt = doubt_from_lost(last.lost, version, config.thresholds)
        trust = self.trust_of(last, version)
        return doubt if trust and doubt in trust.reasons else None

    def trust_of(self, run: Run, version: Version) -> Trust | None:
        """What a complete run shows, by the thresholds now in force."""
        if run.summary is None:
            return None
        config, traffic = self.config, self.judge.traffic
        thresholds = config.thresholds if config else Thresholds()
        is_latest = run.id == self.judge.last_run_id
        trust = assess(
            run.summary,
            version,
            thresholds,
            pooled=run.pooled,
            lost=run.lost,
            uncovered=traffic.uncovered if traffic and is_latest else None,
            max_uncovered=config.traffic.max_uncovered if config else 1,
        )
        areas = self.judge.areas if is_latest else []
        return trust.with_more(
            [fault for area in areas for fault in area.faults(thresholds)],
            [doubt for area in areas for doubt in area.doubts(version.judge_kind, thresholds)],
        )

    def _why_unverified(self, now: datetime) -> str | None:
        judge, last = self.judge, self.last
        if judge.version is None:
            return f"the judge cannot be read: {judge.problem}"
        if judge.config is None:
            return "its stored settings are from another release, and have not been read again yet"
        if judge.model and judge.model.is_retired(now):
            return f"the model was due to be retired on {judge.model.retires_at:%Y-%m-%d}"
        if self.failed and (self.failed.cause, self.failed.version) == ("not_found", judge.version):
            return "the provider does not know the model, which may be retired"
        if last is None or last.checked_at is None:
            return "no run has completed yet"
        if last.version != judge.version:
            return Reason(
                f"version {judge.version} has no complete run yet",
                "it has been edited, and no run has measured the new version yet",
            )
        if last.gold != judge.gold:
            return "the gold set has changed since the last complete run"
        if judge.model_doubted_at:
            return "the model may have changed since the last complete run"
        if judge.config.gold.verdict:
            return why_stale(last.checked_at, judge.scheduled_since, self._slot_after, now)
        due = self._slot_after(max(last.checked_at, judge.scheduled_since))
        if due and now - due >= OVERDUE_AFTER:
            return f"the run scheduled for {due:%Y-%m-%d %H:%M} UTC is overdue"
        return None

    def _slot_after(self, moment: datetime) -> datetime | None:
        config = self.config
        return next_slot(config.schedule, config.timezone, moment) if config else None
