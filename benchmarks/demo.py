"""How long each step of the demo's tour waits, and what it costs.

Then, in a fresh demo: whether it stays quiet, and how soon it catches each staged change.

python -m benchmarks.demo [IDLE_SECONDS]
"""

import re
import sys
import tempfile
import time
from pathlib import Path

from monitor.demo.simulation import BIASED, LENIENT, SOUND
from monitor.demo.tour import STEPS
from tests.support.demo import Demo, running_demo
from tests.support.services import eventually

_STAGES = {
    "silent swap": ("swap", SOUND, "model_change"),
    "rubric edit": ("rubric", LENIENT, "rubric_change"),
    "new product area": ("area", SOUND, "traffic_shift"),
}


def seconds_to_catch(demo: Demo, stage: str, judge: str, trigger: str) -> float:
    """From pressing the control to the end of the run that it causes."""
    start = time.monotonic()
    demo.http.post(f"/demo/{stage}")
    eventually(lambda: trigger in demo.triggers(judge), timeout=300, every=0.5)
    return time.monotonic() - start


def take_step(demo: Demo, step: str) -> str:
    """Press a step's button, wait for its end and go on. Returns its row of the table."""

    def cost_once_done() -> re.Match[str] | None:
        return re.search(r"What this step cost.*?<b>(.*?)</b>", demo.http.get("/").text, re.S)

    start = time.monotonic()
    demo.http.post("/demo/tour/press", data={"step": step})
    cost = eventually(cost_once_done, timeout=300, every=0.5)[1]
    demo.http.post("/demo/tour/next", data={"step": step})
    return f"| {step} | {time.monotonic() - start:.0f} s | {cost} |"


def main() -> None:
    idle = int(sys.argv[1]) if sys.argv[1:] else 300
    with tempfile.TemporaryDirectory() as folder, running_demo(Path(folder)) as demo:
        print("| Step | Wait | Cost |\n|---|---|---|")
        for step in STEPS:
            print(take_step(demo, step), flush=True)
    print()
    with tempfile.TemporaryDirectory() as folder, running_demo(Path(folder)) as demo:
        time.sleep(idle)
        alarms = sum(len(demo.triggers(judge)) - 1 for judge in (SOUND, LENIENT, BIASED))
        print(f"| Trial | Result |\n|---|---|\n| idle for {idle} s | {alarms} false alarms |")
        for title, stage in _STAGES.items():
            print(f"| {title} | caught in {seconds_to_catch(demo, *stage):.0f} s |", flush=True)


if __name__ == "__main__":
    main()
