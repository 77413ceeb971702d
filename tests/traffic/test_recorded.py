"""Traffic for a judge whose verdicts are in its gold file."""

import pytest

from monitor.config.judge import JudgeConfig
from monitor.config.provider import ProviderConfig
from monitor.labels.merging import shown_to
from monitor.sources.version import read_version
from monitor.traffic.records import RecordReader

RECORD = {"answer": "Yes", "verdict": "pass"}


def version_of(folder, header):
    export = folder / "export.csv"
    export.write_text(f"{header}\n" + ",".join("1" for _ in header.split(",")))
    gold = {"path": str(export), "label": "human", "verdict": "judge", "id": "ticket"}
    judge = JudgeConfig.model_validate({"gold": gold}, context={"folder": folder})
    return read_version(judge, ProviderConfig(kind="recorded"))


@pytest.mark.parametrize(
    ("header", "fields"),
    [("ticket,answer,human,judge", []), ("ticket,day,answer,human,judge", ["answer"])],
)
def test_a_record_needs_only_the_compared_text_to_be_labelled(tmp_path, header, fields):
    version = version_of(tmp_path, header)
    reader = RecordReader(version, fields, {})
    [record] = reader.read([RECORD]).accepted
    assert reader.required == ("answer",)
    assert "".join(shown_to(version, record.fields).values()) == "Yes"


def test_an_export_with_no_text_takes_no_traffic(tmp_path):
    reader = RecordReader(version_of(tmp_path, "ticket,human,judge"), [], {})
    [(_, reason)] = reader.read([RECORD]).rejected
    assert "has no text to compare it with" in reason
