//! What operators watch. No label ever holds anything that a caller said.

use prometheus::core::Collector;
use prometheus::{
    Gauge, GaugeVec, Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Opts,
    Registry, TextEncoder, exponential_buckets, linear_buckets,
};

use super::DomainSnapshot;
use super::ending::Ending;
use crate::domain::QUALIFIER;
use crate::store::StoredEnding;

pub struct Metrics {
    registry: Registry,
    pub refusals: IntCounterVec,
    pub sockets: IntGauge,
    pub(super) database_errors: IntCounter,
    pub(super) batch_size: Histogram,
    pub(super) batch_seconds: Histogram,
    pub(super) reloads: IntCounterVec,
    pub(super) acts: IntCounterVec,
    pub(super) outcomes: IntCounterVec,
    pub(super) reward: HistogramVec,
    pub(super) skipped: IntCounterVec,
    pub(super) guard_actions: IntCounterVec,
    pub(super) deliveries: IntCounterVec,
    pub(super) lookups: IntCounterVec,
    pub(super) lookup_seconds: HistogramVec,
    pub(super) endpoint_requests: IntCounterVec,
    pub(super) endpoint_seconds: HistogramVec,
    pub(super) late_forms: IntCounterVec,
    pub(super) stuck_forms: IntGaugeVec,
    endings: IntCounterVec,
    task_endings: IntCounterVec,
    last_questions: IntCounterVec,
    counters: [IntCounterVec; 5],
    gauges: [IntGaugeVec; 3],
    readings: [GaugeVec; 4],
    gains: GaugeVec,
    turn_seconds: HistogramVec,
}

/// One domain's own series, looked up once.
pub struct DomainMetrics {
    pub dialogues: IntCounter,
    pub turns: IntCounter,
    pub expired: IntCounter,
    pub learnt_dialogues: IntCounter,
    pub learnt_transitions: IntCounter,
    pub open: IntGauge,
    pub waiting: IntGauge,
    pub version: IntGauge,
    pub lag: Gauge,
    pub innovation: Gauge,
    pub uncertainty: Gauge,
    pub turn_seconds: Histogram,
    baseline_share: Gauge,
    gains: GaugeVec,
}

impl DomainMetrics {
    /// Sets what follows from the policies that are served.
    pub(super) fn show(&self, snapshot: &DomainSnapshot) {
        self.version.set(snapshot.policy_state.live);
        self.baseline_share.set(snapshot.baseline_share());
        let earnings = snapshot.own_earnings();
        for (measure, gain) in [("reward", earnings.reward), ("failed", earnings.failed), ("turns", earnings.turns)] {
            let figures = gain.map(|gain| [gain.low, gain.value, gain.high]);
            for (index, bound) in ["low", "estimate", "high"].into_iter().enumerate() {
                let labels = [snapshot.agent.domain().name.as_str(), measure, bound];
                match figures {
                    Some(figures) => self.gains.with_label_values(&labels).set(figures[index]),
                    // It fails only if the series is absent already.
                    None => drop(self.gains.remove_label_values(&labels)),
                }
            }
        }
    }
}

fn register<T: Collector + Clone + 'static>(
    registry: &Registry,
    metric: prometheus::Result<T>,
) -> prometheus::Result<T> {
    let metric = metric?;
    registry.register(Box::new(metric.clone())).map(|()| metric)
}

