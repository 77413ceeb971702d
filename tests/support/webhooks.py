"""The headers with which each sender signs a delivery, built from the senders' own descriptions."""

import hmac
import time
from base64 import b64decode, b64encode
from functools import partial

from tests.support.daemon import WEBHOOK_SECRET

BODY = b'{"ref": "refs/heads/main"}'


def github(secret, body):
    digest = hmac.digest(secret.encode(), body, "sha256").hex()
    return {"X-Hub-Signature-256": f"sha256={digest}"}


def gitlab(secret, body):
    return {"X-Gitlab-Token": secret}


def langfuse(secret, body, age=0, name="v1"):
    sent = int(time.time() - age)
    digest = hmac.digest(secret.encode(), b"%d.%s" % (sent, body), "sha256").hex()
    return {"x-langfuse-signature": f"t={sent},{name}={digest}"}


def standard(secret, body, age=0):
    sent = int(time.time() - age)
    key = b64decode(secret[6:]) if secret.startswith("whsec_") else secret.encode()
    digest = b64encode(hmac.digest(key, b"msg_1.%d.%s" % (sent, body), "sha256")).decode()
    return {
        "webhook-id": "msg_1",
        "webhook-timestamp": str(sent),
        "webhook-signature": f"v1,b2xk v1,{digest}",
    }


SENDERS = [github, gitlab, langfuse, partial(langfuse, name="s"), standard]


def deliver(daemon, headers=None, body=BODY):
    """Signed as by GitHub, unless headers are given."""
    headers = github(WEBHOOK_SECRET, body) if headers is None else headers
    return daemon.anonymous.post("/webhooks/rubric", content=body, headers=headers)
