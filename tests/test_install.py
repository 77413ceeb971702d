"""The package works away from its checkout."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx

from tests.support.services import eventually, missing, needs

ROOT = Path(__file__).parents[1]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments, "--no-deps"], check=True)


def test_a_wheel_holds_every_file_of_the_package(tmp_path):
    pip("wheel", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    sources = {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "monitor").rglob("[!.]*")
        if path.is_file() and path.suffix != ".pyc"
    }
    assert {name for name in packed if name.startswith("monitor/")} == sources


def test_the_demo_runs_when_installed_from_git(tmp_path):
    needs("git")
    if not (ROOT / ".git").exists():
        missing("needs a git checkout")
    site, log = tmp_path / "site", tmp_path / "log"
    pip("install", "--no-build-isolation", "--target", site, f"git+{ROOT.as_uri()}")
    env = os.environ | {"PYTHONPATH": str(site), "PYTHONUNBUFFERED": "1"}
    where = [sys.executable, "-c", "import monitor; print(monitor.__file__)"]
    assert str(site) in subprocess.check_output(where, env=env, cwd=tmp_path, text=True)
    with log.open("w") as output:
        command = [site / "bin/judge-monitor", "demo", "--port", "0"]
        demo = subprocess.Popen(command, env=env, cwd=tmp_path, stdout=output, stderr=output)
    try:
        link = eventually(lambda: re.search(r"http://\S+/sign-in\S+", log.read_text()))[0]
        with httpx.Client(base_url=link.partition("/sign-in")[0], trust_env=False) as client:
            eventually(lambda: client.get("/metrics").text.count("\njudge_kappa{") == 3)
            assert "support-answers" in client.get(link, follow_redirects=True).text
    finally:
        demo.terminate()
    assert demo.wait(60) == 0