impl Metrics {
    pub(super) fn new() -> prometheus::Result<Self> {
        let registry = Registry::new_custom(Some("turnwise".into()), None)?;
        let counter =
            |name, help, labels: &[&str]| register(&registry, IntCounterVec::new(Opts::new(name, help), labels));
        let gauge = |name, help| register(&registry, IntGaugeVec::new(Opts::new(name, help), &["domain"]));
        let reading = |name, help| register(&registry, GaugeVec::new(Opts::new(name, help), &["domain"]));
        let spread = |name, help, buckets| HistogramOpts::new(name, help).buckets(buckets);
        let histogram = |name, help, buckets| register(&registry, Histogram::with_opts(spread(name, help, buckets)));
        let histograms = |name, help, buckets, labels: &[&str]| {
            register(&registry, HistogramVec::new(spread(name, help, buckets), labels))
        };
        let seconds = exponential_buckets(0.000_25, 2.0, 15)?;
        Ok(Self {
            refusals: counter("refusals_total", "Requests that got a problem document, by its code", &["code"])?,
            sockets: register(&registry, IntGauge::new("sockets", "Open WebSockets"))?,
            database_errors: register(
                &registry,
                IntCounter::new("database_errors_total", "Commits and background queries that failed"),
            )?,
            batch_size: histogram("commit_batch_size", "Events in one commit", exponential_buckets(1.0, 2.0, 10)?)?,
            batch_seconds: histogram("commit_duration_seconds", "Time that one commit takes", seconds.clone())?,
            reloads: counter("reloads_total", "Reloads of domains and keys, by result", &["result"])?,
            acts: counter("acts_total", "System acts chosen", &["domain", "act"])?,
            outcomes: counter(
                "outcomes_total",
                "Outcomes, by whether they were sent, inferred or late",
                &["domain", "outcome", "source", "arm"],
            )?,
            reward: histograms(
                "reward",
                "Total reward of dialogues with a known outcome",
                linear_buckets(-25.0, 5.0, 10)?,
                &["domain", "arm"],
            )?,
            skipped: counter("learner_skipped_total", "Dialogues not learnt from, by reason", &["domain", "reason"])?,
            guard_actions: counter(
                "guard_actions_total",
                "Canaries withdrawn and live policies rolled back",
                &["domain", "action"],
            )?,
            deliveries: counter(
                "webhook_attempts_total",
                "Attempts to deliver a form, by result",
                &["domain", "result"],
            )?,
            endpoint_requests: counter(
                "endpoint_requests_total",
                "Turns put to a language model, by result",
                &["domain", "result"],
            )?,
            endpoint_seconds: histograms(
                "endpoint_duration_seconds",
                "Time that a language model takes to answer",
                seconds.clone(),
                &["domain"],
            )?,
            lookups: counter(
                "lookups_total",
                "Look-ups sent to a back end, by result",
                &["domain", "lookup", "result"],
            )?,
            lookup_seconds: histograms(
                "lookup_duration_seconds",
                "Time that a back end takes to answer a look-up",
                seconds.clone(),
                &["domain", "lookup"],
            )?,
            late_forms: counter(
                "late_submissions_total",
                "Forms that went through after their caller was passed to a person",
                &["domain"],
            )?,
            stuck_forms: gauge(
                "stuck_submissions",
                "Forms that were given up on, or have been pending for ten minutes",
            )?,
            endings: counter("endings_total", "Calls, by how they ended", &["domain", "ending"])?,
            task_endings: counter(
                "task_endings_total",
                "Bots' tasks in those calls, by how they ended",
                &["domain", "task", "ending"],
            )?,
            last_questions: counter(
                "last_questions_total",
                "Calls that the caller left, by the question that was last asked",
                &["domain", "task", "question", "ending"],
            )?,
            counters: [
                counter("dialogues_total", "Dialogues started", &["domain"])?,
                counter("turns_total", "Turns committed", &["domain"])?,
                counter("expired_total", "Dialogues that expired", &["domain"])?,
                counter("learner_dialogues_total", "Dialogues learnt from", &["domain"])?,
                counter("learner_transitions_total", "Transitions learnt from", &["domain"])?,
            ],
            gauges: [
                gauge("open_dialogues", "Dialogues with no outcome yet, on all replicas")?,
                gauge("learner_backlog", "Finished dialogues that wait for the learner, on all replicas")?,
                gauge("policy_version", "The version that this replica serves")?,
            ],
            readings: [
                reading("learner_lag_seconds", "How long the oldest dialogue of the last batch waited to be learnt")?,
                reading("learner_innovation", "Running mean size of the gap between target and prediction")?,
                reading("learner_uncertainty", "Running mean standard deviation of the values learnt from")?,
                reading("baseline_share", "The share of new learning dialogues that the baseline holds")?,
            ],
            gains: register(
                &registry,
                GaugeVec::new(
                    Opts::new(
                        "learning_gain",
                        "The live policy's mean less the starting policy's, with its 95% interval",
                    ),
                    &["domain", "measure", "bound"],
                ),
            )?,
            turn_seconds: histograms(
                "turn_duration_seconds",
                "Time from a turn's arrival to its commit",
                seconds,
                &["domain"],
            )?,
            registry,
        })
    }

    pub(super) fn of_domain(&self, name: &str) -> DomainMetrics {
        let [dialogues, turns, expired, learnt_dialogues, learnt_transitions] =
            self.counters.each_ref().map(|all| all.with_label_values(&[name]));
        let [open, waiting, version] = self.gauges.each_ref().map(|all| all.with_label_values(&[name]));
        let [lag, innovation, uncertainty, baseline_share] =
            self.readings.each_ref().map(|all| all.with_label_values(&[name]));
        // Series that alerts take the increase of must exist before their first event.
        for reason in ["non_finite", "indefinite", "other_features", "unreadable"] {
            self.skipped.with_label_values(&[name, reason]);
        }
        for action in ["canary_withdrawn", "rolled_back"] {
            self.guard_actions.with_label_values(&[name, action]);
        }
        for ending in Ending::ALL.map(Ending::name) {
            match name.split_once(QUALIFIER) {
                Some((bot, task)) => self.task_endings.with_label_values(&[bot, task, ending]),
                None => self.endings.with_label_values(&[name, ending]),
            };
        }
        self.deliveries.with_label_values(&[name, "failed"]);
        self.late_forms.with_label_values(&[name]);
        self.stuck_forms.with_label_values(&[name]);
        self.reloads.with_label_values(&["failed"]);
        for code in ["database_unavailable", "overloaded", "rate_limited", "internal"] {
            self.refusals.with_label_values(&[code]);
        }
        let turn_seconds = self.turn_seconds.with_label_values(&[name]);
        DomainMetrics {
            dialogues,
            turns,
            expired,
            learnt_dialogues,
            learnt_transitions,
            open,
            waiting,
            version,
            lag,
            innovation,
            uncertainty,
            turn_seconds,
            baseline_share,
            gains: self.gains.clone(),
        }
    }

    pub(super) fn count_ending(&self, domain: &str, ending: &StoredEnding) {
        self.endings.with_label_values(&[domain, ending.name.as_str()]).inc();
        for (task, ending) in ending.by_task() {
            self.task_endings.with_label_values(&[domain, task, ending]).inc();
        }
        let StoredEnding { name, task, question, .. } = ending;
        if !question.is_empty() {
            self.last_questions.with_label_values(&[domain, task.as_str(), question.as_str(), name.as_str()]).inc();
        }
    }

    /// Prometheus's text format.
    pub fn render(&self) -> String {
        TextEncoder::new().encode_to_string(&self.registry.gather()).unwrap_or_default()
    }
}
