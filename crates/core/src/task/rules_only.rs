//! What stands in for features in a task that rules lead all the way, where nothing is learnt.

use crate::policy::{Choices, Layout};

pub fn layout(id: &str) -> Layout {
    Layout::new(id, Vec::new(), [("scripted", vec!["constant".into()])])
}

pub fn choices(layout: &Layout) -> Choices {
    let mut choices = Choices::new(Vec::new());
    choices.push(layout, 0, [1.0]);
    choices
}
