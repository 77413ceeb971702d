"""The package works away from its checkout."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.services import missing, needs

ROOT = Path(__file__).parents[1]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments, "--no-deps"], check=True)


def package_files(folder):
    paths = (folder / "monitor").rglob("[!.]*")
    return {path.relative_to(folder) for path in paths if path.is_file() and path.suffix != ".pyc"}


def test_an_installation_from_git_has_every_file_and_runs(tmp_path, project):
    needs("git")
    if not (ROOT / ".git").exists():
        missing("needs a git checkout")
    site = tmp_path / "site"
    pip("install", "--no-build-isolation", "--no-compile", "--target", site, f"git+{ROOT.as_uri()}")
    assert package_files(site) == package_files(ROOT)

    project.add_judge()
    outside = {"env": os.environ | {"PYTHONPATH": str(site)}, "cwd": project.folder, "text": True}
    where = [sys.executable, "-c", "import monitor; print(monitor.__file__)"]
    assert str(site) in subprocess.check_output(where, **outside)
    checked = subprocess.check_output([site / "bin/judge-monitor", "check"], **outside)
    assert "The config is valid" in checked
