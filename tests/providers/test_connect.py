from typing import get_args

import pytest

from monitor.config.provider import ProviderConfig
from monitor.core.provider_kinds import PROVIDER_KINDS, ProviderKind
from monitor.providers.connect import ADAPTERS, connect
from monitor.providers.errors import ProviderError


def test_every_kind_has_its_facts_and_an_adapter():
    assert set(get_args(ProviderKind)) == set(PROVIDER_KINDS) == {*ADAPTERS, "recorded"}


def test_a_kind_without_an_adapter_is_an_error():
    with pytest.raises(ProviderError, match='no adapter for provider kind "new"') as caught:
        connect(ProviderConfig.model_construct(kind="new"))
    assert not caught.value.transient
