# The alerts on not knowing whether a judge can be trusted.
# Run with `promtool test rules`. Every test has two replicas, a and b, and expects one alert.
rule_files: [alerts.yml]

tests:
  - name: JudgeInconclusive
    interval: 1m
    input_series:
      - series: judge_status{judge="support", team="care", status="inconclusive", instance="a"}
        values: 0x9 1x49 0x39
      - series: judge_status{judge="support", team="care", status="inconclusive", instance="b"}
        values: 0x9 1x49 0x39
      - series: judge_last_run_inconclusive{judge="support", team="care", instance="a"}
        values: 0x9 1x69 stale
      - series: judge_last_run_inconclusive{judge="support", team="care", instance="b"}
        values: 0x9 1x69 stale
      # From 60m the rubric is edited, and no run has answered it yet.
      - &old_version
        series: judge_info{judge="support", team="care", version="1", url="https://judges.test/judges/support", instance="a"}
        values: 1x59 stale
      - &new_version
        series: judge_info{judge="support", team="care", version="2", url="https://judges.test/judges/support", instance="a"}
        values: _x60 1x40
      - &edited
        series: judge_status{judge="support", team="care", status="unverified", instance="a"}
        values: 0x59 1x40
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeInconclusive, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeInconclusive
        exp_alerts: &inconclusive
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support has too little evidence to be trusted
              description: The judge's page says what to label.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgeinconclusive
      - eval_time: 65m # during an edit
        alertname: JudgeInconclusive
        exp_alerts: *inconclusive
      - { eval_time: 80m, alertname: JudgeInconclusive, exp_alerts: [] } # undefined

  - name: JudgeUnverified
    interval: 1m
    input_series:
      - series: judge_status{judge="support", team="care", status="unverified", instance="a"}
        values: 0x9 1x69 stale
      - series: judge_status{judge="support", team="care", status="unverified", instance="b"}
        values: 0x9 1x69 stale
      - *old_version
      - *new_version
    alert_rule_test:
      - { eval_time: 5m, alertname: JudgeUnverified, exp_alerts: [] } # quiet
      - { eval_time: 39m, alertname: JudgeUnverified, exp_alerts: [] } # not for long enough
      - eval_time: 40m # firing
        alertname: JudgeUnverified
        exp_alerts: &unverified
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support has not been measured as it is now
              description: >-
                No run has completed for its present version, gold set and model, or its model is
                retired, or its scheduled run is overdue.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgeunverified
      - eval_time: 65m # during an edit
        alertname: JudgeUnverified
        exp_alerts: *unverified
      - { eval_time: 80m, alertname: JudgeUnverified, exp_alerts: [] } # the judge is removed

  - name: JudgeCalibrationFailing
    interval: 1m
    input_series:
      - series: judge_calibration_failing{judge="support", team="care", provider="anthropic", cause="quota", instance="a"}
        values: _x10 1x69 stale
      - series: judge_calibration_failing{judge="support", team="care", provider="anthropic", cause="quota", instance="b"}
        values: _x10 1x69 stale
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 5m, alertname: JudgeCalibrationFailing, exp_alerts: [] } # quiet
      - { eval_time: 14m, alertname: JudgeCalibrationFailing, exp_alerts: [] } # not for long enough
      - eval_time: 15m # firing
        alertname: JudgeCalibrationFailing
        exp_alerts: &calibration_failing
          - exp_labels: { severity: warning, judge: support, team: care, provider: anthropic, cause: quota }
            exp_annotations:
              summary: support cannot finish a run
              description: Its last run on anthropic failed with quota.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgecalibrationfailing
      - eval_time: 65m # during an edit
        alertname: JudgeCalibrationFailing
        exp_alerts: *calibration_failing
      - { eval_time: 80m, alertname: JudgeCalibrationFailing, exp_alerts: [] } # a run completes

  - name: JudgeRunDeferred
    interval: 1m
    input_series:
      - series: judge_run_deferred{judge="support", team="care", instance="a"}
        values: 0x9 1x69 stale
      - series: judge_run_deferred{judge="support", team="care", instance="b"}
        values: 0x9 1x69 stale
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 5m, alertname: JudgeRunDeferred, exp_alerts: [] } # quiet
      - { eval_time: 14m, alertname: JudgeRunDeferred, exp_alerts: [] } # not for long enough
      - eval_time: 15m # firing
        alertname: JudgeRunDeferred
        exp_alerts: &run_deferred
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support has a run that a limit holds back
              description: It has reached max_runs_per_day, 100 requested runs a day or max_monthly_cost_usd.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgerundeferred
      - eval_time: 65m # during an edit
        alertname: JudgeRunDeferred
        exp_alerts: *run_deferred
      - { eval_time: 80m, alertname: JudgeRunDeferred, exp_alerts: [] } # undefined

  - name: JudgeCanaryStale
    interval: 1m
    input_series:
      - series: judge_canary_last_success_timestamp_seconds{judge="support", team="care", instance="a"}
        values: 0+60x9 600x89
      - series: judge_canary_last_success_timestamp_seconds{judge="support", team="care", instance="b"}
        values: 0+60x9 600x89
      - series: judge_canary_start_timestamp_seconds{judge="support", team="care", instance="a"}
        values: 0x99
      - series: judge_canary_start_timestamp_seconds{judge="support", team="care", instance="b"}
        values: 0x99
      - series: judge_canary_period_seconds{judge="support", team="care", instance="a"}
        values: 60x79 stale
      - series: judge_canary_period_seconds{judge="support", team="care", instance="b"}
        values: 60x79 stale
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 15m, alertname: JudgeCanaryStale, exp_alerts: [] } # quiet
      - { eval_time: 23m, alertname: JudgeCanaryStale, exp_alerts: [] } # not for long enough
      - eval_time: 24m # firing
        alertname: JudgeCanaryStale
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support is not being watched for a silent model change
              description: Its canary has had no reply for 14m 0s.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgecanarystale
      - eval_time: 65m # during an edit
        alertname: JudgeCanaryStale
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support is not being watched for a silent model change
              description: Its canary has had no reply for 55m 0s.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgecanarystale
      - { eval_time: 80m, alertname: JudgeCanaryStale, exp_alerts: [] } # the canary is turned off

  - name: JudgeCanaryStale, having never had a reply
    interval: 1m
    input_series:
      - series: judge_canary_start_timestamp_seconds{judge="support", team="care", instance="a"}
        values: 0x99
      - series: judge_canary_start_timestamp_seconds{judge="support", team="care", instance="b"}
        values: 0x99
      - series: judge_canary_period_seconds{judge="support", team="care", instance="a"}
        values: 60x99
      - series: judge_canary_period_seconds{judge="support", team="care", instance="b"}
        values: 60x99
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 13m, alertname: JudgeCanaryStale, exp_alerts: [] } # not for long enough
      - eval_time: 14m # firing
        alertname: JudgeCanaryStale
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support is not being watched for a silent model change
              description: Its canary has had no reply for 14m 0s.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgecanarystale

  - name: JudgeModelRetiring
    interval: 1m
    input_series:
      - series: judge_model_retirement_timestamp_seconds{judge="support", team="care", instance="a"}
        values: 2592570x79 stale
      - series: judge_model_retirement_timestamp_seconds{judge="support", team="care", instance="b"}
        values: 2592570x79 stale
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeModelRetiring, exp_alerts: [] } # over 30 days ahead
      - eval_time: 10m # firing
        alertname: JudgeModelRetiring
        exp_alerts: &model_retiring
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support uses a model that is being retired
              description: The provider's retirement date is 1970-01-31 00:09:30 +0000 UTC.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgemodelretiring
      - eval_time: 65m # during an edit
        alertname: JudgeModelRetiring
        exp_alerts: *model_retiring
      - { eval_time: 80m, alertname: JudgeModelRetiring, exp_alerts: [] } # undefined

  - name: JudgeModelChanged
    interval: 1m
    input_series:
      - series: judge_model_changed_timestamp_seconds{judge="support", team="care", instance="a"}
        values: _x10 600x69 stale
      - series: judge_model_changed_timestamp_seconds{judge="support", team="care", instance="b"}
        values: _x10 600x69 stale
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeModelChanged, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeModelChanged
        exp_alerts: &model_changed
          - exp_labels: { severity: info, judge: support, team: care }
            exp_annotations:
              summary: The model behind support has changed
              description: A run confirmed it at 1970-01-01 00:10:00 +0000 UTC.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgemodelchanged
      - eval_time: 65m # during an edit
        alertname: JudgeModelChanged
        exp_alerts: *model_changed
      - { eval_time: 80m, alertname: JudgeModelChanged, exp_alerts: [] } # undefined

  - name: JudgeModelChanged, for a day
    interval: 1m
    input_series:
      - series: judge_model_changed_timestamp_seconds{judge="support", team="care", instance="a"}
        values: -85800+0x99
      - series: judge_model_changed_timestamp_seconds{judge="support", team="care", instance="b"}
        values: -85800+0x99
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - eval_time: 9m # a minute to go
        alertname: JudgeModelChanged
        exp_alerts:
          - exp_labels: { severity: info, judge: support, team: care }
            exp_annotations:
              summary: The model behind support has changed
              description: A run confirmed it at 1969-12-31 00:10:00 +0000 UTC.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgemodelchanged
      - { eval_time: 10m, alertname: JudgeModelChanged, exp_alerts: [] } # a day has passed

  - name: JudgeGoldSetNotCovering
    interval: 1m
    input_series:
      - series: judge_traffic_uncovered_ratio{judge="support", team="care", instance="a"}
        values: 0.1x9 0.25x69 stale
      - series: judge_traffic_uncovered_ratio{judge="support", team="care", instance="b"}
        values: 0.1x9 0.25x69 stale
      - series: judge_traffic_uncovered_ratio_threshold{judge="support", team="care", instance="a"}
        values: 0.1x99
      - series: judge_traffic_uncovered_ratio_threshold{judge="support", team="care", instance="b"}
        values: 0.1x99
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeGoldSetNotCovering, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeGoldSetNotCovering
        exp_alerts: &gold_set_not_covering
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support grades traffic that its gold set does not cover
              description: >-
                0.250 of its traffic is uncovered, above the max_uncovered of 0.1. Label the examples in its
                queue.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgegoldsetnotcovering
      - eval_time: 65m # during an edit
        alertname: JudgeGoldSetNotCovering
        exp_alerts: *gold_set_not_covering
      - { eval_time: 80m, alertname: JudgeGoldSetNotCovering, exp_alerts: [] } # undefined

  - name: JudgeDiffersFromProduction
    interval: 1m
    input_series:
      - series: judge_differs_from_production{judge="support", team="care", instance="a"}
        values: 0x9 1x49 stale
      - series: judge_differs_from_production{judge="support", team="care", instance="b"}
        values: 0x9 1x49 stale
      - series: judge_production_difference_ratio{judge="support", team="care", instance="a"}
        values: 0.02x9 0.25x49 stale
      - series: judge_production_difference_ratio{judge="support", team="care", instance="b"}
        values: 0.02x9 0.25x49 stale
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeDiffersFromProduction, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeDiffersFromProduction
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: Production does not run support as it is monitored
              description: >-
                Their verdicts differ on 25% of the audited records, which is more than repeat noise
                explains. Compare their prompts, models and settings.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgediffersfromproduction
      - { eval_time: 80m, alertname: JudgeDiffersFromProduction, exp_alerts: [] } # a new version has no audit

  - name: JudgeTrafficStopped
    interval: 1m
    input_series:
      - series: judge_traffic_last_record_timestamp_seconds{judge="support", team="care", instance="a"}
        values: 0+60x9 600x69 stale
      - series: judge_traffic_last_record_timestamp_seconds{judge="support", team="care", instance="b"}
        values: 0+60x9 600x69 stale
      - series: judge_traffic_window_seconds{judge="support", team="care", instance="a"}
        values: 600x99
      - series: judge_traffic_window_seconds{judge="support", team="care", instance="b"}
        values: 600x99
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 15m, alertname: JudgeTrafficStopped, exp_alerts: [] } # quiet
      - { eval_time: 35m, alertname: JudgeTrafficStopped, exp_alerts: [] } # not for long enough
      - eval_time: 36m # firing
        alertname: JudgeTrafficStopped
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support no longer receives traffic
              description: Nothing has arrived for 26m 0s, so a shift would go unseen.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgetrafficstopped
      - eval_time: 65m # during an edit
        alertname: JudgeTrafficStopped
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support no longer receives traffic
              description: Nothing has arrived for 55m 0s, so a shift would go unseen.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgetrafficstopped
      - { eval_time: 80m, alertname: JudgeTrafficStopped, exp_alerts: [] } # undefined

  - name: JudgeTrafficCheckFailing
    interval: 1m
    input_series:
      - series: judge_traffic_problem{judge="support", team="care", instance="a"}
        values: 0x9 1x69 stale
      - series: judge_traffic_problem{judge="support", team="care", instance="b"}
        values: 0x9 1x69 stale
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 5m, alertname: JudgeTrafficCheckFailing, exp_alerts: [] } # quiet
      - { eval_time: 24m, alertname: JudgeTrafficCheckFailing, exp_alerts: [] } # not for long enough
      - eval_time: 25m # firing
        alertname: JudgeTrafficCheckFailing
        exp_alerts: &traffic_check_failing
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: The traffic of support cannot be compared
              description: >-
                Records arrive, but a shift would go unseen. The judge's page gives the error.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgetrafficcheckfailing
      - eval_time: 65m # during an edit
        alertname: JudgeTrafficCheckFailing
        exp_alerts: *traffic_check_failing
      - { eval_time: 80m, alertname: JudgeTrafficCheckFailing, exp_alerts: [] } # undefined

  - name: JudgeGoldSetNeedsReview
    interval: 1m
    input_series:
      - series: judge_gold_needs_review{judge="support", team="care", instance="a"}
        values: 0x9 1x19 0x9
      - series: judge_gold_needs_review{judge="support", team="care", instance="b"}
        values: 0x9 1x19 0x9
      - *old_version
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeGoldSetNeedsReview, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeGoldSetNeedsReview
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: An edit of the gold set of support loses evidence
              description: >-
                Accept it on the judge's page, or take it back.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgegoldsetneedsreview
      - { eval_time: 30m, alertname: JudgeGoldSetNeedsReview, exp_alerts: [] } # it is accepted

  - name: JudgeRemoved
    interval: 1m
    input_series:
      - series: judge_removed_timestamp_seconds{judge="support", team="care", instance="a"}
        values: _x10 -84600+0x29
      - series: judge_removed_timestamp_seconds{judge="support", team="care", instance="b"}
        values: _x10 -84600+0x29
      - *old_version
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeRemoved, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeRemoved
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support is no longer watched
              description: >-
                It left the config at 1969-12-31 00:30:00 +0000 UTC, and its other alerts ended with
                it. If it was renamed, set renamed_from = "support" on the new name.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgeremoved
      - { eval_time: 30m, alertname: JudgeRemoved, exp_alerts: [] } # a day has passed

  - name: JudgeSpendCapReached
    interval: 1m
    input_series:
      - series: judge_spend_cap_reached{judge="support", team="care", instance="a"}
        values: 0x9 1x19 0x9
      - series: judge_spend_cap_reached{judge="support", team="care", instance="b"}
        values: 0x9 1x19 0x9
      - series: judge_month_cost_usd_threshold{judge="support", team="care", instance="a"}
        values: 12.5x39
      - series: judge_month_cost_usd_threshold{judge="support", team="care", instance="b"}
        values: 12.5x39
      - *old_version
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeSpendCapReached, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeSpendCapReached
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support has reached its spending cap
              description: >-
                Its calls wait for next month, or for a higher max_monthly_cost_usd than 12.5.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgespendcapreached
      - { eval_time: 30m, alertname: JudgeSpendCapReached, exp_alerts: [] } # a new month

  - name: JudgeTrafficRejected
    interval: 1m
    input_series:
      - series: judge_traffic_rejected{judge="support", team="care", instance="a"}
        values: 0x9 1x19 0x9
      - series: judge_traffic_rejected{judge="support", team="care", instance="b"}
        values: 0x9 1x19 0x9
      - *old_version
    alert_rule_test:
      - { eval_time: 24m, alertname: JudgeTrafficRejected, exp_alerts: [] } # not for long enough
      - eval_time: 25m # firing
        alertname: JudgeTrafficRejected
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: The traffic of support is being rejected
              description: >-
                A shift would go unseen. The judge's page says what is wrong with the records.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgetrafficrejected
      - { eval_time: 30m, alertname: JudgeTrafficRejected, exp_alerts: [] } # it is mended
