# The alerts that compare the last complete run with its thresholds.
# Run with `promtool test rules`. Every test has two replicas, a and b, and expects one alert.
rule_files: [alerts.yml]

tests:
  - name: JudgeFalsePositivesHigh
    interval: 1m
    input_series:
      - series: judge_false_positive_ratio{judge="support", team="care", instance="a"}
        values: 0.1x9 0.16x9 0.4x59 stale
      - series: judge_false_positive_ratio{judge="support", team="care", instance="b"}
        values: 0.1x10 0.16x9 0.4x58 stale
      - series: judge_false_positive_ratio_low{judge="support", team="care", instance="a"}
        values: 0.04x9 0.1x9 0.3x59 stale
      - series: judge_false_positive_ratio_low{judge="support", team="care", instance="b"}
        values: 0.04x10 0.1x9 0.3x58 stale
      - series: judge_false_positive_ratio_threshold{judge="support", team="care", instance="a"}
        values: 0.1x99
      - series: judge_false_positive_ratio_threshold{judge="support", team="care", instance="b"}
        values: 0.1x99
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
      - { eval_time: 9m, alertname: JudgeFalsePositivesHigh, exp_alerts: [] } # at the threshold
      - eval_time: 10m # the estimate is past it
        alertname: JudgeFalsePositivesHigh
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support passes answers that humans fail
              description: >-
                Its false-positive rate is 0.160, above the max_false_positive_rate of 0.1. The judge's page
                lists the false passes first.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgefalsepositiveshigh
      - eval_time: 20m # so is the interval; b lags, yet no warning stays
        alertname: JudgeFalsePositivesHigh
        exp_alerts: &false_positives_high
          - exp_labels: { severity: critical, judge: support, team: care }
            exp_annotations:
              summary: support passes answers that humans fail
              description: >-
                Its false-positive rate is 0.400, above the max_false_positive_rate of 0.1. The judge's page
                lists the false passes first.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgefalsepositiveshigh
      - eval_time: 65m # during an edit
        alertname: JudgeFalsePositivesHigh
        exp_alerts: *false_positives_high
      - { eval_time: 80m, alertname: JudgeFalsePositivesHigh, exp_alerts: [] } # undefined

  - name: JudgeKappaLow
    interval: 1m
    input_series:
      - series: judge_kappa{judge="support", team="care", instance="a"}
        values: 0.6x9 0.5x9 0x59 stale
      - series: judge_kappa{judge="support", team="care", instance="b"}
        values: 0.6x10 0.5x9 0x58 stale
      - series: judge_kappa_high{judge="support", team="care", instance="a"}
        values: 0.8x9 0.6x9 0.2x59 stale
      - series: judge_kappa_high{judge="support", team="care", instance="b"}
        values: 0.8x10 0.6x9 0.2x58 stale
      - series: judge_kappa_threshold{judge="support", team="care", instance="a"}
        values: 0.6x99
      - series: judge_kappa_threshold{judge="support", team="care", instance="b"}
        values: 0.6x99
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeKappaLow, exp_alerts: [] } # at the threshold
      - eval_time: 10m # the estimate is past it
        alertname: JudgeKappaLow
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support disagrees with the human labels
              description: >-
                Its kappa is 0.500, below the min_kappa of 0.6. The judge's page lists the disagreements.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgekappalow
      - eval_time: 20m # so is the interval; b lags, yet no warning stays
        alertname: JudgeKappaLow
        exp_alerts: &kappa_low
          - exp_labels: { severity: critical, judge: support, team: care }
            exp_annotations:
              summary: support disagrees with the human labels
              description: >-
                Its kappa is 0.000, below the min_kappa of 0.6. The judge's page lists the disagreements.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgekappalow
      - eval_time: 65m # during an edit
        alertname: JudgeKappaLow
        exp_alerts: *kappa_low
      - { eval_time: 80m, alertname: JudgeKappaLow, exp_alerts: [] } # undefined

  - name: JudgeCriticalCaseMissed
    interval: 1m
    input_series:
      - series: judge_critical_cases_missed{judge="support", team="care", instance="a"}
        values: 0x9 2x69 stale
      - series: judge_critical_cases_missed{judge="support", team="care", instance="b"}
        values: 0x9 2x69 stale
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeCriticalCaseMissed, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeCriticalCaseMissed
        exp_alerts: &critical_case_missed
          - exp_labels: { severity: critical, judge: support, team: care }
            exp_annotations:
              summary: support missed a case that marks a past incident
              description: It got 2 of its critical cases wrong, or gave no verdict on them.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgecriticalcasemissed
      - eval_time: 65m # during an edit
        alertname: JudgeCriticalCaseMissed
        exp_alerts: *critical_case_missed
      - { eval_time: 80m, alertname: JudgeCriticalCaseMissed, exp_alerts: [] } # undefined

  - name: JudgeFlipRateHigh
    interval: 1m
    input_series:
      - series: judge_flip_ratio{judge="support", team="care", instance="a"}
        values: 0.1x9 0.29x69 stale
      - series: judge_flip_ratio{judge="support", team="care", instance="b"}
        values: 0.1x9 0.29x69 stale
      - series: judge_flip_ratio_threshold{judge="support", team="care", instance="a"}
        values: 0.1x99
      - series: judge_flip_ratio_threshold{judge="support", team="care", instance="b"}
        values: 0.1x99
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeFlipRateHigh, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeFlipRateHigh
        exp_alerts: &flip_rate_high
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support changes its verdict when the answers trade places
              description: Its flip rate is 0.290, above the max_flip_rate of 0.1.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgeflipratehigh
      - eval_time: 65m # during an edit
        alertname: JudgeFlipRateHigh
        exp_alerts: *flip_rate_high
      - { eval_time: 80m, alertname: JudgeFlipRateHigh, exp_alerts: [] } # undefined

  - name: JudgeInvalidRepliesHigh
    interval: 1m
    input_series:
      - series: judge_invalid_ratio{judge="support", team="care", instance="a"}
        values: 0.01x9 0.03x9 0.2x59 stale
      - series: judge_invalid_ratio{judge="support", team="care", instance="b"}
        values: 0.01x9 0.03x9 0.2x59 stale
      - series: judge_worst_class_invalid_ratio{judge="support", team="care", instance="a"}
        values: 0.05x9 0.3x69 stale
      - series: judge_worst_class_invalid_ratio{judge="support", team="care", instance="b"}
        values: 0.05x9 0.3x69 stale
      - series: judge_invalid_ratio_threshold{judge="support", team="care", instance="a"}
        values: 0.05x99
      - series: judge_invalid_ratio_threshold{judge="support", team="care", instance="b"}
        values: 0.05x99
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeInvalidRepliesHigh, exp_alerts: [] } # quiet
      - eval_time: 10m # in one class only
        alertname: JudgeInvalidRepliesHigh
        exp_alerts:
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support gives replies with no readable verdict
              description: >-
                Its invalid rate, overall or in one human class, is 0.300, above the max_invalid_rate of 0.05.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgeinvalidreplieshigh
      - eval_time: 20m # overall too
        alertname: JudgeInvalidRepliesHigh
        exp_alerts: &invalid_replies_high
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support gives replies with no readable verdict
              description: >-
                Its invalid rate, overall or in one human class, is 0.200, above the max_invalid_rate of 0.05.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgeinvalidreplieshigh
      - eval_time: 65m # during an edit
        alertname: JudgeInvalidRepliesHigh
        exp_alerts: *invalid_replies_high
      - { eval_time: 80m, alertname: JudgeInvalidRepliesHigh, exp_alerts: [] } # undefined

  - name: JudgeNewCasesFailing
    interval: 1m
    input_series:
      - series: judge_newly_labelled_failing{judge="support", team="care", instance="a"}
        values: 0x9 1x69 stale
      - series: judge_newly_labelled_failing{judge="support", team="care", instance="b"}
        values: 0x9 1x69 stale
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeNewCasesFailing, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeNewCasesFailing
        exp_alerts: &new_cases_failing
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support fails on the newly labelled cases
              description: >-
                On the cases from the label queue, or from one new area, a figure is clearly past its threshold.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgenewcasesfailing
      - eval_time: 65m # during an edit
        alertname: JudgeNewCasesFailing
        exp_alerts: *new_cases_failing
      - { eval_time: 80m, alertname: JudgeNewCasesFailing, exp_alerts: [] } # undefined

  - name: JudgeAuditFailing
    interval: 1m
    input_series:
      - series: judge_audit_failing{judge="support", team="care", instance="a"}
        values: 0x9 1x49 stale
      - series: judge_audit_failing{judge="support", team="care", instance="b"}
        values: 0x9 1x49 stale
      - series: judge_audit_false_positive_ratio{judge="support", team="care", instance="a"}
        values: 0.02x9 0.25x49 stale
      - series: judge_audit_false_positive_ratio{judge="support", team="care", instance="b"}
        values: 0.02x9 0.25x49 stale
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeAuditFailing, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeAuditFailing
        exp_alerts:
          - exp_labels: { severity: critical, judge: support, team: care }
            exp_annotations:
              summary: support passes answers in production that humans fail
              description: >-
                By the audit, its false-positive rate in production is 0.250, clearly above
                max_false_positive_rate.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgeauditfailing
      - { eval_time: 80m, alertname: JudgeAuditFailing, exp_alerts: [] } # a new version has no audit

  - name: JudgeRegressed
    interval: 1m
    input_series:
      - series: judge_regressed{judge="support", team="care", instance="a"}
        values: 0x9 1x69 stale
      - series: judge_regressed{judge="support", team="care", instance="b"}
        values: 0x9 1x69 stale
      - *old_version
      - *new_version
      - *edited
    alert_rule_test:
      - { eval_time: 9m, alertname: JudgeRegressed, exp_alerts: [] } # quiet
      - eval_time: 10m # firing
        alertname: JudgeRegressed
        exp_alerts: &regressed
          - exp_labels: { severity: warning, judge: support, team: care }
            exp_annotations:
              summary: support is clearly worse than it was
              description: The judge's page says what caused it, and what its figures were before.
              judge_url: https://judges.test/judges/support
              runbook_url: https://judges.test/runbooks#judgeregressed
      - eval_time: 65m # during an edit
        alertname: JudgeRegressed
        exp_alerts: *regressed
      - { eval_time: 80m, alertname: JudgeRegressed, exp_alerts: [] } # undefined
