//! A simulated student.

use super::{Caller, Dice, Population};
use crate::domain::Domain;

pub(super) fn enrol<'a>(domain: &'a Domain, dice: &mut Dice) -> Box<dyn Caller + 'a> {
    Box::new(super::form_caller::FormCaller::new(domain, Population::Mixed.habits(dice), dice))
}
