"""The entry point, in an interpreter of its own."""

import json
import subprocess
import sys

from tests.support.daemon import COMMAND


def test_help_loads_no_heavy_library():
    code = "import sys, monitor.cli.main; print(*{'pydantic', 'numpy', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_calibrate_loads_no_library_that_only_some_judges_need():
    libraries = {"alembic", "bs4", "jinja2", "yaml"}
    code = f"import sys, monitor.cli.calibrate; print(*{libraries} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_shell_gets_the_exit_code_and_nothing_but_the_json(project, provider):
    project.add_judge()
    provider.answer = lambda call: "PASS"
    command = [*COMMAND, "calibrate", "--json"]
    done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
    [run] = json.loads(done.stdout)
    assert (done.returncode, run["status"], done.stderr) == (1, "untrusted", "")
