# The one source of judge-monitor's alerts. After an edit, `make generate` rewrites the files that
# Prometheus, its Operator and Grafana load.
#
# These are Prometheus rules, to which deploy/generate/rules.py adds what all have in common: the
# links, and staying as they were while the daemon is away. It also reads
#   $replicas     the labels that tell replicas apart. Every rule drops these and no others, so there
#                 is one alert for each environment, and a judge's alert_labels reach it
#   own_labels    the labels that the alert has besides its judge's and its environment's
#   threshold     the gauge whose value the description calls $threshold
#   hold: false   for an alert that need not stay as it was
#   page: false   for an alert with no judge_url
#   links_within  how far back to look for the links, if the alert long outlasts their gauge

# The address of your own copy of docs/runbooks.md. If empty, alerts link to the daemon's.
runbooks: ""

groups:
  # These read the figures that decide the status: the pool's, or the last run's if it stands alone.
  # They ignore the status itself, so neither an edit nor a gold review can resolve one, and they
  # need no `for`, since a stored result does not flicker.
  - name: judge-quality
    rules:
      - alert: JudgeFalsePositivesHigh
        expr: |
          max without ($replicas) (
            (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
            and (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
            > judge_false_positive_ratio_threshold
          )
        threshold: judge_false_positive_ratio_threshold
        labels:
          severity: critical
        annotations: &false_positives
          summary: "{{ $labels.judge }} passes answers that humans fail"
          description: >-
            Its false-positive rate is {{ $value | printf "%.3f" }}, above the
            max_false_positive_rate of {{ $threshold }}. The judge's page lists the false passes first.

      - alert: JudgeFalsePositivesHigh
        expr: |
          max without ($replicas) (
            (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
            > judge_false_positive_ratio_threshold
          )
          unless max without ($replicas) (
            (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
            > judge_false_positive_ratio_threshold
          )
        threshold: judge_false_positive_ratio_threshold
        labels:
          severity: warning
        annotations: *false_positives

      - alert: JudgeKappaLow
        expr: |
          min without ($replicas) (
            (judge_pooled_kappa or judge_kappa)
            and (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
          )
        threshold: judge_kappa_threshold
        labels:
          severity: critical
        annotations: &kappa
          summary: "{{ $labels.judge }} disagrees with the human labels"
          description: >-
            Its kappa is {{ $value | printf "%.3f" }}, below the min_kappa of {{ $threshold }}.
            The judge's page lists the disagreements.

      - alert: JudgeKappaLow
        expr: |
          min without ($replicas) ((judge_pooled_kappa or judge_kappa) < judge_kappa_threshold)
          unless min without ($replicas) (
            (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
          )
        threshold: judge_kappa_threshold
        labels:
          severity: warning
        annotations: *kappa

      - alert: JudgeCriticalCaseMissed
        expr: |
          max without ($replicas) (
            (judge_pooled_critical_cases_missed or judge_critical_cases_missed) > 0
          )
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.judge }} missed a case that marks a past incident"
          description: It got {{ $value }} of its critical cases wrong, or gave no verdict on them.

      - alert: JudgeFlipRateHigh
        expr: |
          max without ($replicas) (
            (judge_pooled_flip_ratio or judge_flip_ratio) > judge_flip_ratio_threshold
          )
        threshold: judge_flip_ratio_threshold
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} changes its verdict when the answers trade places"
          description: >-
            Its flip rate is {{ $value | printf "%.3f" }}, above the max_flip_rate of {{ $threshold }}.

      - alert: JudgeInvalidRepliesHigh
        expr: |
          max without ($replicas) (
            (judge_pooled_invalid_ratio or judge_invalid_ratio) > judge_invalid_ratio_threshold
            or (judge_pooled_worst_class_invalid_ratio or judge_worst_class_invalid_ratio)
            > judge_invalid_ratio_threshold
          )
        threshold: judge_invalid_ratio_threshold
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} gives replies with no readable verdict"
          description: >-
            Its invalid rate, overall or in one human class, is {{ $value | printf "%.3f" }},
            above the max_invalid_rate of {{ $threshold }}.

      - alert: JudgeNewCasesFailing
        expr: max without ($replicas) (judge_newly_labelled_failing == 1)
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} fails on the newly labelled cases"
          description: On the cases from the label queue, or from one new area, a figure is clearly past its threshold.

      - alert: JudgeAuditFailing
        expr: |
          max without ($replicas) (
            judge_audit_false_positive_ratio and judge_audit_failing == 1
          )
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.judge }} passes answers in production that humans fail"
          description: >-
            By the audit, its false-positive rate in production is {{ $value | printf "%.3f" }},
            clearly above max_false_positive_rate.

      - alert: JudgeRegressed
        expr: max without ($replicas) (judge_regressed == 1)
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} is clearly worse than it was"
          description: The judge's page says what caused it, and what its figures were before.

  # Ways of not knowing whether a judge can be trusted.
  - name: judge-evidence
    rules:
      # An edit makes the status `unverified`. The second line holds the alert until the next run.
      - alert: JudgeInconclusive
        expr: |
          max without ($replicas, status) (
            judge_status{status="inconclusive"} == 1
            or judge_last_run_inconclusive == 1
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} has too little evidence to be trusted"
          description: The judge's page says what to label.

      - alert: JudgeUnverified
        expr: |
          max without ($replicas, status) (
            judge_status{status="unverified"} == 1
          )
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} has not been measured as it is now"
          description: >-
            No run has completed for its present version, gold set and model, or its model is
            retired, or its scheduled run is overdue.

      - alert: JudgeGoldSetNeedsReview
        expr: max without ($replicas) (judge_gold_needs_review == 1)
        labels:
          severity: warning
        annotations:
          summary: "An edit of the gold set of {{ $labels.judge }} loses evidence"
          description: Accept it on the judge's page, or take it back.

      - alert: JudgeRemoved
        expr: |
          max without ($replicas) (
            judge_removed_timestamp_seconds > time() - 86400
          )
        links_within: 25h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} is no longer watched"
          description: >-
            It left the config at {{ $value | humanizeTimestamp }}, and its other alerts ended with
            it. If it was renamed, set renamed_from = "{{ $labels.judge }}" on the new name.

      - alert: JudgeCalibrationFailing
        expr: max without ($replicas) (judge_calibration_failing == 1)
        own_labels: [provider, cause]
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} cannot finish a run"
          description: Its last run on {{ $labels.provider }} failed with {{ $labels.cause }}.

      - alert: JudgeRunDeferred
        expr: max without ($replicas) (judge_run_deferred == 1)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} has a run that a limit holds back"
          description: It has reached max_runs_per_day, 100 requested runs a day or max_monthly_cost_usd.

      - alert: JudgeSpendCapReached
        expr: max without ($replicas) (judge_spend_cap_reached == 1)
        threshold: judge_month_cost_usd_threshold
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} has reached its spending cap"
          description: >-
            Its calls wait for next month, or for a higher max_monthly_cost_usd{{ with $threshold }}
            than {{ . }}{{ end }}.

      # While the database is down the clock stops, here and in JudgeTrafficStopped. That outage has
      # its own alert.
      - alert: JudgeCanaryStale
        expr: |
          min without ($replicas) (
            (judge_frozen_timestamp_seconds or time() + 0 * judge_canary_period_seconds)
            - (judge_canary_last_success_timestamp_seconds or judge_canary_start_timestamp_seconds)
            > 3 * judge_canary_period_seconds + 300
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} is not being watched for a silent model change"
          description: Its canary has had no reply for {{ $value | humanizeDuration }}.

      - alert: JudgeModelRetiring
        expr: |
          min without ($replicas) (
            judge_model_retirement_timestamp_seconds < time() + 30 * 86400
          )
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} uses a model that is being retired"
          description: The provider's retirement date is {{ $value | humanizeTimestamp }}.

      - alert: JudgeModelChanged
        expr: |
          max without ($replicas) (
            judge_model_changed_timestamp_seconds > time() - 86400
            or judge_model_changed_timestamp_seconds and judge_regressed_by_model == 1
          )
        labels:
          severity: info
        annotations:
          summary: "The model behind {{ $labels.judge }} has changed"
          description: A run confirmed it at {{ $value | humanizeTimestamp }}.

      - alert: JudgeGoldSetNotCovering
        expr: |
          max without ($replicas) (
            judge_traffic_uncovered_ratio > judge_traffic_uncovered_ratio_threshold
          )
        threshold: judge_traffic_uncovered_ratio_threshold
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} grades traffic that its gold set does not cover"
          description: >-
            {{ $value | printf "%.3f" }} of its traffic is uncovered, above the max_uncovered of
            {{ $threshold }}. Label the examples in its queue.

      - alert: JudgeDiffersFromProduction
        expr: |
          max without ($replicas) (
            judge_production_difference_ratio and judge_differs_from_production == 1
          )
        labels:
          severity: warning
        annotations:
          summary: "Production does not run {{ $labels.judge }} as it is monitored"
          description: >-
            Their verdicts differ on {{ $value | humanizePercentage }} of the audited records, which
            is more than repeat noise explains. Compare their prompts, models and settings.

      - alert: JudgeTrafficStopped
        expr: |
          min without ($replicas) (
            (judge_frozen_timestamp_seconds or time() + 0 * judge_traffic_window_seconds)
            - judge_traffic_last_record_timestamp_seconds
            > judge_traffic_window_seconds
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.judge }} no longer receives traffic"
          description: Nothing has arrived for {{ $value | humanizeDuration }}, so a shift would go unseen.

      - alert: JudgeTrafficRejected
        expr: max without ($replicas) (judge_traffic_rejected == 1)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The traffic of {{ $labels.judge }} is being rejected"
          description: A shift would go unseen. The judge's page says what is wrong with the records.

      - alert: JudgeTrafficCheckFailing
        expr: max without ($replicas) (judge_traffic_problem == 1)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The traffic of {{ $labels.judge }} cannot be compared"
          description: Records arrive, but a shift would go unseen. The judge's page gives the error.

  - name: judge-monitor
    rules:
      # An environment is known by what it served in the last week, since a target that has left
      # has no `up`. The last line covers a monitor that was never scraped.
      - alert: JudgeMonitorDown
        expr: |
          group without ($replicas) (last_over_time(judge_monitor_database_up[7d]))
          unless group without ($replicas) (judge_monitor_database_up)
          or absent_over_time(judge_monitor_database_up[7d])
        for: 2m
        hold: false
        links_within: 7d
        page: false
        labels:
          severity: critical
        annotations:
          summary: No replica of judge-monitor can be scraped
          # The daemon cannot serve its runbook now.
          description: >-
            Its judges are not being watched. Look at Prometheus's targets page, then at the daemon's
            log, and start it: interrupted runs resume. It listens on 127.0.0.1 unless `host` says
            otherwise, and does not start if its config cannot be read.

      - alert: JudgeMonitorDatabaseDown
        expr: max without ($replicas) (judge_monitor_database_up) == 0
        for: 2m
        page: false
        labels:
          severity: critical
        annotations:
          summary: No replica of judge-monitor can read the database
          # No replica is ready now, so a load balancer may not reach the runbook.
          description: >-
            Nothing is being measured, and the gauges keep the values last read. The daemon's log
            quotes the error. Bring the database back: the daemon reconnects by itself.

      # A full disk refuses writes while reads still work. `for` outlasts the range, so that one
      # short burst, such as a restart of the database, stays quiet.
      - alert: JudgeMonitorStorageFailing
        expr: |
          sum without ($replicas) (
            increase(judge_monitor_storage_errors_total[5m])
          ) > 0
          unless ignoring (cause)
          max without ($replicas) (judge_monitor_database_up) == 0
        own_labels: [cause]
        for: 10m
        page: false
        labels:
          severity: warning
        annotations:
          summary: The database keeps refusing judge-monitor's transactions
          description: They fail with {{ $labels.cause }}, so runs, labels and traffic may not be saved.

      - alert: JudgeMonitorNoJudges
        expr: |
          max without ($replicas) (
            judge_monitor_judges and judge_monitor_database_up == 1
          ) == 0
        for: 5m
        page: false
        labels:
          severity: warning
        annotations:
          summary: judge-monitor has no judge to watch
          description: Its config names none, so no judge's alert can fire.

      # Replicas differ for a while in every rolling update.
      - alert: JudgeMonitorReplicasDisagree
        expr: max without ($replicas) (judge_replicas_disagree == 1)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Replicas hold different definitions of {{ $labels.judge }}"
          description: >-
            Only one is in force, and it may not be the one that production runs. The replica with
            the newer one may be crashing.

      - alert: JudgeMonitorUnhealthy
        expr: max without ($replicas) (judge_monitor_dead_loops > 0)
        for: 5m
        page: false
        labels:
          severity: warning
        annotations:
          summary: A background loop of judge-monitor has died
          description: Edits, runs or traffic may go unnoticed. /healthz names the loop.

      - alert: JudgeMonitorConfigRejected
        expr: |
          max without ($replicas) (
            judge_source_problem == 1 or judge_monitor_config_last_reload_successful == 0
          )
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ with index $labels "judge" }}The config, rubric or gold set of {{ . }}{{ else
            }}The config of judge-monitor{{ end }} cannot be read
          description: The last good reading stays in force. `judge-monitor check` names the mistake.

      # git-sync counts each attempt as a success, a noop or an error, and keeps the old files after
      # an error. Only one that shares a pod with the monitor is ours.
      - alert: JudgeMonitorGitSyncFailing
        expr: |
          group without ($replicas) (
            judge_monitor_database_up
            and on (namespace, pod) (
              increase(git_sync_count_total{status="error"}[10m]) > 0
              unless ignoring (status) increase(git_sync_count_total{status!="error"}[10m]) > 0
              or up{endpoint="git-sync"} == 0
            )
          )
        for: 5m
        page: false
        labels:
          severity: warning
        annotations:
          summary: judge-monitor no longer receives edits from git
          description: >-
            Its git-sync cannot fetch, or does not answer, so the rubrics and gold sets in force may
            be old. The usual cause is an expired token.
