"""The API against its own specification."""

import subprocess
import sys
from pathlib import Path

from tests.support.daemon import API_TOKEN


def test_schemathesis_finds_no_server_error(project):
    project.add_judge()
    daemon = project.serve()
    daemon.settled()
    project.write("schemathesis.toml", '[parameters]\nname = "support"\nwait = 0\nid = 1\n')
    fuzzer = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{daemon.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {API_TOKEN}", "--seed", "1"),
            *("--checks", "not_a_server_error,response_schema_conformance"),
            *(
                "--max-examples",
                "25",
                "--phases",
                "coverage,fuzzing",
                "--suppress-health-check=all",
            ),
        ],
        cwd=project.folder,
        capture_output=True,
        text=True,
    )
    assert fuzzer.returncode == 0, fuzzer.stdout
    assert "Traceback" not in daemon.log
