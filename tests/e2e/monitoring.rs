//! The dashboard and the alerts, against a real Prometheus.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::harness::callers::Phone;
use crate::harness::{
    Client, Daemon, Database, Ran, Scratch, Server, eventually, free_port, project_file, read_project_file, tool,
};

const ALERTS: &str = "deploy/prometheus/alerts.yml";

fn dashboard_queries() -> Vec<String> {
    let dashboard: Value = serde_json::from_str(&read_project_file("deploy/grafana/dashboards/turnwise.json")).unwrap();
    let targets = dashboard["panels"].as_array().unwrap().iter().filter_map(|panel| panel["targets"].as_array());
    let query =
        |target: &Value| target["expr"].as_str().unwrap().replace("$domain", ".*").replace("$__rate_interval", "1m");
    targets.flatten().map(query).collect()
}

/// Whether a query has a series with a number in it.
fn has_data(prometheus: &Client, query: &str) -> bool {
    let query: String = form_urlencoded::byte_serialize(query.as_bytes()).collect();
    let answer = prometheus.get(&format!("/api/v1/query?query={query}")).ok();
    let is_number = |series: &Value| series["value"][1].as_str().unwrap().parse::<f64>().unwrap().is_finite();
    answer["data"]["result"].as_array().unwrap().iter().any(is_number)
}

#[test]
fn prometheus_scrapes_a_loaded_server_and_every_panel_and_alert_has_data() {
    let (Some(program), database) = (tool("prometheus"), Database::sqlite()) else { return };
    let server = Server::new(&database, &[]);
    let (alerts, settings) = (read_project_file(ALERTS), read_project_file("deploy/prometheus/prometheus.yml"));
    let settings = settings.replace("turnwise:8080", server.url.trim_start_matches("http://")).replace("15s", "1s");
    let home = Scratch::with(&[("prometheus.yml", &settings), ("alerts.yml", &alerts)]);
    let address = format!("127.0.0.1:{}", free_port());
    let mut command = Command::new(program);
    command.args(["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--web.listen-address", &address]);
    let _daemon = Daemon::start(command.current_dir(home.root()).stderr(Stdio::null()));
    let prometheus = Client::new(&format!("http://{address}"));
    eventually("Prometheus is up", || prometheus.try_send("GET", "/-/ready", "").is_ok_and(|it| it.status == 200));
    eventually("it scrapes the server", || has_data(&prometheus, r#"up{job="turnwise"} == 1"#));

    let metrics = alerts.split(['(', ')', '[', '{', ' ']).filter(|word| word.starts_with("turnwise_"));
    let queries: Vec<String> = metrics.map(str::to_owned).chain(dashboard_queries()).collect();
    assert!(queries.len() > 30, "{queries:?}");
    let phone = Phone::to("town");
    // Gains have no series until the starting policy has held 30 calls.
    phone.call_together(&server, 0..160);
    // No question has a series until a caller has left at it.
    server.outcome(&server.start("town"), false).ok();
    let mut calls = 160..;
    for query in queries {
        eventually(&format!("{query} has data"), || {
            let number = calls.next().unwrap();
            phone.call(&server, number..number + 1);
            has_data(&prometheus, &query)
        });
    }
}

#[test]
fn each_alert_passes_its_promtool_test_and_has_a_place_in_the_runbook() {
    let Some(promtool) = tool("promtool") else { return };
    let tests = "deploy/prometheus/alerts.test.yml";
    Ran::from(Command::new(promtool).args(["test", "rules", &project_file(tests)]).output().unwrap()).ok();

    let [alerts, tests, runbook] = [ALERTS, tests, "docs/runbook.md"].map(read_project_file);
    for name in alerts.lines().filter_map(|line| line.trim().strip_prefix("- alert: ")) {
        assert!(tests.contains(&format!("alertname: {name}\n")), "{name} has no test");
        assert!(runbook.contains(&format!("`{name}`")), "{name} is not in the runbook");
    }
}
