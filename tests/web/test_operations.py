def test_reload_applies_what_is_right_and_reports_the_rest(project):
    project.add_judge()
    daemon = project.serve()
    daemon.settled()
    project.write("config.toml", "[judges")
    rejected = daemon.reload()
    assert (rejected.status_code, "not valid TOML" in rejected.text) == (422, True)
    assert daemon.metric("judge_monitor_config_last_reload_successful") == 0
    assert daemon.metric("judge_kappa") == 1
    project.add_judge("second")
    assert daemon.reload().status_code == 200
    assert daemon.settled("second")["triggers"][0]["kind"] == "first_run"
    assert daemon.metric("judge_monitor_config_last_reload_successful") == 1
