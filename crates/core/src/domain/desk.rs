//! The `[handoff]` table: the people who take calls over, and what a caller is told when there are none.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde::Deserialize;
use toml::Spanned;

use super::file::{Listing, Named, Scalar};
use super::hours::{Hours, Week};
use super::{Domain, DomainError, Kind};
use crate::act::{Act, ActType, Item, Text};

/// Twilio takes no longer address.
const LONGEST_SIP_ADDRESS: usize = 254;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeskEntry {
    number: Option<Spanned<String>>,
    announce: Option<bool>,
    chat: Option<bool>,
    hours: Option<Spanned<Named<Vec<String>>>>,
    closed: Option<Vec<Spanned<Scalar>>>,
    message: Option<Spanned<String>>,
}

#[derive(Clone, Debug, Default)]
pub struct Desk {
    /// A phone number or a SIP address.
    pub number: Option<Text>,
    /// Whether the person hears what the call is about before the caller is put through.
    pub announces: bool,
    /// Whether somebody takes chats over.
    pub takes_chats: bool,
    /// None if it never closes.
    pub hours: Option<Hours>,
    /// The bot's task that takes a message when there is nobody.
    pub message: Option<Text>,
}

pub fn is_sip(number: &str) -> bool {
    number.starts_with("sip:")
}

/// A number or address as it is dialled.
pub fn dialable(text: &str) -> Result<String, &'static str> {
    let is_in_address = |c: char| c.is_ascii_alphanumeric() || "@.:;=+-_".contains(c);
    let has_both_parts = text.strip_prefix("sip:").and_then(|rest| rest.split_once('@'));
    let has_both_parts = has_both_parts.is_some_and(|(user, host)| !user.is_empty() && !host.is_empty());
    if has_both_parts && text.len() <= LONGEST_SIP_ADDRESS && text.chars().all(is_in_address) {
        return Ok(text.to_owned());
    }
    let number = text.replace([' ', '-'], "");
    let digits = number.trim_prefix('+');
    match !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        true => Ok(number),
        false => Err("expected a number such as +441632960000, or an address such as sip:desk@example.com"),
    }
}

impl DeskEntry {
    /// Each setting that a task leaves out is its bot's.
    pub(super) fn read(&self, listing: &Listing, zone: &TimeZone, bot: Option<&Domain>) -> Result<Desk, DomainError> {
        let inherited = bot.map_or_default(|bot| bot.desk.clone());
        let read_number = |number: &Spanned<String>| {
            dialable(number.get_ref()).map(Text::from).map_err(|why| listing.error(number, format!("number: {why}")))
        };
        Ok(Desk {
            number: self.number.as_ref().map(read_number).transpose()?.or(inherited.number),
            announces: self.announce.unwrap_or(inherited.announces),
            takes_chats: self.chat.unwrap_or(inherited.takes_chats),
            hours: self.read_hours(listing, zone, inherited.hours)?,
            message: self.message.as_ref().map(|task| task.get_ref().into()).or(inherited.message),
        })
    }

    fn read_hours(
        &self,
        listing: &Listing,
        zone: &TimeZone,
        inherited: Option<Hours>,
    ) -> Result<Option<Hours>, DomainError> {
        if self.hours.is_none() && self.closed.is_none() {
            return Ok(inherited);
        }
        let always = || Hours { week: Week::always(), closed: [].into(), zone: zone.clone() };
        let mut hours = inherited.unwrap_or_else(always);
        if let Some(table) = &self.hours {
            hours = Hours { week: Week::default(), zone: zone.clone(), ..hours };
            for (days, spans) in table.get_ref() {
                hours.week.add(days.get_ref(), spans).map_err(|why| listing.error(days, format!("hours: {why}")))?;
            }
            if hours.week.is_empty() {
                return Err(listing.error(table, "hours: it never opens; expected monday-friday = [\"09:00-17:00\"]"));
            }
        }
        if let Some(dates) = &self.closed {
            let read = |date: &Spanned<Scalar>| {
                date.get_ref().0.parse().map_err(|_| listing.error(date, "closed: expected a date such as 2027-12-25"))
            };
            hours.closed = dates.iter().map(read).collect::<Result<_, _>>()?;
        }
        Ok(Some(hours))
    }
}

impl Domain {
    /// It is no error, so that a task can be tried without its bot.
    pub(super) fn stray_message(&self) -> Option<DomainError> {
        let is_alone = self.kind != Kind::Bot && !self.name.contains(super::QUALIFIER);
        let why = "message: only a bot takes a message, so this needs kind = \"bot\"";
        (is_alone && self.desk.message.is_some()).then(|| self.setting_error("message", why))
    }
    /// A message is for callers whom the other tasks have failed, so it can wait for none of them.
    pub(super) fn check_message_task(&self, bot: &Self, tasks: &[Self]) -> Result<(), DomainError> {
        let Some(name) = &self.desk.message else { return Ok(()) };
        let problem = match bot.task_index(name) {
            None => format!(
                "there is no task \"{name}\" ({})",
                super::suggest(name, bot.tasks.iter().map(|task| task.name.as_str()))
            ),
            Some(task) if tasks[task].kind != Kind::Form || !bot.tasks[task].needs.is_empty() => {
                format!("\"{name}\" must be a form that needs no other task")
            }
            Some(_) => return Ok(()),
        };
        Err(self.setting_error("message", format!("message: {problem}")))
    }

    /// That nobody is there until `opens`. Both times are on the caller's clock.
    pub fn say_closed(&self, opens: Option<DateTime>, now: DateTime) -> String {
        let words = &self.prompts.words.moments;
        let in_words = |opens: DateTime| {
            let pattern = match opens.date() {
                date if date == now.date() => &words.today,
                date if now.date().tomorrow().is_ok_and(|tomorrow| tomorrow == date) => &words.tomorrow,
                _ => &words.later,
            };
            pattern
                .replace("{time}", &self.spoken_time(opens.time()))
                .replace("{date}", &self.spoken_date(opens.date()))
        };
        self.render("closed", &Act::new(ActType::Confirm, opens.map(in_words).map(Item::unslotted)), 0)
    }
}
