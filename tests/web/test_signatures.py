from base64 import b64encode
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.web import signatures
from tests.support.daemon import WEBHOOK_SECRET
from tests.support.webhooks import BODY, SENDERS, gitlab, langfuse, standard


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
