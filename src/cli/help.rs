//! The first page of `--help`, which lists the commands by job.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;

/// Each heading and the first command under it. The rest follow in the order of their declaration.
const GROUPS: [(&str, &str); 6] = [
    ("Build a bot", "init"),
    ("Run it", "serve"),
    ("Improve it from its calls", "retrain"),
    ("Learn from a corpus", "track"),
    ("Research", "map"),
    ("Other", "completions"),
];

/// Clap has one heading for all commands, so the list is written into its template.
pub fn grouped(command: Command) -> Command {
    let heading = command.get_styles().get_header();
    let literal = command.get_styles().get_literal();
    let width = command.get_subcommands().map(|one| one.get_name().len()).max().unwrap_or_default();
    let mut page = StyledStr::from("{about}\n\n{usage-heading} {usage}\n");
    for one in command.get_subcommands() {
        let name = one.get_name();
        if let Some((title, _)) = GROUPS.iter().find(|(_, first)| *first == name) {
            let _ = write!(page, "\n{heading}{title}:{heading:#}\n");
        }
        let _ = writeln!(page, "  {literal}{name:width$}{literal:#}  {}", one.get_about().cloned().unwrap_or_default());
    }
    let _ = write!(page, "\n{heading}Options:{heading:#}\n{{options}}\n\n");
    page.push_str("Name a domain with --domain DIR|NAME. `turnwise help COMMAND` lists a command's flags.");
    command.help_template(page)
}
