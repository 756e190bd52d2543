//! Finding submitted forms, for the admin API and the command line alike.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::secrets::Secrets;
use super::{BYTE_ORDER_MARK, FormTable, SubmittedForm, form_id, form_key};
use crate::assemble::Agent;
use crate::domain::{FormStatus, QUALIFIER};
use crate::service::error::from_one_to;
use crate::service::{Access, DomainSnapshot, Result, Service, ServiceError};
use crate::store::{FormFilter, FormKey, Store};

const USUAL_PAGE: i64 = 50;
const LARGEST_PAGE: i64 = 1000;
/// A download is made in the server's memory.
const LARGEST_DOWNLOAD: usize = 100_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FormSelection {
    /// It need not be served any more.
    #[schemars(example = &"appointments")]
    pub domain: String,
    /// One of a bot's tasks.
    pub task: Option<String>,
    pub status: Option<FormStatus>,
    /// Submitted from this moment on.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub since: Option<Timestamp>,
    /// Submitted before this moment.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    pub until: Option<Timestamp>,
}

// Serde cannot both flatten a selection into this and refuse unknown fields.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FormSearch {
    /// It need not be served any more.
    #[schemars(example = &"appointments")]
    domain: String,
    /// One of a bot's tasks.
    task: Option<String>,
    status: Option<FormStatus>,
    /// Submitted from this moment on.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    since: Option<Timestamp>,
    /// Submitted before this moment.
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    until: Option<Timestamp>,
    /// The size of a page.
    #[schemars(range(min = 1, max = LARGEST_PAGE), extend("default" = USUAL_PAGE))]
    limit: Option<i64>,
    /// The `next` of the page before.
    #[schemars(pattern("^-?[0-9]{1,19}-[0-9]{1,9}$"))]
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "SubmissionPage")]
pub struct FormPage {
    submissions: Vec<SubmittedForm>,
    next: Option<String>,
}

impl FormSelection {
    async fn page(&self, store: &Store, agent: Option<&Agent>, cursor: Option<&str>, limit: i64) -> Result<FormPage> {
        let end = cursor.map_or(Some(FormKey { dialogue: i64::MAX, turn: 0 }), form_key);
        let end = end.ok_or_else(|| ServiceError::invalid("cursor", "the \"next\" of an earlier page"))?;
        let filter = FormFilter {
            domain: &self.domain,
            task: self.task.as_deref(),
            status: self.status,
            submitted: self.since.map_or(i64::MIN, Timestamp::as_millisecond)
                ..self.until.map_or(i64::MAX, Timestamp::as_millisecond),
        };
        let mut found = store.read().await?.list_submissions(&filter, end, limit + 1).await?;
        let has_more = found.len() as i64 > limit;
        found.truncate(limit as usize);
        let next = found.last().filter(|_| has_more).map(|last| form_id(last.key));
        let secrets = Secrets::of(store, &self.domain, agent).await?;
        let forms = found.into_iter().map(|form| Ok(secrets.withhold(SubmittedForm::of(form)?)));
        Ok(FormPage { submissions: forms.collect::<Result<_>>()?, next })
    }

    /// Gives `take` every form, newest first, without its sensitive values.
    pub async fn for_each<E: From<ServiceError>>(
        &self,
        store: &Store,
        agent: Option<&Agent>,
        mut take: impl FnMut(SubmittedForm) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut cursor = None;
        loop {
            let page = self.page(store, agent, cursor.as_deref(), LARGEST_PAGE).await?;
            page.submissions.into_iter().try_for_each(&mut take)?;
            cursor = page.next;
            if cursor.is_none() {
                return Ok(());
            }
        }
    }
}

impl Service {
    /// Nothing for a domain that is no longer served.
    pub(super) fn owner_of_forms(
        &self,
        access: &Access,
        domain: &str,
    ) -> Result<Option<std::sync::Arc<DomainSnapshot>>> {
        if domain.contains(QUALIFIER) {
            return Err(ServiceError::invalid("domain", "a bot's own name, with its task in `task`"));
        }
        match self.domain(access, domain) {
            Ok(served) => Ok(Some(served.snapshot())),
            Err(_) if access.may_use(domain) => Ok(None),
            Err(refusal) => Err(refusal),
        }
    }

    pub async fn list_forms(&self, access: &Access, search: FormSearch) -> Result<FormPage> {
        let FormSearch { domain, task, status, since, until, limit, cursor } = search;
        let owner = self.owner_of_forms(access, &domain)?;
        let limit = from_one_to(LARGEST_PAGE, "limit", limit.unwrap_or(USUAL_PAGE))?;
        let selection = FormSelection { domain, task, status, since, until };
        selection.page(&self.store, owner.as_ref().map(|owner| &owner.agent), cursor.as_deref(), limit).await
    }

    pub async fn forms_as_csv(&self, access: &Access, selection: &FormSelection) -> Result<Vec<u8>> {
        let owner = self.owner_of_forms(access, &selection.domain)?;
        let mut table = FormTable::default();
        let add = |form: SubmittedForm| match table.row_count() {
            LARGEST_DOWNLOAD => Err(ServiceError::Refused(format!(
                "a download holds at most {LARGEST_DOWNLOAD} forms; choose a shorter period, or use `turnwise submissions --csv`"
            ))),
            _ => Ok(table.add(&form)?),
        };
        selection.for_each(&self.store, owner.as_ref().map(|owner| &owner.agent), add).await?;
        let action = format!("downloaded {} submissions", table.row_count());
        if owner.is_some() || table.row_count() > 0 {
            self.store.write().await?.record(&selection.domain, &access.name, &action).await?;
        }
        let written = crate::service::compute(move || {
            let mut csv = Vec::from(BYTE_ORDER_MARK);
            table.write(&mut csv).map(|()| csv).map_err(|error| ServiceError::Internal(error.to_string()))
        });
        written.await
    }
}
