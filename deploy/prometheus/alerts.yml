# docs/runbook.md says what to do about each. A page means that callers are being failed now.
groups:
  - name: turnwise
    rules:
      - alert: TurnwiseDown
        expr: absent(up{job="turnwise"} == 1)
        for: 1m
        labels: { severity: page }
        annotations: { summary: No replica answers }

      - alert: TurnwiseReplicaDown
        expr: up{job="turnwise"} == 0
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: A replica does not answer }

      - alert: TurnwiseDatabaseFailing
        expr: sum(rate(turnwise_database_errors_total[2m])) > 0
        for: 3m
        labels: { severity: page }
        annotations: { summary: The database is unreachable or full }

      - alert: TurnwiseSheddingLoad
        expr: sum by (code) (rate(turnwise_refusals_total{code=~"overloaded|rate_limited"}[2m])) > 0
        for: 5m
        labels: { severity: page }
        annotations: { summary: Requests are refused at a limit }

      - alert: TurnwiseSlowTurns
        expr: histogram_quantile(0.99, sum by (domain, le) (rate(turnwise_turn_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: { severity: page }
        annotations: { summary: One turn in a hundred takes over 250 ms }

      - alert: TurnwiseWebhookFailing
        expr: sum by (domain) (rate(turnwise_webhook_attempts_total{result="failed"}[5m])) > 0
        for: 10m
        labels: { severity: page }
        annotations: { summary: Completed forms are not reaching the webhook }

      - alert: TurnwiseSubmissionsStuck
        expr: max by (domain) (turnwise_stuck_submissions) > 0
        labels: { severity: page }
        annotations: { summary: Forms that callers confirmed have not been delivered }

      - alert: TurnwiseSubmissionLate
        expr: sum by (domain) (increase(turnwise_late_submissions_total[1h])) > 0
        labels: { severity: ticket }
        annotations: { summary: A form went through after its caller was passed to a person }

      - alert: TurnwiseInternalErrors
        expr: sum(increase(turnwise_refusals_total{code="internal"}[15m])) > 0
        labels: { severity: ticket }
        annotations: { summary: A request got a 500 }

      - alert: TurnwiseReloadFailed
        expr: sum(increase(turnwise_reloads_total{result="failed"}[1h])) > 0
        labels: { severity: ticket }
        annotations: { summary: A changed domain or key file was refused }

      # Every batch sets the lag, even a frozen policy's, so a lag that stands still means that none is committed.
      - alert: TurnwiseLearnerStalled
        expr: >
          max by (domain) (turnwise_learner_backlog) > 0
          and sum by (domain) (changes(turnwise_learner_lag_seconds[5m])) == 0
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: Finished dialogues wait and nothing is learnt }

      - alert: TurnwiseLearnerBehind
        expr: max by (domain) (turnwise_learner_lag_seconds) > 60
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: Dialogues wait over a minute to be learnt }

      - alert: TurnwiseLearnerUnstable
        expr: sum by (domain) (increase(turnwise_learner_skipped_total{reason=~"non_finite|indefinite"}[1h])) > 0
        labels: { severity: ticket }
        annotations: { summary: The learner refused an update as unsound }

      - alert: TurnwiseGuardActed
        expr: sum by (domain, action) (increase(turnwise_guard_actions_total[1h])) > 0
        labels: { severity: ticket }
        annotations: { summary: A policy was withdrawn for doing badly }

      - record: domain:turnwise_judged:increase1h
        expr: sum by (domain) (increase(turnwise_outcomes_total{outcome=~"success|failure", source!="late"}[1h]))

      # Failures rather than successes, whose series does not exist until there has been one.
      - record: domain:turnwise_failure:ratio1h
        expr: >
          sum by (domain) (increase(turnwise_outcomes_total{outcome="failure", source!="late"}[1h]))
          / domain:turnwise_judged:increase1h

      - alert: TurnwiseSuccessLow
        expr: domain:turnwise_failure:ratio1h > 0.4 and domain:turnwise_judged:increase1h >= 50
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: Under 60% of dialogues succeed }
