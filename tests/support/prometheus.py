"""Real Prometheus and Alertmanager on loopback, and the HTTP ends that they talk to."""

import json
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import yaml

from tests.support.services import eventually, free_port, needs

DEPLOY = Path(__file__).parents[2] / "deploy"
ALERTS = DEPLOY / "prometheus/alerts.yml"


def alert_rules():
    groups = yaml.safe_load(ALERTS.read_text())["groups"]
    return [rule for group in groups for rule in group["rules"]]


def lint(metrics):
    """What `promtool check metrics` has against a scrape."""
    command = [needs("promtool"), "check", "metrics"]
    checked = subprocess.run(command, input=metrics, capture_output=True)
    return checked.returncode, (checked.stdout + checked.stderr).decode()


@contextmanager
def endpoint(respond):
    """Yields the address of a server that answers each request's body with `respond(body)`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            answer = respond(self.rfile.read(int(self.headers.get("Content-Length", 0)))) or b""
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write(answer)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def prometheus(folder, jobs, rules=ALERTS, alertmanagers=()):
    """`jobs` has each job's addresses."""
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": [str(rules)],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": list(alertmanagers)}]}]},
        "scrape_configs": [
            {"job_name": job, "static_configs": [{"targets": targets}]}
            for job, targets in jobs.items()
        ],
    }
    storage = f"--storage.tsdb.path={folder / 'tsdb'}"
    with _running("prometheus", folder, config, storage) as http:
        yield Prometheus(http)


class Prometheus:
    def __init__(self, http):
        self._http = http

    def api(self, path, **params):
        answer = self._http.get(f"/api/v1/{path}", params=params).json()
        assert answer["status"] == "success", (params, answer)
        return answer["data"]

    def query(self, expr):
        """The labels of each series that the query returns."""
        return [series["metric"] for series in self.api("query", query=expr)["result"]]


@contextmanager
def alertmanager(folder):
    """Yields its address, and the list that grows by each alert which it sends to its webhook."""
    received = []
    with endpoint(lambda body: received.extend(json.loads(body)["alerts"])) as webhook:
        config = {
            "route": {"receiver": "test", "group_wait": "0s", "group_interval": "1s"},
            "receivers": [{"name": "test", "webhook_configs": [{"url": f"http://{webhook}"}]}],
        }
        options = (f"--storage.path={folder / 'silences'}", "--cluster.listen-address=")
        with _running("prometheus-alertmanager", folder, config, *options) as http:
            yield http.base_url.netloc.decode(), received


@contextmanager
def _running(program, folder, config, *options):
    address, file = f"127.0.0.1:{free_port()}", folder / f"{program}.yml"
    file.write_text(yaml.safe_dump(config))
    command = [needs(program), f"--config.file={file}", f"--web.listen-address={address}", *options]
    with (
        subprocess.Popen(command) as process,
        httpx.Client(base_url=f"http://{address}", timeout=60, trust_env=False) as http,
    ):

        def ready():
            assert process.poll() is None, f"{program} has exited"
            with suppress(httpx.ConnectError):
                return http.get("/-/ready").is_success

        try:
            eventually(ready)
            yield http
        finally:
            process.kill()
