//! The parts of a domain that `turnwise discover` wrote.

use std::sync::Arc;

use super::NewLearner;
use crate::domain::{Domain, DomainError};
use crate::task::discovered::{Discovered, Greedy, LEARNER, MODEL_FILE, Model};
use crate::task::{Booking, Form, Search, Task};

pub(super) fn parts(domain: &Domain) -> Result<(Arc<dyn Task>, Arc<NewLearner>), DomainError> {
    let model = Model::from_json(&domain.folder.read(MODEL_FILE)?)
        .map_err(|message| DomainError::in_file(domain.folder.path_of(MODEL_FILE), message))?;
    if domain.learning.learner != LEARNER {
        return Err(domain.setting_error("learner", format!("a discovered model needs learner = \"{LEARNER}\"")));
    }
    let inner: Arc<dyn Task> = match (domain.key_slot(), domain.fields().next()) {
        (Some(_), Some(_)) => Arc::new(Booking::default()),
        (Some(_), None) => Arc::new(Search::default()),
        (None, Some(_)) => Arc::new(Form::default()),
        (None, None) => {
            return Err(domain.setting_error("kind", "expected the slots that the model was discovered with"));
        }
    };
    Ok((Arc::new(Discovered::new(model, inner)), Arc::new(|| Box::new(Greedy))))
}
