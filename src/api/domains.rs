//! What front ends may know of the domains.

use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Serialize;

use super::Shared;
use super::extract::{Caller, DomainPath, Path};
use super::problem::Answer;
use super::routes::Route;
use crate::act::Text;
use crate::assemble::Agent;
use crate::domain::{Domain, FieldType, Kind, Slot, TaskSettings};
use crate::service::Overview;

/// A slot's description lists no more values than this.
const VALUES_SHOWN: usize = 200;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/domains", domains)
            .about("Domains", "domains", "List the domains that the key may use")
            .answers("Each domain with its slots"),
        Route::get("/v1/domains/{name}/policy", policy)
            .about("Domains", "policy", "The policy that this replica serves")
            .answers("The live policy"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Domains {
    domains: Vec<DomainView>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Domain")]
struct DomainView {
    name: String,
    #[schemars(with = "String")]
    kind: Kind,
    entity: String,
    language: String,
    rows: u64,
    slots: Vec<SlotView>,
    attributes: Vec<String>,
    has_webhook: bool,
    /// Only for a bot.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tasks: Vec<TaskView>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Task")]
struct TaskView {
    name: String,
    label: String,
    #[schemars(with = "String")]
    kind: Kind,
    /// The tasks that are done first.
    needs: Vec<String>,
    slots: Vec<SlotView>,
    has_webhook: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Slot")]
struct SlotView {
    name: String,
    label: String,
    r#type: Option<FieldType>,
    /// A long list is cut short.
    #[schemars(length(max = VALUES_SHOWN))]
    values: Vec<String>,
}

impl TaskView {
    fn of(bot: &Domain, task: &TaskSettings, domain: &Domain) -> Self {
        Self {
            name: task.name.to_string(),
            label: task.label.to_string(),
            kind: domain.kind,
            needs: task.needs.iter().map(|&need| bot.tasks[need].name.to_string()).collect(),
            slots: domain.slots.iter().map(|slot| SlotView::of(domain, slot)).collect(),
            has_webhook: domain.has_back_end(),
        }
    }
}

impl DomainView {
    fn of(agent: &Agent) -> Self {
        let domain = agent.domain();
        let tasks = domain.tasks.iter().zip(&agent.tasks);
        Self {
            name: domain.name.clone(),
            kind: domain.kind,
            entity: domain.entity.to_string(),
            language: domain.language.code().into(),
            rows: domain.catalog.height() as u64,
            slots: domain.slots.iter().map(|slot| SlotView::of(domain, slot)).collect(),
            attributes: domain.attributes.iter().map(|attribute| attribute.name.to_string()).collect(),
            has_webhook: domain.has_back_end(),
            tasks: tasks.map(|(task, agent)| TaskView::of(domain, task, agent.domain())).collect(),
        }
    }
}

impl SlotView {
    fn of(domain: &Domain, slot: &Slot) -> Self {
        let values = domain.vocabulary(slot).map_or(&[][..], |vocabulary| vocabulary.spellings());
        Self {
            name: slot.name.to_string(),
            label: domain.attributes[slot.attribute].label.to_string(),
            r#type: slot.field().map(|field| field.kind),
            values: values.iter().take(VALUES_SHOWN).map(Text::to_string).collect(),
        }
    }
}

async fn domains(State(app): Shared, Caller(access): Caller) -> Json<Domains> {
    let served = app.service.domains(&access);
    Json(Domains { domains: served.iter().map(|served| DomainView::of(&served.snapshot().agent)).collect() })
}

async fn policy(State(app): Shared, Caller(access): Caller, Path(path): Path<DomainPath>) -> Answer<Json<Overview>> {
    Ok(Json(app.service.domain_or_task(&access, &path.name)?.snapshot().overview()))
}
