//! Turns a folder into a checked domain, or into an error that names the file and line.

use std::fmt::Display;

use jiff::tz::TimeZone;

use super::course::COURSE_FILE;
use super::file::{DomainFile, Listing, in_order};
use super::parts::Parts;
use super::shape::Region;
use super::*;

impl Domain {
    pub fn load(folder: Folder) -> Result<Self, DomainError> {
        Self::load_within(folder, None)
    }

    /// A task of `bot` has the bot's language, zone and webhook, unless it sets its own.
    pub(super) fn load_within(folder: Folder, bot: Option<&Self>) -> Result<Self, DomainError> {
        let listing = Listing { path: folder.path_of(DOMAIN_FILE), text: folder.read(DOMAIN_FILE)? };
        let file: DomainFile = read_toml(&listing.path, &listing.text)?;
        check_settings(&file, &listing)?;
        let time_zone = match &file.time_zone {
            Some(name) => TimeZone::get(name.get_ref())
                .map_err(|_| listing.error(name, "time_zone: expected a name such as \"Europe/Paris\""))?,
            None => bot.map_or(TimeZone::UTC, |bot| bot.time_zone.clone()),
        };
        let language = match &file.language {
            Some(name) => Language::named(name.get_ref(), &folder)?.ok_or_else(|| {
                let hint = suggest(name.get_ref(), Language::bundled_names());
                listing.error(
                    name,
                    format!("language: neither a folder with a language.toml nor a bundled language ({hint})"),
                )
            })?,
            None => bot.map_or_default(|bot| bot.language.clone()),
        };
        let phrasebook = language.phrasebook()?;
        let mut rows = String::new();
        let mut outlines = vec![Outline::of_settings(listing.path.clone(), &listing.text)];
        outlines.extend(language.outlines());
        let region =
            file.region.as_ref().map(|name| Region::named(name.get_ref()).map_err(|why| listing.error(name, why)));
        let mut parts = Parts {
            listing: &listing,
            phrasebook,
            language: &language,
            region: region.transpose()?,
            attributes: Vec::new(),
            slots: Vec::new(),
        };

        let catalog = match &file.catalog {
            Some(entry) => {
                let name = &entry.get_ref().file;
                let table;
                (table, rows) = folder.table(name.get_ref(), entry.get_ref().sheet.as_deref())?.ok_or_else(|| {
                    listing.error(name, format!("there is no file {}", folder.path_of(name.get_ref())))
                })?;
                outlines.extend(table.outline(&rows));
                parts.add_catalog(&file, entry.get_ref(), table)?
            }
            None => Catalog::default(),
        };
        let groups = parts.add_form(&file)?;
        let webhook = file.webhook.clone().or_else(|| bot?.webhook.clone());
        let secret_facts = file.sensitive_kept_facts();
        let lookups = parts.add_lookups(&file, webhook.as_ref())?;
        let identity = identity::read(&file, &mut parts, bot.is_some())?;
        let tasks = tasks::read_tasks(&file, &mut parts)?;
        let answers = parts.answers(&file)?;

        let desk = file.handoff.read(&listing, &time_zone, bot)?;

        let own_words = language.own_files().map(|(_, text)| text);
        let fingerprint = fingerprint(&Vec::from_iter([listing.text.as_str(), &rows].into_iter().chain(own_words)));

        let mut domain = Self {
            name: file.name.get_ref().clone(),
            kind: file.kind,
            entity: file.entity.clone().unwrap_or_else(|| phrasebook.entity(file.kind)),
            language: language.clone(),
            tasks,
            shared: file.shared,
            other_secrets: secret_facts,
            openers: Vec::new(),
            time_zone,
            catalog,
            attributes: parts.attributes,
            slots: parts.slots,
            groups,
            answers,
            course: Course::default(),
            identity,
            prompts: Prompts::new(phrasebook),
            reward: file.reward,
            limits: file.limits,
            learning: file.learning,
            encoder: file.understanding.encoder(&listing, &folder, bot)?,
            endpoint: file.understanding.endpoint(&listing, bot)?,
            webhook,
            lookups,
            submits: file.submit.unwrap_or(true),
            played: played::Played::load(&folder)?,
            is_demo: file.demo.or(bot.map(|bot| bot.is_demo)).unwrap_or(false),
            desk,
            folder,
            outlines,
            fingerprint,
        };
        for (name, wordings) in in_order(&file.prompts) {
            domain.override_prompt(name.get_ref(), wordings).map_err(|message| listing.error(name, message))?;
        }
        if let Some(entry) = &file.records {
            domain.load_records(entry, &listing)?;
        }
        if bot.is_none() {
            domain.check_facts(None)?;
        }
        if domain.kind == Kind::Tutor {
            domain.course = Course::load(&domain)?;
            let folder = &domain.folder;
            domain.outlines.push(Outline::of_settings(folder.path_of(COURSE_FILE), &folder.read(COURSE_FILE)?));
        }
        Ok(domain)
    }

    /// What is wrong with a domain that can be served all the same.
    pub fn flaws(&self) -> Vec<DomainError> {
        let cut_record = self.identity.iter().flat_map(|identity| &identity.records.cut_row);
        self.catalog
            .cut_row
            .iter()
            .chain(cut_record)
            .cloned()
            .chain(self.failing_prompts())
            .chain(self.stray_message())
            .collect()
    }

    /// An error about a setting, placed at the line of `domain.toml` that sets it.
    pub fn setting_error(&self, setting: &str, message: impl Display) -> DomainError {
        let text = self.folder.read(DOMAIN_FILE).unwrap_or_default();
        let line = text.lines().position(|line| line.split('=').next().is_some_and(|key| key.trim() == setting));
        DomainError {
            line: line.map(|line| line + 1),
            ..DomainError::in_file(self.folder.path_of(DOMAIN_FILE), message)
        }
    }
}

fn check_settings(file: &DomainFile, listing: &Listing) -> Result<(), DomainError> {
    let name = file.name.get_ref();
    let fits_a_url = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    let problem = if !fits_a_url || !(1..=64).contains(&name.len()) {
        "name: expected 1 to 64 letters, digits, \"-\" or \"_\""
    } else if file.kind == Kind::Search && file.catalog.is_none() {
        "a search needs a [catalog] with a file and a key"
    } else if matches!(file.kind, Kind::Search | Kind::Form)
        && file.slots.is_empty()
        && (file.kind == Kind::Search || file.groups.is_empty())
    {
        "there are no slots; add a table such as [slots.area]"
    } else if file.kind == Kind::Form && file.catalog.is_some() {
        "a form has no [catalog]; for a search that leads into a form, use kind = \"search\" and [form.SLOT] tables"
    } else if file.catalog.is_none() && !(file.form.is_empty() && file.columns.is_empty()) {
        "[form] and [columns] belong to a search; the fields of a form go under [slots]"
    } else if !(file.reward.success.is_finite()
        && file.reward.success > 0.0
        && (-1e6..=0.0).contains(&file.reward.turn))
    {
        "[reward]: expected a success above 0 and a turn of 0 or less"
    } else if file.limits.turns == 0 || file.limits.misses == 0 {
        "[limits]: expected turns and misses of 1 or more"
    } else if !(0.0..=1.0).contains(&file.learning.rules_exploration) {
        "[learning]: expected a rules_exploration from 0 to 1"
    } else {
        return Ok(());
    };
    Err(listing.error(&file.name, problem))
}
