# Each alert is quiet at one moment and fires at another. Run: promtool test rules alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: TurnwiseDown pages only when the last replica goes
    interval: 1m
    input_series:
      - { series: 'up{job="turnwise", instance="one"}', values: 0x30 }
      - { series: 'up{job="turnwise", instance="two"}', values: 1x10 0x20 }
    alert_rule_test:
      - { alertname: TurnwiseDown, eval_time: 10m }
      - alertname: TurnwiseDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: No replica answers }

  - name: TurnwiseReplicaDown lets a restart pass
    interval: 1m
    input_series:
      - { series: 'up{job="turnwise", instance="one"}', values: 1 0 0 1x5 0x20 }
    alert_rule_test:
      - { alertname: TurnwiseReplicaDown, eval_time: 3m }
      - alertname: TurnwiseReplicaDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: ticket, job: turnwise, instance: one }
            exp_annotations: { summary: A replica does not answer }

  - name: TurnwiseDatabaseFailing lets a failover pass
    interval: 1m
    input_series:
      - { series: 'turnwise_database_errors_total', values: 0 0 9x10 9+60x20 }
    alert_rule_test:
      - { alertname: TurnwiseDatabaseFailing, eval_time: 3m }
      - alertname: TurnwiseDatabaseFailing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: The database is unreachable or full }

  - name: TurnwiseSheddingLoad ignores bad requests
    interval: 1m
    input_series:
      - { series: 'turnwise_refusals_total{code="invalid_request"}', values: 0+60x30 }
      - { series: 'turnwise_refusals_total{code="overloaded"}', values: 0x10 0+60x20 }
    alert_rule_test:
      - { alertname: TurnwiseSheddingLoad, eval_time: 10m }
      - alertname: TurnwiseSheddingLoad
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: page, code: overloaded }
            exp_annotations: { summary: Requests are refused at a limit }

  - name: TurnwiseSlowTurns looks at the tail
    interval: 1m
    input_series:
      - { series: 'turnwise_turn_duration_seconds_bucket{domain="town", le="0.128"}', values: 0+100x14 1500+95x30 }
      - { series: 'turnwise_turn_duration_seconds_bucket{domain="town", le="0.512"}', values: 0+100x45 }
      - { series: 'turnwise_turn_duration_seconds_bucket{domain="town", le="+Inf"}', values: 0+100x45 }
    alert_rule_test:
      - { alertname: TurnwiseSlowTurns, eval_time: 15m }
      - alertname: TurnwiseSlowTurns
        eval_time: 35m
        exp_alerts:
          - exp_labels: { severity: page, domain: town }
            exp_annotations: { summary: One turn in a hundred takes over 250 ms }

  - name: TurnwiseWebhookFailing lets one failure pass
    interval: 1m
    input_series:
      - { series: 'turnwise_webhook_attempts_total{domain="town", result="failed"}', values: 0 1x15 1+1x20 }
    alert_rule_test:
      - { alertname: TurnwiseWebhookFailing, eval_time: 4m }
      - alertname: TurnwiseWebhookFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: page, domain: town }
            exp_annotations: { summary: Completed forms are not reaching the webhook }

  - name: TurnwiseSubmissionsStuck lasts until the forms are sent
    interval: 1m
    input_series:
      - { series: 'turnwise_stuck_submissions{domain="town"}', values: 2x10 stale }
    alert_rule_test:
      - alertname: TurnwiseSubmissionsStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: page, domain: town }
            exp_annotations: { summary: Forms that callers confirmed have not been delivered }
      - { alertname: TurnwiseSubmissionsStuck, eval_time: 12m }

  - name: TurnwiseSubmissionLate fires on the first
    interval: 1m
    input_series:
      - { series: 'turnwise_late_submissions_total{domain="town"}', values: 0x10 1x10 }
    alert_rule_test:
      - { alertname: TurnwiseSubmissionLate, eval_time: 10m }
      - alertname: TurnwiseSubmissionLate
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: ticket, domain: town }
            exp_annotations: { summary: A form went through after its caller was passed to a person }

  - name: TurnwiseInternalErrors fires on the first
    interval: 1m
    input_series:
      - { series: 'turnwise_refusals_total{code="internal"}', values: 0x10 1x10 }
    alert_rule_test:
      - { alertname: TurnwiseInternalErrors, eval_time: 10m }
      - alertname: TurnwiseInternalErrors
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: A request got a 500 }

  - name: TurnwiseReloadFailed ignores good reloads
    interval: 1m
    input_series:
      - { series: 'turnwise_reloads_total{result="done"}', values: 0+1x20 }
      - { series: 'turnwise_reloads_total{result="failed"}', values: 0x10 1x10 }
    alert_rule_test:
      - { alertname: TurnwiseReloadFailed, eval_time: 10m }
      - alertname: TurnwiseReloadFailed
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: A changed domain or key file was refused }

  - name: TurnwiseLearnerStalled allows a backlog that is being worked on
    interval: 1m
    input_series:
      - { series: 'turnwise_learner_backlog{domain="town"}', values: 5x40 }
      - { series: 'turnwise_learner_lag_seconds{domain="town"}', values: 0+0.01x15 0.2x25 }
    alert_rule_test:
      - { alertname: TurnwiseLearnerStalled, eval_time: 15m }
      - alertname: TurnwiseLearnerStalled
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: ticket, domain: town }
            exp_annotations: { summary: Finished dialogues wait and nothing is learnt }

  - name: TurnwiseLearnerBehind lets a catch-up pass
    interval: 1m
    input_series:
      - { series: 'turnwise_learner_lag_seconds{domain="town"}', values: 300x5 0x5 90x20 }
    alert_rule_test:
      - { alertname: TurnwiseLearnerBehind, eval_time: 5m }
      - alertname: TurnwiseLearnerBehind
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: ticket, domain: town }
            exp_annotations: { summary: Dialogues wait over a minute to be learnt }

  - name: TurnwiseLearnerUnstable ignores a change of features
    interval: 1m
    input_series:
      - { series: 'turnwise_learner_skipped_total{domain="town", reason="other_features"}', values: 0+1x20 }
      - { series: 'turnwise_learner_skipped_total{domain="town", reason="non_finite"}', values: 0x10 1x10 }
    alert_rule_test:
      - { alertname: TurnwiseLearnerUnstable, eval_time: 10m }
      - alertname: TurnwiseLearnerUnstable
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: ticket, domain: town }
            exp_annotations: { summary: The learner refused an update as unsound }

  - name: TurnwiseGuardActed names the action
    interval: 1m
    input_series:
      - { series: 'turnwise_guard_actions_total{domain="town", action="rolled_back"}', values: 0x10 1x10 }
    alert_rule_test:
      - { alertname: TurnwiseGuardActed, eval_time: 10m }
      - alertname: TurnwiseGuardActed
        eval_time: 12m
        exp_alerts:
          - exp_labels: { severity: ticket, domain: town, action: rolled_back }
            exp_annotations: { summary: A policy was withdrawn for doing badly }

  - name: TurnwiseSuccessLow ignores a domain with few calls
    interval: 1m
    input_series:
      - { series: 'turnwise_outcomes_total{domain="town", outcome="success", source="sent"}', values: 0+9x60 540x60 }
      - { series: 'turnwise_outcomes_total{domain="town", outcome="failure", source="sent"}', values: 0+1x60 60+10x60 }
      - { series: 'turnwise_outcomes_total{domain="quiet", outcome="failure", source="sent"}', values: 0+0.5x120 }
    alert_rule_test:
      - { alertname: TurnwiseSuccessLow, eval_time: 60m }
      - alertname: TurnwiseSuccessLow
        eval_time: 110m
        exp_alerts:
          - exp_labels: { severity: ticket, domain: town }
            exp_annotations: { summary: Under 60% of dialogues succeed }
