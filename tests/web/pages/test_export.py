import csv
import io

import pytest

from benchmarks.synthetic import PAIRWISE, PASS_FAIL, add_large_run
from tests.support.mixed_judges import FORMULA, MARKUP, run_page
from tests.support.pages import signed_in


def test_an_export_keeps_formulas_as_text(mixed):
    export = mixed.daemon.http.get(
        f"{run_page(mixed.daemon, 'marked-up')}/judgments.csv?show=false_pass"
    )
    rows = list(csv.DictReader(io.StringIO(export.content.decode("utf-8-sig"))))
    assert [(row["outcome"], row["label"]) for row in rows] == [("false_pass", "fail")] * 2
    assert rows[0]["case.answer"] == f"'{FORMULA}{MARKUP}"
    assert rows[0]["reply"].startswith(f"'{FORMULA}")


@pytest.mark.parametrize("version", [PASS_FAIL, PAIRWISE], ids=["pass_fail", "pairwise"])
def test_an_export_has_every_judgment_once_across_batches(db, version):
    run, client = add_large_run(db, "large", version, 1200), signed_in(db)
    text = client.get(f"/runs/{run}/judgments.csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert len({(row["case_id"], row["swapped"]) for row in rows}) == len(rows) == 1200
    assert (rows[0]["outcome"] != "agrees", rows[-1]["outcome"]) == (True, "agrees")
    if version.answers:
        assert all(row["case.one"].startswith("one") for row in rows)
