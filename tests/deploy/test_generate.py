from deploy.generate import generated


def test_generated_files_are_current():
    stale = [path for path, content in generated().items() if path.read_text() != content]
    assert stale == [], "run: python -m deploy.generate"
