"""The world that the demo's daemon watches: files, models and traffic, and the ways to change them.

A staged change touches only that world. The daemon has to notice it as it would in production.
"""

import asyncio
import csv
from pathlib import Path
from string import Template

import httpx
from fastapi import FastAPI

from monitor.core.text import digest
from monitor.demo import cases
from monitor.demo.judges import LOOSE_RULE, STRICT_RULE, SimulatedModels
from monitor.demo.server import ReceivedRequest
from monitor.store.tables import Judge
from monitor.telemetry.logs import log
from monitor.web.pages import DemoControl

SOUND, LENIENT, BIASED = "support-answers", "sql-assistant", "reply-ranker"
_SECONDS_BETWEEN_BATCHES = 2


class Simulation:
    """The demo's files, models and traffic, and the changes that a user can make to them."""

    def __init__(self, folder: Path) -> None:
        self.models = SimulatedModels()
        self.config_path = folder / "config.toml"
        self._folder = folder
        self._rubric = cases.sample_text(f"{SOUND}.md").replace("{{", "{").replace("}}", "}")
        self.swap = DemoControl(
            SOUND,
            "silent swap",
            "the provider serves a weaker model under the same name. Only the canary can tell.",
        )
        self.area = DemoControl(
            SOUND,
            "new product area",
            "customers start asking about guided trips, which no gold case covers.",
        )
        edit = DemoControl(
            LENIENT,
            "rubric edit",
            "someone tightens the rubric file, so the last run no longer describes the judge.",
            self._edit_rubric,
        )
        self.demo_controls = {"swap": self.swap, "rubric": edit, "area": self.area}

    def write_files(self, provider_url: str) -> None:
        """Write the rubrics, gold sets and config."""
        shop = cases.topics("shop")
        gold = {
            SOUND: cases.pass_fail_cases(shop),
            LENIENT: cases.pass_fail_cases(cases.topics("sql")),
            BIASED: cases.pairwise_cases(shop),
        }
        for name, rows in gold.items():
            self._write(f"{name}.md", cases.sample_text(f"{name}.md"))
            with (self._folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(sorted(rows, key=digest))  # Or like cases would sit together.
        config = Template(cases.sample_text("config.toml")).substitute(provider_url=provider_url)
        self._write(self.config_path.name, config)

    def adopt(self, model: str) -> None:
        """Move the support judge to this model, in production and in the config."""
        before, self.models.in_production = self.models.in_production, model
        if model != before:
            config = self.config_path.read_text(encoding="utf-8")
            self._write(self.config_path.name, config.replace(f'"{before}"', f'"{model}"'))

    async def play(self, app: FastAPI) -> None:
        """Send production's traffic and apply what has been staged, until cancelled."""
        usual = cases.traffic(cases.topics("shop"), 25, subtly_wrong=0.2)
        new = cases.traffic(cases.topics("trips"), 40, subtly_wrong=0.45)
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app),
            base_url="http://demo/api/v1",
            headers={"Authorization": f"Bearer {app.state.tokens.api}"},
        ) as client:
            while not await asyncio.to_thread(_is_known, app, SOUND):
                await asyncio.sleep(_SECONDS_BETWEEN_BATCHES)
            while True:
                judge: Judge = (await asyncio.to_thread(app.state.ctx.standings.one, SOUND)).judge
                # A change made before the first measurements would be learned as normal.
                self.models.swapped = self.swap.on and judge.last_run_id is not None
                moved = self.area.on and judge.traffic and judge.traffic.closed_at
                batch = usual + new if moved else usual
                # The weaker model's verdicts would give it away, and that is the canary's to do.
                if not self.models.swapped:
                    batch = [record | {"verdict": self._verdict(record)} for record in batch]
                sent = await client.post(f"/judges/{SOUND}/traffic", json=batch)
                if sent.is_error:
                    log.warning("demo traffic refused", answer=sent.text)
                await asyncio.sleep(_SECONDS_BETWEEN_BATCHES)

    def _verdict(self, record: cases.SampleRecord) -> str:
        """What the judge says of this record in production."""
        message = {"role": "user", "content": self._rubric.format_map(record)}
        body = {"model": self.models.in_production, "messages": [message]}
        return self.models.answer(ReceivedRequest(body, {}, "")).split()[-1]

    def _edit_rubric(self, on: bool) -> None:
        rubric = cases.sample_text(f"{LENIENT}.md")
        self._write(f"{LENIENT}.md", rubric.replace(LOOSE_RULE, STRICT_RULE) if on else rubric)

    def _write(self, name: str, text: str) -> None:
        (self._folder / name).write_text(text, encoding="utf-8")


def _is_known(app: FastAPI, name: str) -> bool:
    """Whether the daemon has read this judge. On a slow machine it serves before it has."""
    return any(standing.name == name for standing in app.state.ctx.standings.all())
