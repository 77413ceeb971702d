"""CPU seconds for each shape of judge through each interface, on a small and a large gold set.

python -m benchmarks.shapes [SHAPE...]

The provider answers at once. A command's time includes its start and its child processes.
"""

import resource
import subprocess
import sys

from benchmarks.speed import cases, project_with_provider
from tests.support.daemon import COMMAND
from tests.support.project import RUBRIC, sound_judge

_SIZES = (100, 2000)
_REASONS = "The answer was checked against the question, step by step. " * 20
_FUNCTION = "def grade(question, answer):\n    return int(answer) == int(question.split()[2]) + 1\n"
_FROM_PYTHON = "import monitor; monitor.calibrate('config.toml')"
_INTERFACES = {
    "`check`": [*COMMAND, "check"],
    "`calibrate`": [*COMMAND, "calibrate"],
    "`monitor.calibrate`": [sys.executable, "-c", _FROM_PYTHON],
}


def reply(call):
    """What each shape's rubric asks for."""
    verdict = sound_judge(call)
    if "as a number" in call.prompt:
        return f"{_REASONS}\nScore: {0.9 if verdict == 'PASS' else 0.2}"
    if "as JSON" in call.prompt:
        return f'{{"one": "{verdict}", "two": "{verdict}", "three": "{verdict}"}}'
    return verdict


def plain(project, rows):
    project.add_judge(rows=rows)


def category(project, rows):
    verdicts = {name: [name] for name in ("pass", "fail", "partly")}
    project.add_judge(rows=rows, kind="category", verdicts=verdicts)


def number(project, rows):
    project.add_judge(rows=rows, rubric=f"{RUBRIC} Do so as a number.", scale=[0, 1], pass_mark=0.7)


def criteria(project, rows):
    three = {name: {"verdict_field": name, "label": "label"} for name in ("one", "two", "three")}
    project.add_judge(rows=rows, rubric=f"{RUBRIC} Do so as JSON.", criteria=three)


def jinja(project, rows):
    rubric = RUBRIC + "{% if answer %} Be strict.{% endif %}"
    project.add_judge(rows=rows, rubric=rubric, placeholders="jinja")


def function(project, rows):
    project.write("graders.py", _FUNCTION)
    project.write_gold(rows)
    project.config["providers"]["ours"] = {"kind": "python", "function": "graders:grade"}
    project.save(judges={"support": {"provider": "ours", "gold": {"path": "support.csv"}}})


def recorded(project, rows):
    project.write_gold([row | {"judge": row["label"]} for row in rows])
    project.save(judges={"support": {"gold": {"path": "support.csv", "verdict": "judge"}}})


def cpu_of(command, folder):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if ended.returncode:
        sys.exit(ended.stdout + ended.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def times(shape, size):
    with project_with_provider(0, reply) as project:
        shape(project, cases(size))
        return [cpu_of(command, project.folder) for command in _INTERFACES.values()]


if __name__ == "__main__":
    print(f"| Judge, on {' / '.join(map(str, _SIZES))} cases | {' | '.join(_INTERFACES)} |")
    print("|---" + "|--:" * len(_INTERFACES) + "|")
    for shape in (plain, category, number, criteria, jinja, function, recorded):
        if shape.__name__ in sys.argv or len(sys.argv) == 1:
            small, large = (times(shape, size) for size in _SIZES)
            cells = (f"{one:.1f} / {other:.1f}" for one, other in zip(small, large, strict=True))
            print(f"| {shape.__name__} | {' | '.join(cells)} |", flush=True)
