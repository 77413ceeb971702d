"""Time of `import monitor`, `monitor.measure` and `judge-monitor measure`, from a cold start."""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

_TRIES = 5
_TIMED = """
import random, time
random.seed(0)
rows = range(100_000)
{setup}
wall, cpu = time.perf_counter(), time.process_time()
import monitor
{call}
print(time.perf_counter() - wall, time.process_time() - cpu)
"""
_BOOLEANS = "[random.random() < 0.6 for _ in rows]"
_WORDS = "[random.choice(['tax', 'post', 'other']) for _ in rows]"
_STARS = "[random.randint(1, 5) for _ in rows]"
_DECIMALS = "[random.random() for _ in rows]"
_COLUMNS = {
    "booleans": (_BOOLEANS, _BOOLEANS, ""),
    "words": (_WORDS, _WORDS, ""),
    "scores from 1 to 5": (_STARS, _STARS, ""),
    "booleans against distinct decimals": (_BOOLEANS, _DECIMALS, "pass_mark=0.7"),
    "distinct decimals in both columns": (_DECIMALS, _DECIMALS, ""),
}

Seconds = tuple[float, float]
"""By the clock, and of CPU."""


def in_python(setup: str = "", call: str = "") -> Seconds:
    program = [sys.executable, "-c", _TIMED.format(setup=setup, call=call)]
    wall, cpu = map(float, subprocess.check_output(program).split())
    return wall, cpu


def as_command(file: Path, *options: str) -> Seconds:
    command = [sys.executable, "-m", "monitor", "measure", str(file), *options]
    wall, cpu = time.perf_counter(), _cpu_of_children()
    ended = subprocess.run(
        [*command, "--label", "human", "--verdict", "judge"], capture_output=True, check=False
    )
    if ended.returncode > 1:
        sys.exit(ended.stderr.decode())
    return time.perf_counter() - wall, _cpu_of_children() - cpu


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def write_export(file: Path, count: int) -> None:
    rng = random.Random(0)
    rows = [",".join(rng.choices(["pass", "fail"], k=2)) for _ in range(count)]
    file.write_text("\n".join(["human,judge", *rows]))


def report(work: str, tries: list[Seconds]) -> None:
    wall, cpu = map(median, zip(*tries, strict=True))
    print(f"| {work} | {wall:.2f} | {cpu:.2f} |", flush=True)


def main() -> None:
    print("| Work | Wall, s | CPU, s |\n|---|--:|--:|")
    report("`import monitor`", [in_python() for _ in range(_TRIES)])
    for name, (labels, verdicts, keywords) in _COLUMNS.items():
        setup = f"labels, verdicts = {labels}, {verdicts}"
        call = f"monitor.measure(labels, verdicts, {keywords})"
        tries = [in_python(setup, call) for _ in range(_TRIES)]
        report(f"`monitor.measure`, 100,000 rows: {name}", tries)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "export.csv"
        for count, options in ((1000, ()), (1000, ("--json",)), (100_000, ())):
            write_export(file, count)
            command = " ".join(["judge-monitor measure", *options])
            tries = [as_command(file, *options) for _ in range(_TRIES)]
            report(f"`{command}`, {count:,} rows", tries)


if __name__ == "__main__":
    main()
