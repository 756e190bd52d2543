//! What the operator tells the channels.

use axum::http::Uri;

/// Flags of `turnwise serve`, which are also `TURNWISE_*` variables and settings of its file.
#[derive(Clone, clap::Args)]
pub struct ChannelSettings {
    /// Where vendors reach this server, such as https://bot.example.com; Twilio signs it
    #[arg(long, value_name = "URL", value_parser = public_url)]
    pub(super) public_url: Option<String>,
    /// Checks that requests come from your Twilio account
    #[arg(long, value_name = "TOKEN")]
    pub(super) twilio_auth_token: Option<String>,
    /// The webhook secret of your jambonz account
    #[arg(long, value_name = "SECRET")]
    pub(super) jambonz_secret: Option<String>,
    /// A secret of your own making, which goes in the URL that Retell is given
    #[arg(long, value_name = "SECRET")]
    pub(super) retell_secret: Option<String>,
    /// Dialled when a call is handed to a person, unless the domain has a number of its own
    #[arg(long, value_name = "NUMBER", value_parser = crate::domain::dialable)]
    pub(super) handoff_number: Option<String>,
    /// For each language, the accent that is heard and spoken, such as en-GB [default: the language's own locale]
    #[arg(long, value_delimiter = ',', value_name = "TAGS")]
    pub(super) speech_locales: Vec<String>,
    /// How long a caller may stay silent after a prompt
    #[arg(long, default_value_t = 5, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=60))]
    pub(super) silence_seconds: u64,
    #[command(flatten)]
    pub(super) visitors: super::visitors::VisitorSettings,
}

fn public_url(text: &str) -> Result<String, &'static str> {
    let is_base = |url: Uri| matches!(url.scheme_str(), Some("http" | "https")) && !text.contains(['?', '#', '@']);
    match text.parse().is_ok_and(is_base) {
        true => Ok(text.trim_end_matches('/').to_owned()),
        false => Err("expected a URL such as https://bot.example.com, with no query or password"),
    }
}
