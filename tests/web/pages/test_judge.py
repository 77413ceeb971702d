from tests.support.mixed_judges import run_page


def test_an_unreadable_judge_says_what_to_fix(mixed):
    text = mixed.daemon.http.get("/judges/unreadable").raise_for_status().text
    assert "no such column" in text
    assert "Recalibrate" not in text
    assert mixed.daemon.http.post("/judges/unreadable/recalibrate").status_code == 422


def test_a_removed_judge_keeps_its_runs(mixed):
    daemon = mixed.daemon
    run = run_page(daemon, "leaving")
    del mixed.project.config["judges"]["leaving"]
    mixed.project.save()
    daemon.reload()
    gone = daemon.http.get("/judges/leaving")
    assert (gone.status_code, f'href="{run}"' in gone.text) == (410, True)
    assert "What is 0 + 1" in daemon.http.get(run).text
    assert daemon.http.post("/judges/leaving/recalibrate").status_code == 404
