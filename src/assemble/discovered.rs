//! The parts of a domain that `turnwise discover` wrote.

use std::sync::Arc;

use super::NewLearner;
use crate::domain::{Domain, DomainError};
use crate::task::Task;

pub(super) fn parts(domain: &Domain) -> Result<(Arc<dyn Task>, Arc<NewLearner>), DomainError> {
    Err(domain.setting_error("kind", "expected \"search\" or \"form\""))
}
