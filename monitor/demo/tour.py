"""The demo's tour: which step the visitor is on, when it is done, and what it cost.

A step changes only what a user or the outside world could. It is done when the daemon shows the
result. Its words are in the template `tour_steps.html`.
"""

import asyncio
from dataclasses import dataclass
from typing import Any

from monitor.demo.comparing import CompareCommand
from monitor.demo.costs import Cost, cost_in_labels, cost_of_canaries, cost_of_runs
from monitor.demo.labeller import label_the_queue
from monitor.demo.simulation import SOUND, Simulation
from monitor.judges.standing import Standing
from monitor.providers.prices import PRICED_AS
from monitor.replica.context import Context
from monitor.telemetry.logs import log

STEPS = ("meet", "swap", "read", "area", "gap", "audit", "choose", "adopt")
_STEPS_ON_THE_OVERVIEW = ("meet", "swap", "area")
_SECONDS_BETWEEN_LOOKS = 0.5


@dataclass
class TourStep:
    name: str
    cost_before: Cost
    pressed: bool = False
    """The visitor has pressed its button."""
    seen: Standing | None = None
    """Where the judge stood when the step was done."""
    cost: Cost | None = None

    @property
    def is_done(self) -> bool:
        return self.cost is not None


class Tour:
    """One tour for all who visit the demo, since they share its judges."""

    def __init__(self, ctx: Context, simulation: Simulation) -> None:
        self._ctx = ctx
        self._simulation = simulation
        self._compare = CompareCommand(simulation.config_path)
        self._steps = [TourStep(STEPS[0], Cost())]
        self._hidden = False

    def view(self) -> dict[str, Any]:
        """What the templates show."""
        step = self._steps[-1]
        cost = step.cost or self._cost_so_far() - step.cost_before
        with self._ctx.db.read() as session:
            canaries = cost_of_canaries(session)
        return {
            "hidden": self._hidden,
            "steps": self._steps,
            "step_count": len(STEPS),
            "standing": step.seen or self._standings().get(SOUND),
            "compare": self._compare,
            "cost": cost,
            "total": step.cost_before + cost,
            "canaries": canaries,
            "priced_as": PRICED_AS,
        }

    def act(self, action: str, step_name: str) -> str:
        """Do what a button asks, unless it is an earlier step's. Returns the page to show next."""
        step = self._steps[-1]
        if action in ("hide", "show"):
            self._hidden = action == "hide"
        elif action == "press" and step_name == step.name:
            step.pressed = True
            if step.name == "read":
                self._finish(step)
                return f"/runs/{self._standing.judge.last_run_id}?show=false_pass"
        elif action == "next" and step_name == step.name:
            self._go_on_from(step)
        return "/" if self._steps[-1].name in _STEPS_ON_THE_OVERVIEW else f"/judges/{SOUND}"

    def _go_on_from(self, step: TourStep) -> None:
        if step.cost and step.name != STEPS[-1]:
            following = STEPS[STEPS.index(step.name) + 1]
            self._steps.append(TourStep(following, step.cost_before + step.cost))

    async def play(self) -> None:
        """Carry out each step that the visitor starts, and notice its end, until cancelled."""
        while True:
            try:
                await self._advance(self._steps[-1])
            except Exception:  # As in the daemon's own loops, the next turn tries again.
                log.exception("demo tour held up")
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    async def _advance(self, step: TourStep) -> None:
        if step.is_done:
            return
        if step.pressed:
            await self._carry_out(step)
        if await asyncio.to_thread(self._shows_its_result, step):
            await asyncio.to_thread(self._finish, step)

    async def _carry_out(self, step: TourStep) -> None:
        """Take a step a little further. It is repeated until the step is done."""
        if step.name == "choose":
            try:
                await self._compare.run()
            finally:
                step.pressed = self._compare.result is not None  # Or else its button comes back.
        else:
            await asyncio.to_thread(self._change_the_world, step.name)

    def _change_the_world(self, step_name: str) -> None:
        simulation = self._simulation
        match step_name:
            case "swap":
                simulation.swap.on = True
            case "area":
                simulation.swap.on = False
                # One thing at a time: the new area waits until the judge has recovered.
                simulation.area.on = simulation.area.on or not self._standing.regressions
            case "gap" | "audit":
                label_the_queue(self._ctx, only_new_areas=step_name == "gap")
            case "adopt":
                simulation.adopt(self._winner)
                label_the_queue(self._ctx, only_new_areas=True)

    def _shows_its_result(self, step: TourStep) -> bool:
        standings = self._standings()
        if SOUND not in standings or not all(map(_is_measured, standings.values())):
            return False
        standing = standings[SOUND]
        judge, wanted = standing.judge, standing.queue.purposes
        status = standing.trust(self._ctx.db.now()).status
        match step.name:
            case "meet":
                return bool(judge.traffic and judge.traffic.closed_at)
            case "swap":
                return judge.model_changed_at is not None and status == "untrusted"
            case "area":
                return step.pressed and bool(judge.areas) and not standing.regressions
            case "gap":
                return "gap" not in wanted
            case "audit":
                return standing.production is not None and "audit" not in wanted
            case "choose":
                return self._compare.result is not None
            case "adopt":
                is_adopted = standing.version is not None and standing.version.model == self._winner
                return is_adopted and status == "trusted"
        return False  # Only its button ends the step.

    def _finish(self, step: TourStep) -> None:
        step.seen = self._standing
        step.cost = self._cost_so_far() - step.cost_before

    def _cost_so_far(self) -> Cost:
        """Of all but the canaries, which go on asking however long the visitor reads."""
        race = self._compare.result
        compared = Cost(race.calls, race.cost_usd or 0) if race else Cost()
        with self._ctx.db.read() as session:
            return cost_of_runs(session) + cost_in_labels(session) + compared

    def _standings(self) -> dict[str, Standing]:
        """By name. It is empty until the daemon has read the config."""
        return {standing.name: standing for standing in self._ctx.standings.all()}

    @property
    def _standing(self) -> Standing:
        return self._ctx.standings.one(SOUND)

    @property
    def _winner(self) -> str:
        assert self._compare.result
        return self._compare.result.best.model


def _is_measured(standing: Standing) -> bool:
    """Whether the judge has figures, and no run is about to change them."""
    return standing.last is not None and not (standing.queued or standing.running)
