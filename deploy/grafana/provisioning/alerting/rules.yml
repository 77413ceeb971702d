# Generated from deploy/generate/alerts.yml by `python -m deploy.generate`.
apiVersion: 1
groups:
- name: judge-quality
  folder: Judges
  interval: 1m
  rules:
  - uid: JudgeFalsePositivesHigh
    title: JudgeFalsePositivesHigh
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            label_replace((
              max without (instance, pod, node, pod_template_hash) (
                (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                and (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                > judge_false_positive_ratio_threshold
              )
              or (
                (
                  last_over_time((
                    max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                      and (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                      > judge_false_positive_ratio_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[5m:]) or last_over_time((
                    max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                      and (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                      > judge_false_positive_ratio_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[1h:2m])
                ) > -Inf
                and on (job) (
                  group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                  unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
                )
              )
            ), "severity", "critical", "", "")
            or label_replace((
              max without (instance, pod, node, pod_template_hash) (
                (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                > judge_false_positive_ratio_threshold
              )
              unless max without (instance, pod, node, pod_template_hash) (
                (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                > judge_false_positive_ratio_threshold
              )
              or (
                (
                  last_over_time((
                    max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                      > judge_false_positive_ratio_threshold
                    )
                    unless max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                      > judge_false_positive_ratio_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[5m:]) or last_over_time((
                    max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                      > judge_false_positive_ratio_threshold
                    )
                    unless max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                      > judge_false_positive_ratio_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[1h:2m])
                ) > -Inf
                and on (job) (
                  group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                  unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
                )
              )
            ), "severity", "warning", "", "")
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            label_replace((
              max without (instance, pod, node, pod_template_hash) (
                (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                and (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                > judge_false_positive_ratio_threshold
              )
              or (
                (
                  last_over_time((
                    max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                      and (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                      > judge_false_positive_ratio_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[5m:]) or last_over_time((
                    max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                      and (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                      > judge_false_positive_ratio_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[1h:2m])
                ) > -Inf
                and on (job) (
                  group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                  unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
                )
              )
            ), "severity", "critical", "", "")
            or label_replace((
              max without (instance, pod, node, pod_template_hash) (
                (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                > judge_false_positive_ratio_threshold
              )
              unless max without (instance, pod, node, pod_template_hash) (
                (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                > judge_false_positive_ratio_threshold
              )
              or (
                (
                  last_over_time((
                    max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                      > judge_false_positive_ratio_threshold
                    )
                    unless max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                      > judge_false_positive_ratio_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[5m:]) or last_over_time((
                    max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio or judge_false_positive_ratio)
                      > judge_false_positive_ratio_threshold
                    )
                    unless max without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_false_positive_ratio_low or judge_false_positive_ratio_low)
                      > judge_false_positive_ratio_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[1h:2m])
                ) > -Inf
                and on (job) (
                  group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                  unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
                )
              )
            ), "severity", "warning", "", "")
          )
        instant: true
        range: false
    - refId: threshold
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: threshold
        expr: |-
          max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold)
          or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold)[1h:2m])
          or 0 * absent(
            max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold)
            or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold)[1h:2m])
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels: {}
    annotations:
      summary: '{{ .Labels.judge }} passes answers that humans fail'
      description: Its false-positive rate is {{ .Values.query.Value | printf "%.3f" }}, above the max_false_positive_rate
        of {{ .Values.threshold.Value }}. The judge's page lists the false passes first.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgefalsepositiveshigh'
  - uid: JudgeKappaLow
    title: JudgeKappaLow
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            label_replace((
              min without (instance, pod, node, pod_template_hash) (
                (judge_pooled_kappa or judge_kappa)
                and (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
              )
              or (
                (
                  last_over_time((
                    min without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_kappa or judge_kappa)
                      and (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[5m:]) or last_over_time((
                    min without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_kappa or judge_kappa)
                      and (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[1h:2m])
                ) > -Inf
                and on (job) (
                  group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                  unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
                )
              )
            ), "severity", "critical", "", "")
            or label_replace((
              min without (instance, pod, node, pod_template_hash) ((judge_pooled_kappa or judge_kappa) < judge_kappa_threshold)
              unless min without (instance, pod, node, pod_template_hash) (
                (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
              )
              or (
                (
                  last_over_time((
                    min without (instance, pod, node, pod_template_hash) ((judge_pooled_kappa or judge_kappa) < judge_kappa_threshold)
                    unless min without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[5m:]) or last_over_time((
                    min without (instance, pod, node, pod_template_hash) ((judge_pooled_kappa or judge_kappa) < judge_kappa_threshold)
                    unless min without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[1h:2m])
                ) > -Inf
                and on (job) (
                  group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                  unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
                )
              )
            ), "severity", "warning", "", "")
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            label_replace((
              min without (instance, pod, node, pod_template_hash) (
                (judge_pooled_kappa or judge_kappa)
                and (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
              )
              or (
                (
                  last_over_time((
                    min without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_kappa or judge_kappa)
                      and (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[5m:]) or last_over_time((
                    min without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_kappa or judge_kappa)
                      and (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[1h:2m])
                ) > -Inf
                and on (job) (
                  group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                  unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
                )
              )
            ), "severity", "critical", "", "")
            or label_replace((
              min without (instance, pod, node, pod_template_hash) ((judge_pooled_kappa or judge_kappa) < judge_kappa_threshold)
              unless min without (instance, pod, node, pod_template_hash) (
                (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
              )
              or (
                (
                  last_over_time((
                    min without (instance, pod, node, pod_template_hash) ((judge_pooled_kappa or judge_kappa) < judge_kappa_threshold)
                    unless min without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[5m:]) or last_over_time((
                    min without (instance, pod, node, pod_template_hash) ((judge_pooled_kappa or judge_kappa) < judge_kappa_threshold)
                    unless min without (instance, pod, node, pod_template_hash) (
                      (judge_pooled_kappa_high or judge_kappa_high) < judge_kappa_threshold
                    )
                    or -Inf * group without (instance, pod, node, pod_template_hash) (
                      judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                    )
                  )[1h:2m])
                ) > -Inf
                and on (job) (
                  group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                  unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
                )
              )
            ), "severity", "warning", "", "")
          )
        instant: true
        range: false
    - refId: threshold
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: threshold
        expr: |-
          max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold)
          or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold)[1h:2m])
          or 0 * absent(
            max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold)
            or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold)[1h:2m])
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels: {}
    annotations:
      summary: '{{ .Labels.judge }} disagrees with the human labels'
      description: Its kappa is {{ .Values.query.Value | printf "%.3f" }}, below the min_kappa of {{ .Values.threshold.Value
        }}. The judge's page lists the disagreements.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgekappalow'
  - uid: JudgeCriticalCaseMissed
    title: JudgeCriticalCaseMissed
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (
              (judge_pooled_critical_cases_missed or judge_critical_cases_missed) > 0
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_critical_cases_missed or judge_critical_cases_missed) > 0
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_critical_cases_missed or judge_critical_cases_missed) > 0
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (
              (judge_pooled_critical_cases_missed or judge_critical_cases_missed) > 0
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_critical_cases_missed or judge_critical_cases_missed) > 0
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_critical_cases_missed or judge_critical_cases_missed) > 0
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
    annotations:
      summary: '{{ .Labels.judge }} missed a case that marks a past incident'
      description: It got {{ .Values.query.Value }} of its critical cases wrong, or gave no verdict on
        them.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgecriticalcasemissed'
  - uid: JudgeFlipRateHigh
    title: JudgeFlipRateHigh
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (
              (judge_pooled_flip_ratio or judge_flip_ratio) > judge_flip_ratio_threshold
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_flip_ratio or judge_flip_ratio) > judge_flip_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_flip_ratio or judge_flip_ratio) > judge_flip_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (
              (judge_pooled_flip_ratio or judge_flip_ratio) > judge_flip_ratio_threshold
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_flip_ratio or judge_flip_ratio) > judge_flip_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_flip_ratio or judge_flip_ratio) > judge_flip_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: threshold
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: threshold
        expr: |-
          max without (instance, pod, node, pod_template_hash) (judge_flip_ratio_threshold)
          or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_flip_ratio_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_flip_ratio_threshold)[1h:2m])
          or 0 * absent(
            max without (instance, pod, node, pod_template_hash) (judge_flip_ratio_threshold)
            or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_flip_ratio_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_flip_ratio_threshold)[1h:2m])
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} changes its verdict when the answers trade places'
      description: Its flip rate is {{ .Values.query.Value | printf "%.3f" }}, above the max_flip_rate
        of {{ .Values.threshold.Value }}.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgeflipratehigh'
  - uid: JudgeInvalidRepliesHigh
    title: JudgeInvalidRepliesHigh
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (
              (judge_pooled_invalid_ratio or judge_invalid_ratio) > judge_invalid_ratio_threshold
              or (judge_pooled_worst_class_invalid_ratio or judge_worst_class_invalid_ratio)
              > judge_invalid_ratio_threshold
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_invalid_ratio or judge_invalid_ratio) > judge_invalid_ratio_threshold
                    or (judge_pooled_worst_class_invalid_ratio or judge_worst_class_invalid_ratio)
                    > judge_invalid_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_invalid_ratio or judge_invalid_ratio) > judge_invalid_ratio_threshold
                    or (judge_pooled_worst_class_invalid_ratio or judge_worst_class_invalid_ratio)
                    > judge_invalid_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (
              (judge_pooled_invalid_ratio or judge_invalid_ratio) > judge_invalid_ratio_threshold
              or (judge_pooled_worst_class_invalid_ratio or judge_worst_class_invalid_ratio)
              > judge_invalid_ratio_threshold
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_invalid_ratio or judge_invalid_ratio) > judge_invalid_ratio_threshold
                    or (judge_pooled_worst_class_invalid_ratio or judge_worst_class_invalid_ratio)
                    > judge_invalid_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    (judge_pooled_invalid_ratio or judge_invalid_ratio) > judge_invalid_ratio_threshold
                    or (judge_pooled_worst_class_invalid_ratio or judge_worst_class_invalid_ratio)
                    > judge_invalid_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: threshold
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: threshold
        expr: |-
          max without (instance, pod, node, pod_template_hash) (judge_invalid_ratio_threshold)
          or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_invalid_ratio_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_invalid_ratio_threshold)[1h:2m])
          or 0 * absent(
            max without (instance, pod, node, pod_template_hash) (judge_invalid_ratio_threshold)
            or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_invalid_ratio_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_invalid_ratio_threshold)[1h:2m])
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} gives replies with no readable verdict'
      description: Its invalid rate, overall or in one human class, is {{ .Values.query.Value | printf
        "%.3f" }}, above the max_invalid_rate of {{ .Values.threshold.Value }}.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgeinvalidreplieshigh'
  - uid: JudgeNewCasesFailing
    title: JudgeNewCasesFailing
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (judge_newly_labelled_failing == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_newly_labelled_failing == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_newly_labelled_failing == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (judge_newly_labelled_failing == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_newly_labelled_failing == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_newly_labelled_failing == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} fails on the newly labelled cases'
      description: On the cases from the label queue, or from one new area, a figure is clearly past its
        threshold.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgenewcasesfailing'
  - uid: JudgeAuditFailing
    title: JudgeAuditFailing
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (
              judge_audit_false_positive_ratio and judge_audit_failing == 1
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_audit_false_positive_ratio and judge_audit_failing == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_audit_false_positive_ratio and judge_audit_failing == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (
              judge_audit_false_positive_ratio and judge_audit_failing == 1
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_audit_false_positive_ratio and judge_audit_failing == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_audit_false_positive_ratio and judge_audit_failing == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
    annotations:
      summary: '{{ .Labels.judge }} passes answers in production that humans fail'
      description: By the audit, its false-positive rate in production is {{ .Values.query.Value | printf
        "%.3f" }}, clearly above max_false_positive_rate.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgeauditfailing'
  - uid: JudgeRegressed
    title: JudgeRegressed
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (judge_regressed == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_regressed == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_regressed == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (judge_regressed == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_regressed == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_regressed == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} is clearly worse than it was'
      description: The judge's page says what caused it, and what its figures were before.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgeregressed'
- name: judge-evidence
  folder: Judges
  interval: 1m
  rules:
  - uid: JudgeInconclusive
    title: JudgeInconclusive
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash, status) (
              judge_status{status="inconclusive"} == 1
              or judge_last_run_inconclusive == 1
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash, status) (
                    judge_status{status="inconclusive"} == 1
                    or judge_last_run_inconclusive == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash, status) (
                    judge_status{status="inconclusive"} == 1
                    or judge_last_run_inconclusive == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash, status) (
              judge_status{status="inconclusive"} == 1
              or judge_last_run_inconclusive == 1
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash, status) (
                    judge_status{status="inconclusive"} == 1
                    or judge_last_run_inconclusive == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash, status) (
                    judge_status{status="inconclusive"} == 1
                    or judge_last_run_inconclusive == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} has too little evidence to be trusted'
      description: The judge's page says what to label.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgeinconclusive'
  - uid: JudgeUnverified
    title: JudgeUnverified
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash, status) (
              judge_status{status="unverified"} == 1
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash, status) (
                    judge_status{status="unverified"} == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash, status) (
                    judge_status{status="unverified"} == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash, status) (
              judge_status{status="unverified"} == 1
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash, status) (
                    judge_status{status="unverified"} == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash, status) (
                    judge_status{status="unverified"} == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 30m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} has not been measured as it is now'
      description: No run has completed for its present version, gold set and model, or its model is retired,
        or its scheduled run is overdue.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgeunverified'
  - uid: JudgeGoldSetNeedsReview
    title: JudgeGoldSetNeedsReview
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (judge_gold_needs_review == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_gold_needs_review == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_gold_needs_review == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (judge_gold_needs_review == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_gold_needs_review == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_gold_needs_review == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: An edit of the gold set of {{ .Labels.judge }} loses evidence
      description: Accept it on the judge's page, or take it back.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgegoldsetneedsreview'
  - uid: JudgeRemoved
    title: JudgeRemoved
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (
              judge_removed_timestamp_seconds > time() - 86400
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_removed_timestamp_seconds > time() - 86400
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_removed_timestamp_seconds > time() - 86400
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[25h]) or last_over_time(judge_monitor_info[25h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (
              judge_removed_timestamp_seconds > time() - 86400
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_removed_timestamp_seconds > time() - 86400
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_removed_timestamp_seconds > time() - 86400
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} is no longer watched'
      description: It left the config at {{ .Values.query.Value | humanizeTimestamp }}, and its other
        alerts ended with it. If it was renamed, set renamed_from = "{{ .Labels.judge }}" on the new name.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgeremoved'
  - uid: JudgeCalibrationFailing
    title: JudgeCalibrationFailing
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (judge_calibration_failing == 1)
            or (
              (
                last_over_time(timestamp(
                  max without (instance, pod, node, pod_template_hash) (judge_calibration_failing == 1)
                )[5m:]) or last_over_time(timestamp(
                  max without (instance, pod, node, pod_template_hash) (judge_calibration_failing == 1)
                )[1h:2m])
              )
              == ignoring (provider, cause) group_left () (
                last_over_time(timestamp(
                  group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time(timestamp(
                  group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              )
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity, provider, cause) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (judge_calibration_failing == 1)
            or (
              (
                last_over_time(timestamp(
                  max without (instance, pod, node, pod_template_hash) (judge_calibration_failing == 1)
                )[5m:]) or last_over_time(timestamp(
                  max without (instance, pod, node, pod_template_hash) (judge_calibration_failing == 1)
                )[1h:2m])
              )
              == ignoring (provider, cause) group_left () (
                last_over_time(timestamp(
                  group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time(timestamp(
                  group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              )
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 5m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} cannot finish a run'
      description: Its last run on {{ .Labels.provider }} failed with {{ .Labels.cause }}.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgecalibrationfailing'
  - uid: JudgeRunDeferred
    title: JudgeRunDeferred
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (judge_run_deferred == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_run_deferred == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_run_deferred == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (judge_run_deferred == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_run_deferred == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_run_deferred == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 5m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} has a run that a limit holds back'
      description: It has reached max_runs_per_day, 100 requested runs a day or max_monthly_cost_usd.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgerundeferred'
  - uid: JudgeSpendCapReached
    title: JudgeSpendCapReached
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (judge_spend_cap_reached == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_spend_cap_reached == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_spend_cap_reached == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (judge_spend_cap_reached == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_spend_cap_reached == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_spend_cap_reached == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: threshold
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: threshold
        expr: |-
          max without (instance, pod, node, pod_template_hash) (judge_month_cost_usd_threshold)
          or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_month_cost_usd_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_month_cost_usd_threshold)[1h:2m])
          or 0 * absent(
            max without (instance, pod, node, pod_template_hash) (judge_month_cost_usd_threshold)
            or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_month_cost_usd_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_month_cost_usd_threshold)[1h:2m])
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} has reached its spending cap'
      description: Its calls wait for next month, or for a higher max_monthly_cost_usd{{ with .Values.threshold.Value
        }} than {{ . }}{{ end }}.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgespendcapreached'
  - uid: JudgeCanaryStale
    title: JudgeCanaryStale
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            min without (instance, pod, node, pod_template_hash) (
              (judge_frozen_timestamp_seconds or time() + 0 * judge_canary_period_seconds)
              - (judge_canary_last_success_timestamp_seconds or judge_canary_start_timestamp_seconds)
              > 3 * judge_canary_period_seconds + 300
            )
            or (
              (
                last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    (judge_frozen_timestamp_seconds or time() + 0 * judge_canary_period_seconds)
                    - (judge_canary_last_success_timestamp_seconds or judge_canary_start_timestamp_seconds)
                    > 3 * judge_canary_period_seconds + 300
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    (judge_frozen_timestamp_seconds or time() + 0 * judge_canary_period_seconds)
                    - (judge_canary_last_success_timestamp_seconds or judge_canary_start_timestamp_seconds)
                    > 3 * judge_canary_period_seconds + 300
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            min without (instance, pod, node, pod_template_hash) (
              (judge_frozen_timestamp_seconds or time() + 0 * judge_canary_period_seconds)
              - (judge_canary_last_success_timestamp_seconds or judge_canary_start_timestamp_seconds)
              > 3 * judge_canary_period_seconds + 300
            )
            or (
              (
                last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    (judge_frozen_timestamp_seconds or time() + 0 * judge_canary_period_seconds)
                    - (judge_canary_last_success_timestamp_seconds or judge_canary_start_timestamp_seconds)
                    > 3 * judge_canary_period_seconds + 300
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    (judge_frozen_timestamp_seconds or time() + 0 * judge_canary_period_seconds)
                    - (judge_canary_last_success_timestamp_seconds or judge_canary_start_timestamp_seconds)
                    > 3 * judge_canary_period_seconds + 300
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 5m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} is not being watched for a silent model change'
      description: Its canary has had no reply for {{ .Values.query.Value | humanizeDuration }}.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgecanarystale'
  - uid: JudgeModelRetiring
    title: JudgeModelRetiring
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            min without (instance, pod, node, pod_template_hash) (
              judge_model_retirement_timestamp_seconds < time() + 30 * 86400
            )
            or (
              (
                last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    judge_model_retirement_timestamp_seconds < time() + 30 * 86400
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    judge_model_retirement_timestamp_seconds < time() + 30 * 86400
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            min without (instance, pod, node, pod_template_hash) (
              judge_model_retirement_timestamp_seconds < time() + 30 * 86400
            )
            or (
              (
                last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    judge_model_retirement_timestamp_seconds < time() + 30 * 86400
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    judge_model_retirement_timestamp_seconds < time() + 30 * 86400
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} uses a model that is being retired'
      description: The provider's retirement date is {{ .Values.query.Value | humanizeTimestamp }}.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgemodelretiring'
  - uid: JudgeModelChanged
    title: JudgeModelChanged
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (
              judge_model_changed_timestamp_seconds > time() - 86400
              or judge_model_changed_timestamp_seconds and judge_regressed_by_model == 1
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_model_changed_timestamp_seconds > time() - 86400
                    or judge_model_changed_timestamp_seconds and judge_regressed_by_model == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_model_changed_timestamp_seconds > time() - 86400
                    or judge_model_changed_timestamp_seconds and judge_regressed_by_model == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (
              judge_model_changed_timestamp_seconds > time() - 86400
              or judge_model_changed_timestamp_seconds and judge_regressed_by_model == 1
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_model_changed_timestamp_seconds > time() - 86400
                    or judge_model_changed_timestamp_seconds and judge_regressed_by_model == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_model_changed_timestamp_seconds > time() - 86400
                    or judge_model_changed_timestamp_seconds and judge_regressed_by_model == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: info
    annotations:
      summary: The model behind {{ .Labels.judge }} has changed
      description: A run confirmed it at {{ .Values.query.Value | humanizeTimestamp }}.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgemodelchanged'
  - uid: JudgeGoldSetNotCovering
    title: JudgeGoldSetNotCovering
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (
              judge_traffic_uncovered_ratio > judge_traffic_uncovered_ratio_threshold
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_traffic_uncovered_ratio > judge_traffic_uncovered_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_traffic_uncovered_ratio > judge_traffic_uncovered_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (
              judge_traffic_uncovered_ratio > judge_traffic_uncovered_ratio_threshold
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_traffic_uncovered_ratio > judge_traffic_uncovered_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_traffic_uncovered_ratio > judge_traffic_uncovered_ratio_threshold
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: threshold
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: threshold
        expr: |-
          max without (instance, pod, node, pod_template_hash) (judge_traffic_uncovered_ratio_threshold)
          or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_traffic_uncovered_ratio_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_traffic_uncovered_ratio_threshold)[1h:2m])
          or 0 * absent(
            max without (instance, pod, node, pod_template_hash) (judge_traffic_uncovered_ratio_threshold)
            or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_traffic_uncovered_ratio_threshold)[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_traffic_uncovered_ratio_threshold)[1h:2m])
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} grades traffic that its gold set does not cover'
      description: '{{ .Values.query.Value | printf "%.3f" }} of its traffic is uncovered, above the max_uncovered
        of {{ .Values.threshold.Value }}. Label the examples in its queue.'
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgegoldsetnotcovering'
  - uid: JudgeDiffersFromProduction
    title: JudgeDiffersFromProduction
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (
              judge_production_difference_ratio and judge_differs_from_production == 1
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_production_difference_ratio and judge_differs_from_production == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_production_difference_ratio and judge_differs_from_production == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (
              judge_production_difference_ratio and judge_differs_from_production == 1
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_production_difference_ratio and judge_differs_from_production == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_production_difference_ratio and judge_differs_from_production == 1
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 0s
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: Production does not run {{ .Labels.judge }} as it is monitored
      description: Their verdicts differ on {{ .Values.query.Value | humanizePercentage }} of the audited
        records, which is more than repeat noise explains. Compare their prompts, models and settings.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgediffersfromproduction'
  - uid: JudgeTrafficStopped
    title: JudgeTrafficStopped
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            min without (instance, pod, node, pod_template_hash) (
              (judge_frozen_timestamp_seconds or time() + 0 * judge_traffic_window_seconds)
              - judge_traffic_last_record_timestamp_seconds
              > judge_traffic_window_seconds
            )
            or (
              (
                last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    (judge_frozen_timestamp_seconds or time() + 0 * judge_traffic_window_seconds)
                    - judge_traffic_last_record_timestamp_seconds
                    > judge_traffic_window_seconds
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    (judge_frozen_timestamp_seconds or time() + 0 * judge_traffic_window_seconds)
                    - judge_traffic_last_record_timestamp_seconds
                    > judge_traffic_window_seconds
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            min without (instance, pod, node, pod_template_hash) (
              (judge_frozen_timestamp_seconds or time() + 0 * judge_traffic_window_seconds)
              - judge_traffic_last_record_timestamp_seconds
              > judge_traffic_window_seconds
            )
            or (
              (
                last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    (judge_frozen_timestamp_seconds or time() + 0 * judge_traffic_window_seconds)
                    - judge_traffic_last_record_timestamp_seconds
                    > judge_traffic_window_seconds
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  min without (instance, pod, node, pod_template_hash) (
                    (judge_frozen_timestamp_seconds or time() + 0 * judge_traffic_window_seconds)
                    - judge_traffic_last_record_timestamp_seconds
                    > judge_traffic_window_seconds
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 15m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ .Labels.judge }} no longer receives traffic'
      description: Nothing has arrived for {{ .Values.query.Value | humanizeDuration }}, so a shift would
        go unseen.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgetrafficstopped'
  - uid: JudgeTrafficRejected
    title: JudgeTrafficRejected
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (judge_traffic_rejected == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_traffic_rejected == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_traffic_rejected == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (judge_traffic_rejected == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_traffic_rejected == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_traffic_rejected == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 15m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: The traffic of {{ .Labels.judge }} is being rejected
      description: A shift would go unseen. The judge's page says what is wrong with the records.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgetrafficrejected'
  - uid: JudgeTrafficCheckFailing
    title: JudgeTrafficCheckFailing
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (judge_traffic_problem == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_traffic_problem == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_traffic_problem == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (judge_traffic_problem == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_traffic_problem == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_traffic_problem == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 15m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: The traffic of {{ .Labels.judge }} cannot be compared
      description: Records arrive, but a shift would go unseen. The judge's page gives the error.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgetrafficcheckfailing'
- name: judge-monitor
  folder: Judges
  interval: 1m
  rules:
  - uid: JudgeMonitorDown
    title: JudgeMonitorDown
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[7d]))
            unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up)
            or absent_over_time(judge_monitor_database_up[7d])
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[7d]) or last_over_time(judge_monitor_info[7d])))
          or ignoring (url) (
            group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[7d]))
            unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up)
            or absent_over_time(judge_monitor_database_up[7d])
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 2m
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
    annotations:
      summary: No replica of judge-monitor can be scraped
      description: 'Its judges are not being watched. Look at Prometheus''s targets page, then at the
        daemon''s log, and start it: interrupted runs resume. It listens on 127.0.0.1 unless `host` says
        otherwise, and does not start if its config cannot be read.'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgemonitordown'
  - uid: JudgeMonitorDatabaseDown
    title: JudgeMonitorDatabaseDown
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 2m
    noDataState: OK
    execErrState: Error
    labels:
      severity: critical
    annotations:
      summary: No replica of judge-monitor can read the database
      description: 'Nothing is being measured, and the gauges keep the values last read. The daemon''s
        log quotes the error. Bring the database back: the daemon reconnects by itself.'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgemonitordatabasedown'
  - uid: JudgeMonitorStorageFailing
    title: JudgeMonitorStorageFailing
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            sum without (instance, pod, node, pod_template_hash) (
              increase(judge_monitor_storage_errors_total[5m])
            ) > 0
            unless ignoring (cause)
            max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
            or (
              (
                last_over_time(timestamp(
                  sum without (instance, pod, node, pod_template_hash) (
                    increase(judge_monitor_storage_errors_total[5m])
                  ) > 0
                  unless ignoring (cause)
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
                )[5m:]) or last_over_time(timestamp(
                  sum without (instance, pod, node, pod_template_hash) (
                    increase(judge_monitor_storage_errors_total[5m])
                  ) > 0
                  unless ignoring (cause)
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
                )[1h:2m])
              )
              == ignoring (cause) group_left () (
                last_over_time(timestamp(
                  group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time(timestamp(
                  group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              )
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity, cause) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            sum without (instance, pod, node, pod_template_hash) (
              increase(judge_monitor_storage_errors_total[5m])
            ) > 0
            unless ignoring (cause)
            max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
            or (
              (
                last_over_time(timestamp(
                  sum without (instance, pod, node, pod_template_hash) (
                    increase(judge_monitor_storage_errors_total[5m])
                  ) > 0
                  unless ignoring (cause)
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
                )[5m:]) or last_over_time(timestamp(
                  sum without (instance, pod, node, pod_template_hash) (
                    increase(judge_monitor_storage_errors_total[5m])
                  ) > 0
                  unless ignoring (cause)
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_database_up) == 0
                )[1h:2m])
              )
              == ignoring (cause) group_left () (
                last_over_time(timestamp(
                  group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time(timestamp(
                  group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              )
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 10m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: The database keeps refusing judge-monitor's transactions
      description: They fail with {{ .Labels.cause }}, so runs, labels and traffic may not be saved.
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgemonitorstoragefailing'
  - uid: JudgeMonitorNoJudges
    title: JudgeMonitorNoJudges
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (
              judge_monitor_judges and judge_monitor_database_up == 1
            ) == 0
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_monitor_judges and judge_monitor_database_up == 1
                  ) == 0
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_monitor_judges and judge_monitor_database_up == 1
                  ) == 0
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (
              judge_monitor_judges and judge_monitor_database_up == 1
            ) == 0
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_monitor_judges and judge_monitor_database_up == 1
                  ) == 0
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_monitor_judges and judge_monitor_database_up == 1
                  ) == 0
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 5m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: judge-monitor has no judge to watch
      description: Its config names none, so no judge's alert can fire.
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgemonitornojudges'
  - uid: JudgeMonitorReplicasDisagree
    title: JudgeMonitorReplicasDisagree
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (judge_replicas_disagree == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_replicas_disagree == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_replicas_disagree == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (judge_replicas_disagree == 1)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_replicas_disagree == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_replicas_disagree == 1)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 15m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: Replicas hold different definitions of {{ .Labels.judge }}
      description: Only one is in force, and it may not be the one that production runs. The replica with
        the newer one may be crashing.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgemonitorreplicasdisagree'
  - uid: JudgeMonitorUnhealthy
    title: JudgeMonitorUnhealthy
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (judge_monitor_dead_loops > 0)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_dead_loops > 0)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_dead_loops > 0)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (judge_monitor_dead_loops > 0)
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_dead_loops > 0)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (judge_monitor_dead_loops > 0)
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 5m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: A background loop of judge-monitor has died
      description: Edits, runs or traffic may go unnoticed. /healthz names the loop.
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgemonitorunhealthy'
  - uid: JudgeMonitorConfigRejected
    title: JudgeMonitorConfigRejected
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            max without (instance, pod, node, pod_template_hash) (
              judge_source_problem == 1 or judge_monitor_config_last_reload_successful == 0
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_source_problem == 1 or judge_monitor_config_last_reload_successful == 0
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_source_problem == 1 or judge_monitor_config_last_reload_successful == 0
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            max without (instance, pod, node, pod_template_hash) (
              judge_source_problem == 1 or judge_monitor_config_last_reload_successful == 0
            )
            or (
              (
                last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_source_problem == 1 or judge_monitor_config_last_reload_successful == 0
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  max without (instance, pod, node, pod_template_hash) (
                    judge_source_problem == 1 or judge_monitor_config_last_reload_successful == 0
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 5m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: '{{ with index .Labels "judge" }}The config, rubric or gold set of {{ . }}{{ else }}The
        config of judge-monitor{{ end }} cannot be read'
      description: The last good reading stays in force. `judge-monitor check` names the mistake.
      judge_url: '{{ index .Labels "url" }}'
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgemonitorconfigrejected'
  - uid: JudgeMonitorGitSyncFailing
    title: JudgeMonitorGitSyncFailing
    condition: firing
    data:
    - refId: query
      datasourceUid: prometheus
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: query
        expr: |-
          (
            group without (instance, pod, node, pod_template_hash) (
              judge_monitor_database_up
              and on (namespace, pod) (
                increase(git_sync_count_total{status="error"}[10m]) > 0
                unless ignoring (status) increase(git_sync_count_total{status!="error"}[10m]) > 0
                or up{endpoint="git-sync"} == 0
              )
            )
            or (
              (
                last_over_time((
                  group without (instance, pod, node, pod_template_hash) (
                    judge_monitor_database_up
                    and on (namespace, pod) (
                      increase(git_sync_count_total{status="error"}[10m]) > 0
                      unless ignoring (status) increase(git_sync_count_total{status!="error"}[10m]) > 0
                      or up{endpoint="git-sync"} == 0
                    )
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  group without (instance, pod, node, pod_template_hash) (
                    judge_monitor_database_up
                    and on (namespace, pod) (
                      increase(git_sync_count_total{status="error"}[10m]) > 0
                      unless ignoring (status) increase(git_sync_count_total{status!="error"}[10m]) > 0
                      or up{endpoint="git-sync"} == 0
                    )
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
          * ignoring (url, severity) group_left (url) topk without (url) (1, group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info[2h]) or last_over_time(judge_monitor_info[2h])))
          or ignoring (url) (
            group without (instance, pod, node, pod_template_hash) (
              judge_monitor_database_up
              and on (namespace, pod) (
                increase(git_sync_count_total{status="error"}[10m]) > 0
                unless ignoring (status) increase(git_sync_count_total{status!="error"}[10m]) > 0
                or up{endpoint="git-sync"} == 0
              )
            )
            or (
              (
                last_over_time((
                  group without (instance, pod, node, pod_template_hash) (
                    judge_monitor_database_up
                    and on (namespace, pod) (
                      increase(git_sync_count_total{status="error"}[10m]) > 0
                      unless ignoring (status) increase(git_sync_count_total{status!="error"}[10m]) > 0
                      or up{endpoint="git-sync"} == 0
                    )
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[5m:]) or last_over_time((
                  group without (instance, pod, node, pod_template_hash) (
                    judge_monitor_database_up
                    and on (namespace, pod) (
                      increase(git_sync_count_total{status="error"}[10m]) > 0
                      unless ignoring (status) increase(git_sync_count_total{status!="error"}[10m]) > 0
                      or up{endpoint="git-sync"} == 0
                    )
                  )
                  or -Inf * group without (instance, pod, node, pod_template_hash) (
                    judge_source_problem or judge_removed_timestamp_seconds or judge_monitor_database_up
                  )
                )[1h:2m])
              ) > -Inf
              and on (job) (
                group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[1h]))
                unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up == 1)
              )
            )
          )
        instant: true
        range: false
    - refId: returned
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: returned
        type: math
        expression: is_number($query) || is_nan($query) || is_inf($query)
    - refId: firing
      datasourceUid: __expr__
      relativeTimeRange:
        from: 600
        to: 0
      model:
        refId: firing
        type: threshold
        expression: returned
        conditions:
        - evaluator:
            type: gt
            params:
            - 0
    for: 5m
    noDataState: OK
    execErrState: Error
    labels:
      severity: warning
    annotations:
      summary: judge-monitor no longer receives edits from git
      description: Its git-sync cannot fetch, or does not answer, so the rubrics and gold sets in force
        may be old. The usual cause is an expired token.
      runbook_url: '{{ reReplaceAll "/judges/[^/]+\\z" "" (or (index .Labels "url") "http://localhost:8750")
        }}/runbooks#judgemonitorgitsyncfailing'
