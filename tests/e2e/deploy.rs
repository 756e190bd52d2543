//! The files of `deploy/`, checked as far as they can be without a container engine.

use std::process::Command;

use crate::harness::{Ran, project_file, read_project_file, run};

#[test]
fn the_kubernetes_manifests_build_and_pass_only_flags_that_exist() {
    // Not through `tool`: kustomize is the one program that scripts/test may be unable to install.
    let Ok(built) = Command::new("kustomize").args(["build", &project_file("deploy/kubernetes")]).output() else {
        return eprintln!("skipped, since kustomize is not installed");
    };
    let manifests = Ran::from(built).ok();
    let of_kind = |kind: &str| manifests.split("---\n").find(|it| it.contains(&format!("\nkind: {kind}\n"))).unwrap();
    for (kind, command) in [("Deployment", "serve"), ("CronJob", "retrain")] {
        let (manifest, help) = (of_kind(kind), run(&[command, "--help"]).ok());
        assert!(manifest.contains("runAsNonRoot: true"), "{manifest}");
        assert!(manifest.contains(concat!("image: turnwise:", env!("CARGO_PKG_VERSION"))), "{manifest}");
        for flag in manifest.split([' ', '=', '\n']).filter(|word| word.starts_with("--")) {
            assert!(help.split_whitespace().any(|word| word == flag), "{command} has no {flag}");
        }
    }
    assert!(of_kind("Deployment").contains("name: turnwise-env"));
    assert!(!of_kind("Deployment").contains("/readyz"), "with the database down, no pod would be left to apologise");
    // Or they would take a retraining's pod for a replica.
    for kind in ["Service", "PodDisruptionBudget"] {
        assert!(of_kind(kind).contains("app.kubernetes.io/component: server"), "{kind}");
    }
}

#[test]
fn compose_has_no_default_secret_and_sets_only_variables_that_exist() {
    let (compose, help) = (read_project_file("deploy/compose.yaml"), run(&["serve", "--help"]).ok());
    let settings: Vec<_> = compose.lines().filter_map(|line| line.trim().split_once(": ")).collect();
    let secrets: Vec<_> =
        settings.iter().filter(|(name, _)| name.ends_with("PASSWORD") || name.ends_with("KEYS")).collect();
    assert!(!secrets.is_empty() && secrets.iter().all(|(_, value)| value.starts_with("${") && value.contains(":?")));
    let example = read_project_file("deploy/server.env.example");
    let optional = example.lines().filter_map(|line| line.strip_prefix('#')?.split_once('='));
    for (name, _) in settings.iter().copied().chain(optional).filter(|(name, _)| name.starts_with("TURNWISE_")) {
        assert!(help.contains(&format!("{name}]")), "serve has no {name}");
    }
}
