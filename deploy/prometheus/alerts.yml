# Generated from deploy/generate/alerts.yml by `python -m deploy.generate`.
groups:
- name: judge-quality
  rules:
  - alert: JudgeFalsePositivesHigh
    expr: |-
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
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.judge }} passes answers that humans fail'
      description: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold{%[1]s}) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold{%[1]s})[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold{%[1]s})[1h:2m])" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $threshold := "" }}{{ with $found }}{{ $threshold = .Value }}{{ end -}}
        Its false-positive rate is {{ $value | printf "%.3f" }}, above the max_false_positive_rate of {{ $threshold }}. The judge's page lists the false passes first.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgefalsepositiveshigh
  - alert: JudgeFalsePositivesHigh
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} passes answers that humans fail'
      description: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold{%[1]s}) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold{%[1]s})[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_false_positive_ratio_threshold{%[1]s})[1h:2m])" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $threshold := "" }}{{ with $found }}{{ $threshold = .Value }}{{ end -}}
        Its false-positive rate is {{ $value | printf "%.3f" }}, above the max_false_positive_rate of {{ $threshold }}. The judge's page lists the false passes first.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgefalsepositiveshigh
  - alert: JudgeKappaLow
    expr: |-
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
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.judge }} disagrees with the human labels'
      description: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold{%[1]s}) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold{%[1]s})[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold{%[1]s})[1h:2m])" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $threshold := "" }}{{ with $found }}{{ $threshold = .Value }}{{ end -}}
        Its kappa is {{ $value | printf "%.3f" }}, below the min_kappa of {{ $threshold }}. The judge's page lists the disagreements.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgekappalow
  - alert: JudgeKappaLow
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} disagrees with the human labels'
      description: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold{%[1]s}) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold{%[1]s})[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_kappa_threshold{%[1]s})[1h:2m])" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $threshold := "" }}{{ with $found }}{{ $threshold = .Value }}{{ end -}}
        Its kappa is {{ $value | printf "%.3f" }}, below the min_kappa of {{ $threshold }}. The judge's page lists the disagreements.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgekappalow
  - alert: JudgeCriticalCaseMissed
    expr: |-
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
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.judge }} missed a case that marks a past incident'
      description: It got {{ $value }} of its critical cases wrong, or gave no verdict on them.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgecriticalcasemissed
  - alert: JudgeFlipRateHigh
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} changes its verdict when the answers trade places'
      description: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "max without (instance, pod, node, pod_template_hash) (judge_flip_ratio_threshold{%[1]s}) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_flip_ratio_threshold{%[1]s})[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_flip_ratio_threshold{%[1]s})[1h:2m])" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $threshold := "" }}{{ with $found }}{{ $threshold = .Value }}{{ end -}}
        Its flip rate is {{ $value | printf "%.3f" }}, above the max_flip_rate of {{ $threshold }}.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgeflipratehigh
  - alert: JudgeInvalidRepliesHigh
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} gives replies with no readable verdict'
      description: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "max without (instance, pod, node, pod_template_hash) (judge_invalid_ratio_threshold{%[1]s}) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_invalid_ratio_threshold{%[1]s})[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_invalid_ratio_threshold{%[1]s})[1h:2m])" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $threshold := "" }}{{ with $found }}{{ $threshold = .Value }}{{ end -}}
        Its invalid rate, overall or in one human class, is {{ $value | printf "%.3f" }}, above the max_invalid_rate of {{ $threshold }}.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgeinvalidreplieshigh
  - alert: JudgeNewCasesFailing
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} fails on the newly labelled cases'
      description: On the cases from the label queue, or from one new area, a figure is clearly past its
        threshold.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgenewcasesfailing
  - alert: JudgeAuditFailing
    expr: |-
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
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.judge }} passes answers in production that humans fail'
      description: By the audit, its false-positive rate in production is {{ $value | printf "%.3f" }},
        clearly above max_false_positive_rate.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgeauditfailing
  - alert: JudgeRegressed
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} is clearly worse than it was'
      description: The judge's page says what caused it, and what its figures were before.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgeregressed
