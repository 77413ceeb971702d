from monitor.web import webhooks
from tests.support.daemon import API_TOKEN, WEBHOOK_SECRET
from tests.support.webhooks import BODY, SENDERS, deliver, gitlab


def test_the_route_takes_signed_deliveries_and_no_others(project):
    secret_file = project.write("secret", "")
    daemon = project.serve(
        project.write("config.toml", "port = 0\n[judges]"),
        {webhooks.SECRET: "", f"{webhooks.SECRET}_FILE": str(secret_file)},
    )
    assert {deliver(daemon, sign("", BODY)).status_code for sign in SENDERS} == {403}

    project.write("secret", WEBHOOK_SECRET)
    assert {deliver(daemon, sign(WEBHOOK_SECRET, BODY)).status_code for sign in SENDERS} == {202}
    assert {deliver(daemon, sign("wrong", BODY)).status_code for sign in SENDERS} == {401}
    assert deliver(daemon, {"Authorization": f"Bearer {API_TOKEN}"}).status_code == 401
    assert deliver(daemon, body=bytes(webhooks.MAX_BYTES + 1)).status_code == 413
    assert daemon.metric("judge_monitor_webhooks_total", outcome="accepted") == len(SENDERS)
    assert WEBHOOK_SECRET not in daemon.log

    guesses = range(2 * webhooks.FAILURES_A_MINUTE + 2)  # The count may start afresh half-way.
    assert any(deliver(daemon, gitlab(str(guess), BODY)).status_code == 429 for guess in guesses)
