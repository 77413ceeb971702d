import pytest

from monitor.core.version import Version
from monitor.providers.adapter import Usage
from monitor.providers.prices import cost, price

LOCAL = "http://127.0.0.1:8080/v1"
MODEL = "claude-sonnet-4-5"
"""Dollars a million tokens: 3 in, 15 out, 0.30 to read the cache, 3.75 or 6 to write it."""


def test_each_sort_of_token_is_billed_at_its_own_rate_and_a_batch_at_half():
    usage = Usage(input=10_000, output=500, cache_read=4000, cache_write=3000, cache_write_1h=1000)
    expected = (3000 * 3 + 500 * 15 + 4000 * 0.3 + 2000 * 3.75 + 1000 * 6) / 1e6
    assert cost("anthropic", None, MODEL, usage) == pytest.approx(expected)
    assert cost("anthropic", None, MODEL, usage, batch=True) == pytest.approx(expected / 2)


def test_a_batch_is_half_price_on_a_model_that_the_table_has_no_batch_price_for():
    arguments = ("anthropic", None, "claude-opus-4-1", Usage(1000, 10))
    assert cost(*arguments, batch=True) == pytest.approx(cost(*arguments) / 2)


def test_a_long_input_is_billed_at_the_higher_tier():
    assert cost("openai", None, "gpt-5.4", Usage(100_000, 0)) == pytest.approx(0.1 * 2.5)
    assert cost("openai", None, "gpt-5.4", Usage(400_000, 0)) == pytest.approx(0.4 * 5)


@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        (Usage(10, 0, cache_read=1000), 1000 * 0.3 / 1e6),
        (Usage(1000, 0, cache_write_1h=1000), 1000 * 6 / 1e6),
    ],
)
def test_counts_that_do_not_add_up_still_have_a_price(usage, dollars):
    assert cost("anthropic", None, MODEL, usage) == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("kind", "model"),
    [("bedrock", "us.anthropic.claude-sonnet-5"), ("vertex", MODEL), ("azure", "o3-mini")],
)
def test_a_cloud_has_its_own_prices_at_any_address(kind, model):
    usage = Usage(1000, 10)
    assert cost(kind, LOCAL, model, usage) == cost(kind, None, model, usage) > 0


def test_a_judge_service_has_no_price():
    assert cost("http", LOCAL, MODEL, Usage(1000, 10)) is None


@pytest.mark.parametrize(
    ("url", "model", "known"),
    [
        (None, "not-a-model", False),
        (None, "moderation", False),  # Listed, but with no price.
        (LOCAL, "llama-3.3-70b", False),
        (LOCAL, "claude-sonnet-4-5-distilled-gguf", False),
        (LOCAL, "claude-sonnet-4-5-20250929", True),
        (LOCAL, "claude-sonnet-4-20250514", True),
        (LOCAL, "gpt-4o-2024-08-06", True),
        ("https://api.groq.com/openai/v1", "llama-3.3-70b-versatile", True),
    ],
)
def test_only_a_model_that_is_really_in_the_table_has_a_price(url, model, known):
    found = price(Version(provider_kind="openai", provider_url=url, model=model), 1000, 10)
    assert found > 0 if known else found is None


def test_unreported_tokens_have_no_price():
    assert price(Version(model="claude-sonnet-5"), None, 10) is None
