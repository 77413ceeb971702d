import re

from fastapi.routing import iter_route_contexts

from monitor.config.load import load_config
from monitor.config.tokens import Tokens
from monitor.replica.context import Context
from monitor.web.app import create_app
from tests.support.daemon import INGEST_TOKEN

OPEN = {"/healthz", "/readyz", "/metrics", "/runbooks", "/mending", "/sign-in"}


def test_no_route_but_the_open_ones_answers_without_the_api_token(project):
    project.add_judge()
    daemon = project.serve()
    daemon.settled()
    ctx = Context.open(load_config(project.path))
    declared = iter_route_contexts(create_app(ctx, Tokens("x", None), None, {}).routes)
    routes = {(method, route.path) for route in declared for method in route.methods or ()}
    ctx.db.close()
    assert {("GET", "/"), ("GET", "/openapi.json"), ("POST", "/v1/traces")} <= routes
    for token in ("", "wrong", INGEST_TOKEN):
        answered = set()
        for method, path in routes:
            url = re.sub(r"{\w+}", "1", path.replace("{name}", "support"))
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            response = daemon.anonymous.request(method, url, headers=headers)
            to_sign_in = response.headers.get("location", "").startswith("/sign-in")
            if response.status_code not in (401, 403) and not to_sign_in:
                answered.add(path)
        ingest = {"/v1/traces", "/api/v1/judges/{name}/traffic"} if token == INGEST_TOKEN else set()
        assert answered == OPEN | ingest
