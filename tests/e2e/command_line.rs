//! What all commands have in common: the help, and how a domain is named.

use crate::harness::{Database, Scratch, Server, run, run_with_input};

/// Two domains whose names are not those of their folders.
fn two_domains() -> Scratch {
    let files = Scratch::with(&[]);
    for (folder, name) in [("first", "inns"), ("second", "cafes")] {
        let catalog = format!("{name}.csv");
        files.write(&catalog, "name,area\nRose,north\nCrown,south\nSwan,north\nBell,south\n");
        let made = format!("domains/{folder}");
        run(&["init", &files.path(&catalog), "--out", &files.path(&made), "--name", name]).ok();
    }
    files
}

#[test]
fn the_help_lists_commands_by_job_with_building_a_bot_first() {
    let help = run(&["--help"]).ok();
    let headings: Vec<_> = help.lines().filter_map(|line| line.strip_suffix(':')).collect();
    let jobs = ["Build a bot", "Run it", "Improve it from its calls", "Learn from a corpus", "Research", "Other"];
    assert_eq!(headings, [&jobs[..], &["Options"]].concat());
    assert!(help.contains("<COMMAND>\n\nBuild a bot:\n  init "), "{help}");
    assert!(help.contains("Run it:\n  serve "), "{help}");
}

#[test]
fn every_command_that_takes_a_domain_takes_it_the_same_way() {
    let help = run(&["--help"]).ok();
    let commands = help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<_> = commands.filter(|word| word.starts_with(char::is_alphabetic)).collect();
    assert!(commands.len() >= 20, "{help}");
    for command in commands.into_iter().filter(|one| !["init", "map", "fit", "migrate", "completions"].contains(one)) {
        let flags = run(&[command, "--help"]).ok();
        assert!(flags.contains("--domain <DIR|NAME>") && flags.contains("--domains <DIR>"), "{flags}");
    }
}

#[test]
fn a_domain_is_found_by_its_name_its_folder_or_being_the_only_one() {
    let files = two_domains();
    let all = files.path("domains");
    let second = files.path("domains/second");
    for flags in [
        &["--domain", "cafes", "--domains", &all][..],
        &["--domain", &second, "--domains", &all],
        &["--domain", &second],
        &["--domains", &second],
    ] {
        let checked = run(&[&["check"], flags].concat()).ok();
        assert!(checked.starts_with("cafes: ok") && checked.lines().count() == 1, "{checked}");
        assert!(run_with_input(&[&["understand"], flags].concat(), "the Swan\n").ok().contains("name=Swan"));
    }
    assert!(run(&["check", "--domain", "town"]).ok().starts_with("town: ok"));
    assert_eq!(run(&["check", "--domain", &all]).ok().lines().count(), 2);
    assert!(run(&["chat", "--domain", "pubs", "--domains", &all]).refusal().contains("one of: inns, cafes"));
    assert!(run(&["simulate", "--domains", &all]).refusal().contains("--domain: expected"));
}

#[test]
fn a_bundled_domain_never_stands_in_for_one_whose_calls_are_stored() {
    let files = two_domains();
    let refusal = run(&["export", "--domain", "town", "--domains", &files.path("domains")]).refusal();
    assert!(refusal.contains("no domain is called \"town\""), "{refusal}");
}

#[test]
fn a_server_serves_only_the_domain_that_is_named() {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--domain", "appointments"]);
    let listing = server.get("/v1/domains").ok();
    let names: Vec<_> = listing["domains"].as_array().unwrap().iter().map(|domain| &domain["name"]).collect();
    assert_eq!(names, ["appointments"]);
}
