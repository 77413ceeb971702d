from base64 import b64encode
from datetime import UTC, datetime
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.web import signatures, webhooks
from tests.support.daemon import API_TOKEN, WEBHOOK_SECRET
from tests.support.webhooks import BODY, deliver, github, gitlab, langfuse, standard

SENDERS = [github, gitlab, langfuse, partial(langfuse, name="s"), standard]


def accepts(headers, secret=WEBHOOK_SECRET, body=BODY):
    lowered = {name.lower(): value for name, value in headers.items()}
    return signatures.is_signed(lowered, body, secret, datetime.now(UTC))


@pytest.mark.parametrize(
    "secret", [WEBHOOK_SECRET, "whsec_" + b64encode(bytes(range(32))).decode()]
)
@pytest.mark.parametrize("sign", SENDERS)
def test_only_the_secret_signs_and_only_for_its_body(sign, secret):
    body = b"payload=%7B%7D\xff"
    assert accepts(sign(secret, body), secret, body)
    assert not accepts(sign("another secret", body), secret, body)
    assert accepts(sign(secret, body), secret, body + b" ") == (sign is gitlab)


def test_the_example_in_githubs_documentation():
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    headers = {"X-Hub-Signature-256": f"sha256={digest}"}
    assert accepts(headers, "It's a Secret to Everybody", b"Hello, World!")


@pytest.mark.parametrize("sign", [langfuse, standard])
@pytest.mark.parametrize(("age", "fresh"), [(120, True), (400, False), (-600, False)])
def test_a_stale_timestamp_is_refused(sign, age, fresh):
    assert accepts(sign(WEBHOOK_SECRET, BODY, age)) == fresh


def test_a_passphrase_is_not_decoded_into_a_short_key():
    assert not accepts(standard("whsec_aa==", BODY), "!#%&()-a-a-!#%&()")


latin = st.text(st.characters(max_codepoint=255))
values = latin | st.sampled_from(["t=²,v1=é", "t=" + "9" * 5000, "nan", "inf", "1e99", "v1"])
names = st.sampled_from([*signatures.HEADERS, "webhook-id", "webhook-timestamp"])


@given(st.dictionaries(names, values))
def test_malformed_headers_are_refused(headers):
    assert not accepts(standard("another secret", BODY) | headers)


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
