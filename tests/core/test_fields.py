import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.core.fields import field_of, values_of
from monitor.core.records import JSON, MISSING, as_text
from monitor.core.version import Version

LOOKALIKES = ["2", "2\t", "true", "FALSE", "null", "null\t", '["a"]', '"a"', "(none)\t", "NaN", ""]
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False)
VALUES = st.recursive(
    SCALARS | st.text() | st.sampled_from(LOOKALIKES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@pytest.mark.parametrize("cell_types", [{}, {"x": "text"}, {"x": "any"}])
@given(value=VALUES)
def test_any_json_value_comes_back_with_its_type(cell_types, value):
    version = Version(placeholders="jinja", cell_types=cell_types)
    from_a_file = field_of(version, "x", JSON.decode(json.dumps(value)))
    assert from_a_file == field_of(version, "x", value)
    assert json.dumps(values_of(version, {"x": from_a_file})["x"]) == json.dumps(value)


@given(value=VALUES)
def test_other_judges_keep_their_fields_and_so_their_ids(value):
    assert field_of(Version(), "x", value) == as_text(value)


def test_text_that_looks_like_a_number_is_shown_as_it_was_written():
    assert field_of(Version(function="graders:grade"), "x", "1972") == "1972"


def test_only_an_optional_column_may_be_lacking():
    version = Version(placeholders="jinja", optional_columns=("x",))
    assert field_of(version, "y", MISSING) is None
    assert values_of(version, {"x": field_of(version, "x", MISSING)}) == {}
