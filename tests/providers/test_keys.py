import pytest

from monitor.config.provider import ProviderConfig
from monitor.providers.errors import ProviderError
from monitor.providers.sdk import PLACEHOLDER_KEY
from tests.support.asking import (
    KINDS_WITH_AN_ADDRESS,
    ask,
    ask_about,
    config_for,
    version_for,
    with_provider,
)
from tests.support.provider import Fault, LoopbackProvider

every_kind = pytest.mark.parametrize("kind", KINDS_WITH_AN_ADDRESS)
AMBIENT = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_PROFILE",
    "OPENAI_API_KEY",
    "OPENAI_ADMIN_KEY",
    "OPENAI_ORG_ID",
    "OPENAI_PROJECT_ID",
    "AZURE_OPENAI_API_KEY",
    "AZURE_OPENAI_AD_TOKEN",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
]


@pytest.fixture(autouse=True)
def _no_credential_discovery(monkeypatch, tmp_path):
    """Should a guard fail, the cloud libraries stop here and ask no metadata server."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in (
        "GOOGLE_APPLICATION_CREDENTIALS",
        "AWS_CONFIG_FILE",
        "AWS_SHARED_CREDENTIALS_FILE",
    ):
        monkeypatch.setenv(name, str(tmp_path / "absent"))


@every_kind
@pytest.mark.parametrize("named", [None, "TEAM_KEY"])
def test_a_base_url_gets_the_named_key_and_nothing_ambient(server, monkeypatch, kind, named):
    for name in AMBIENT:
        monkeypatch.setenv(name, "ambient-value")
    for name in ("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Team: ambient-value\nauthorization: ambient-value")
    monkeypatch.setenv("TEAM_KEY", "the-named-key")
    assert ask(config_for(server, kind, api_key_env=named)).text == "pass"
    call = server.calls[0]
    assert "ambient" not in f"{call.headers} {call.body} {call.path}"
    assert PLACEHOLDER_KEY not in str(call.headers)
    sent = [call.headers[name] for name in ("authorization", "api-key") if name in call.headers]
    expected = "the-named-key" if kind == "azure" else "Bearer the-named-key"
    assert sent == ([expected] if named else [])


@pytest.mark.parametrize("kind", ["bedrock", "vertex"])
def test_a_named_key_alone_keeps_the_machines_credentials_out(server, monkeypatch, kind):
    for name in AMBIENT:
        monkeypatch.setenv(name, "ambient-value")
    monkeypatch.setenv(f"ANTHROPIC_{kind.upper()}_BASE_URL", server.url)
    monkeypatch.setenv("TEAM_KEY", "the-named-key")
    ask(config_for(server, kind, base_url=None, api_key_env="TEAM_KEY"))
    assert server.calls[0].headers.getall("authorization") == ["Bearer the-named-key"]
    assert "ambient" not in str(server.calls[0].headers)


@pytest.mark.parametrize("kind", ["anthropic", "openai"])
def test_the_sdks_own_address_variable_gets_the_usual_key(server, monkeypatch, kind):
    monkeypatch.setenv(f"{kind.upper()}_BASE_URL", server.url)
    monkeypatch.setenv(f"{kind.upper()}_API_KEY", "the-usual-key")
    ask(ProviderConfig(kind=kind))
    assert server.calls[0].headers["authorization"] == "Bearer the-usual-key"


def test_bedrock_signs_with_the_machines_credentials(server, monkeypatch):
    pytest.importorskip("botocore")
    monkeypatch.setenv("ANTHROPIC_BEDROCK_BASE_URL", server.url)
    config = ProviderConfig(kind="bedrock", region="eu-west-1")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "DUMMYID")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    ask(config)
    signature = server.calls[0].headers["authorization"]
    assert signature.startswith("AWS4-HMAC-SHA256 Credential=DUMMYID/")
    assert "/eu-west-1/bedrock/" in signature


def test_vertex_uses_googles_default_credentials_or_says_that_there_are_none(server, monkeypatch):
    auth = pytest.importorskip("google.auth")
    from google.oauth2.credentials import Credentials

    monkeypatch.setenv("ANTHROPIC_VERTEX_BASE_URL", server.url)
    config = ProviderConfig(kind="vertex", region="global", project="demo")
    with pytest.raises(ProviderError, match="Cannot get vertex credentials") as caught:
        ask(config)
    assert caught.value.cause == "auth"
    monkeypatch.setattr(auth, "default", lambda **_: (Credentials("dummy-token"), "demo"))
    monkeypatch.setattr(Credentials, "refresh", lambda *_: None)
    ask(config)
    assert server.calls[0].headers["authorization"] == "Bearer dummy-token"


@every_kind
@pytest.mark.parametrize("value", ["", "two\nlines"])
def test_a_missing_or_broken_key_fails_before_any_request(server, monkeypatch, kind, value):
    monkeypatch.setenv("TEAM_KEY", value)
    with pytest.raises(ProviderError, match="TEAM_KEY") as caught:
        ask(config_for(server, kind, api_key_env="TEAM_KEY"))
    assert (caught.value.cause, caught.value.transient, server.calls) == ("auth", False, [])


def test_a_rotated_key_is_used_by_the_next_call(server, monkeypatch, tmp_path):
    monkeypatch.setenv("TEAM_KEY_FILE", str(file := tmp_path / "key"))
    config = config_for(server, "anthropic", api_key_env="TEAM_KEY")

    async def rotate(provider):
        for key in ("first", "second"):
            file.write_text(f"{key}\n")
            await ask_about(provider, version_for(config))

    with_provider(config, rotate)
    assert [c.headers["authorization"] for c in server.calls] == ["Bearer first", "Bearer second"]


@every_kind
def test_a_redirect_is_not_followed(server, kind):
    with LoopbackProvider() as elsewhere:
        server.answer = lambda call: Fault(307, headers={"location": elsewhere.url + call.path})
        with pytest.raises(ProviderError, match="redirects are not followed"):
            ask(config_for(server, kind))
        assert elsewhere.calls == []


@pytest.mark.parametrize("padding", [0, 280])
def test_a_key_that_the_server_echoes_is_hidden_even_where_the_quote_ends(
    server, monkeypatch, padding
):
    monkeypatch.setenv("TEAM_KEY", "sk-private-0123456789-0123456789")
    server.answer = lambda call: Fault(401, body="." * padding + call.headers["authorization"])
    with pytest.raises(ProviderError) as caught:
        ask(config_for(server, "openai", api_key_env="TEAM_KEY"))
    assert "Bearer [secret]" in str(caught.value)
    assert "sk-" not in str(caught.value)


@pytest.mark.parametrize("kind", ["anthropic", "openai", "http"])
def test_calls_to_this_machine_skip_the_proxy(server, monkeypatch, kind):
    with LoopbackProvider() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        ask(config_for(server, kind))
        assert (len(server.calls), proxy.calls) == (1, [])
