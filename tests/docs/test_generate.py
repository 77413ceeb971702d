from docs.generate import generated


def test_reference_pages_are_current():
    stale = [path.name for path, content in generated().items() if path.read_text() != content]
    assert stale == [], "run: make generate"
