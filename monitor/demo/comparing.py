"""Run `judge-monitor compare` on the demo's candidates, as a user would in a terminal."""

import asyncio
import shlex
import sys
from asyncio.subprocess import DEVNULL, PIPE
from pathlib import Path

from pydantic import BaseModel

from monitor.compare.ranking import EntrantResult
from monitor.demo.judges import CANDIDATES
from monitor.demo.simulation import SOUND

_COULD_NOT_MEASURE = 2


class RaceTable(BaseModel):
    """The part of the command's JSON that the tour shows."""

    best: EntrantResult
    configured: EntrantResult
    candidates: list[EntrantResult]
    calls: int
    cost_usd: float | None


class CompareCommand:
    """The command, what it last said, and its result once it has one."""

    def __init__(self, config: Path) -> None:
        models = [word for model in CANDIDATES for word in ("--model", model)]
        self._arguments = ["compare", SOUND, *models, "--config", str(config)]
        self.text = shlex.join(["judge-monitor", *self._arguments])
        self.news = ""
        """Its latest line of progress, or its error."""
        self.result: RaceTable | None = None

    async def run(self) -> None:
        """Run it to its end. If it fails, `result` stays None and `news` says why."""
        command = [sys.executable, "-m", "monitor", *self._arguments, "--json"]
        process = await asyncio.create_subprocess_exec(
            *command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE
        )
        assert process.stdout
        assert process.stderr
        try:
            printed, _ = await asyncio.gather(process.stdout.read(), self._follow(process.stderr))
            await process.wait()
        finally:
            if process.returncode is None:  # The demo is stopping.
                process.kill()
        if printed and process.returncode != _COULD_NOT_MEASURE:
            self.result = RaceTable.model_validate_json(printed)

    async def _follow(self, progress: asyncio.StreamReader) -> None:
        async for line in progress:
            self.news = line.decode(errors="replace").strip() or self.news
