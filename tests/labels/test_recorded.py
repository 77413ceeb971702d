"""Labels for a judge whose verdicts are in its gold file."""

import pytest

from monitor.core.cases import case_id
from monitor.labels.export import export_gold
from monitor.labels.intake import give_labels
from monitor.labels.queue import Offer, QueueItem, store_items
from monitor.store.gold import load_cases
from monitor.store.tables import Judge

pytestmark = pytest.mark.parametrize("database_url", [None], ids=["sqlite"])


def recorded_judge(project, text):
    project.write("export.csv", text)
    gold = {"path": "export.csv", "label": "human", "verdict": "judge"}
    project.save(judges={"support": {"gold": gold}})


def gold_set(replica):
    with replica.db.read() as session:
        return load_cases(session, session.get_one(Judge, "support").gold)


def test_one_of_several_equal_rows_is_corrected_once(replica, project):
    recorded_judge(project, "human,judge\n" + "fail,pass\n" * 3 + "pass,pass\n")
    replica.sync()
    give_labels(replica.ctx, "support", [(gold_set(replica)[0].id, "pass")], "Ada")
    corrected = ["pass", "fail", "fail", "pass"]
    assert [case.label for case in gold_set(replica)] == corrected
    project.write("export.csv", export_gold(replica.ctx, "support", None).file.content.decode())
    replica.sync()
    assert [case.label for case in gold_set(replica)] == corrected


def test_a_labelled_record_of_traffic_keeps_productions_verdict(replica, project):
    recorded_judge(project, "answer,human,judge\nold,pass,pass\n")
    project.config["judges"]["support"]["fields"] = ["answer"]
    project.save()
    replica.sync()
    item = QueueItem(case_id({"answer": "new"}), {"answer": "new"})
    with replica.db.write() as session:
        now = replica.db.now()
        store_items(session, "support", [Offer(item, now, "pass")], now)
    give_labels(replica.ctx, "support", [(item.id, "fail")], "Ada")
    assert [(case.label, case.recorded) for case in gold_set(replica)][-1] == ("fail", "pass")
    export = export_gold(replica.ctx, "support", None).file.content.decode()
    assert export.endswith("new,fail,pass,exported queued\n")


@pytest.mark.parametrize(
    ("header", "row", "corrections_left"),
    [("human,judge", "{1}", 0), ("answer,human,judge", "{0},{1}", 1)],
    ids=["no text", "one text twice"],
)
def test_a_correction_reaches_a_fresh_export_only_by_its_text(
    replica, project, header, row, corrections_left
):
    def export(passes):
        rows = [row.format("twice", "fail,pass")] * 2
        rows += [row.format(number, "pass,pass") for number in range(passes)]
        return "\n".join([header, *rows])

    recorded_judge(project, export(passes=3))
    replica.sync()
    give_labels(replica.ctx, "support", [(gold_set(replica)[0].id, "pass")], "Ada")
    project.write("export.csv", export(passes=4))
    replica.sync()
    assert [case.label for case in gold_set(replica)].count("fail") == 2 - corrections_left