- name: judge-evidence
  rules:
  - alert: JudgeInconclusive
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} has too little evidence to be trusted'
      description: The judge's page says what to label.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgeinconclusive
  - alert: JudgeUnverified
    expr: |-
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
    for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} has not been measured as it is now'
      description: No run has completed for its present version, gold set and model, or its model is retired,
        or its scheduled run is overdue.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgeunverified
  - alert: JudgeGoldSetNeedsReview
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: An edit of the gold set of {{ $labels.judge }} loses evidence
      description: Accept it on the judge's page, or take it back.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgegoldsetneedsreview
  - alert: JudgeRemoved
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} is no longer watched'
      description: It left the config at {{ $value | humanizeTimestamp }}, and its other alerts ended
        with it. If it was renamed, set renamed_from = "{{ $labels.judge }}" on the new name.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[25h]) or last_over_time(judge_monitor_info{%[1]s}[25h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[25h]) or last_over_time(judge_monitor_info{%[1]s}[25h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgeremoved
  - alert: JudgeCalibrationFailing
    expr: |-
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
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} cannot finish a run'
      description: Its last run on {{ $labels.provider }} failed with {{ $labels.cause }}.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^(provider|cause)$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^(provider|cause)$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgecalibrationfailing
  - alert: JudgeRunDeferred
    expr: |-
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
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} has a run that a limit holds back'
      description: It has reached max_runs_per_day, 100 requested runs a day or max_monthly_cost_usd.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgerundeferred
  - alert: JudgeSpendCapReached
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} has reached its spending cap'
      description: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "max without (instance, pod, node, pod_template_hash) (judge_month_cost_usd_threshold{%[1]s}) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_month_cost_usd_threshold{%[1]s})[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_month_cost_usd_threshold{%[1]s})[1h:2m])" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $threshold := "" }}{{ with $found }}{{ $threshold = .Value }}{{ end -}}
        Its calls wait for next month, or for a higher max_monthly_cost_usd{{ with $threshold }} than {{ . }}{{ end }}.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgespendcapreached
  - alert: JudgeCanaryStale
    expr: |-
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
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} is not being watched for a silent model change'
      description: Its canary has had no reply for {{ $value | humanizeDuration }}.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgecanarystale
  - alert: JudgeModelRetiring
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} uses a model that is being retired'
      description: The provider's retirement date is {{ $value | humanizeTimestamp }}.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgemodelretiring
  - alert: JudgeModelChanged
    expr: |-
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
    labels:
      severity: info
    annotations:
      summary: The model behind {{ $labels.judge }} has changed
      description: A run confirmed it at {{ $value | humanizeTimestamp }}.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgemodelchanged
  - alert: JudgeGoldSetNotCovering
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} grades traffic that its gold set does not cover'
      description: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "max without (instance, pod, node, pod_template_hash) (judge_traffic_uncovered_ratio_threshold{%[1]s}) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_traffic_uncovered_ratio_threshold{%[1]s})[5m:]) or last_over_time(max without (instance, pod, node, pod_template_hash) (judge_traffic_uncovered_ratio_threshold{%[1]s})[1h:2m])" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $threshold := "" }}{{ with $found }}{{ $threshold = .Value }}{{ end -}}
        {{ $value | printf "%.3f" }} of its traffic is uncovered, above the max_uncovered of {{ $threshold }}. Label the examples in its queue.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgegoldsetnotcovering
  - alert: JudgeDiffersFromProduction
    expr: |-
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
    labels:
      severity: warning
    annotations:
      summary: Production does not run {{ $labels.judge }} as it is monitored
      description: Their verdicts differ on {{ $value | humanizePercentage }} of the audited records,
        which is more than repeat noise explains. Compare their prompts, models and settings.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgediffersfromproduction
  - alert: JudgeTrafficStopped
    expr: |-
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
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.judge }} no longer receives traffic'
      description: Nothing has arrived for {{ $value | humanizeDuration }}, so a shift would go unseen.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgetrafficstopped
  - alert: JudgeTrafficRejected
    expr: |-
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
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The traffic of {{ $labels.judge }} is being rejected
      description: A shift would go unseen. The judge's page says what is wrong with the records.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgetrafficrejected
  - alert: JudgeTrafficCheckFailing
    expr: |-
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
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: The traffic of {{ $labels.judge }} cannot be compared
      description: Records arrive, but a shift would go unseen. The judge's page gives the error.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgetrafficcheckfailing
