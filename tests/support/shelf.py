import pytest

from monitor.config.gold import GoldConfig
from monitor.core.errors import InputError
from monitor.core.version import Version
from monitor.sources.gold import read_gold_files


class Shelf:
    """Saves files and reads them as one gold set."""

    def __init__(self, folder):
        self.folder = folder

    def save(self, content, name="gold.csv"):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    def describe(self, *contents, columns=("question", "answer"), judge=None, **keys):
        paths = [self.save(each, f"gold{n or ''}.csv") for n, each in enumerate(contents)]
        config = GoldConfig.model_validate({"path": paths, **keys})
        pairs = {"kind": "pairwise", "answers": config.answers} if config.answers else {}
        return config, Version(columns=columns, **pairs, **(judge or {}))

    def read(self, *contents, **keys):
        return read_gold_files(*self.describe(*contents, **keys))

    def load(self, *contents, **keys):
        return self.read(*contents, **keys).gold

    def rows(self, *contents, **keys):
        return [(*case.fields.values(), case.label) for case in self.load(*contents, **keys).cases]

    def refusal(self, *contents, **keys):
        with pytest.raises(InputError) as refused:
            self.load(*contents, **keys)
        return str(refused.value).replace(f"{self.folder}/", "")


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    return Shelf(tmp_path_factory.mktemp("gold"))