- name: judge-monitor
  rules:
  - alert: JudgeMonitorDown
    expr: |-
      group without (instance, pod, node, pod_template_hash) (last_over_time(judge_monitor_database_up[7d]))
      unless group without (instance, pod, node, pod_template_hash) (judge_monitor_database_up)
      or absent_over_time(judge_monitor_database_up[7d])
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: No replica of judge-monitor can be scraped
      description: 'Its judges are not being watched. Look at Prometheus''s targets page, then at the
        daemon''s log, and start it: interrupted runs resume. It listens on 127.0.0.1 unless `host` says
        otherwise, and does not start if its config cannot be read.'
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[7d]) or last_over_time(judge_monitor_info{%[1]s}[7d]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgemonitordown
  - alert: JudgeMonitorDatabaseDown
    expr: |-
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
    for: 2m
    labels:
      severity: critical
    annotations:
      summary: No replica of judge-monitor can read the database
      description: 'Nothing is being measured, and the gauges keep the values last read. The daemon''s
        log quotes the error. Bring the database back: the daemon reconnects by itself.'
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgemonitordatabasedown
  - alert: JudgeMonitorStorageFailing
    expr: |-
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
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: The database keeps refusing judge-monitor's transactions
      description: They fail with {{ $labels.cause }}, so runs, labels and traffic may not be saved.
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^(cause)$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgemonitorstoragefailing
  - alert: JudgeMonitorNoJudges
    expr: |-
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
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: judge-monitor has no judge to watch
      description: Its config names none, so no judge's alert can fire.
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgemonitornojudges
  - alert: JudgeMonitorReplicasDisagree
    expr: |-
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
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: Replicas hold different definitions of {{ $labels.judge }}
      description: Only one is in force, and it may not be the one that production runs. The replica with
        the newer one may be crashing.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgemonitorreplicasdisagree
  - alert: JudgeMonitorUnhealthy
    expr: |-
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
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: A background loop of judge-monitor has died
      description: Edits, runs or traffic may go unnoticed. /healthz names the loop.
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgemonitorunhealthy
  - alert: JudgeMonitorConfigRejected
    expr: |-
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
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ with index $labels "judge" }}The config, rubric or gold set of {{ . }}{{ else }}The
        config of judge-monitor{{ end }} cannot be read'
      description: The last good reading stays in force. `judge-monitor check` names the mistake.
      judge_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{ if and $found $labels.judge }}{{ $found.Labels.url }}{{ end }}
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgemonitorconfigrejected
  - alert: JudgeMonitorGitSyncFailing
    expr: |-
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
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: judge-monitor no longer receives edits from git
      description: Its git-sync cannot fetch, or does not answer, so the rubrics and gold sets in force
        may be old. The usual cause is an expired token.
      runbook_url: |-
        {{- $selector := printf "judge=%q" $labels.judge }}
        {{- range $name, $text := $labels }}{{ if not (match "^()$" $name) }}
        {{- $selector = printf "%s,%s=%q" $selector $name $text }}
        {{- end }}{{ end }}
        {{- $found := false }}{{ $fewest := 1000 }}
        {{- range printf "group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (judge_info{%[1]s} or judge_monitor_info{%[1]s}) or group without (instance, pod, node, pod_template_hash, kind, provider, model, served_model, version, gold) (last_over_time(judge_info{%[1]s}[2h]) or last_over_time(judge_monitor_info{%[1]s}[2h]))" $selector | query }}
        {{- if lt (len .Labels) $fewest }}{{ $found = . }}{{ $fewest = len .Labels }}{{ end }}
        {{- end -}}
        {{- $url := "http://localhost:8750" }}
        {{- range query "judge_monitor_info" }}{{ $url = .Labels.url }}{{ end }}
        {{- with $found }}{{ $url = .Labels.url }}{{ end -}}
        {{ reReplaceAll "/judges/[^/]+\\z" "" $url }}/runbooks#judgemonitorgitsyncfailing
