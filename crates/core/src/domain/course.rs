//! `course.toml`: what a tutor teaches and asks.

use serde::Deserialize;
use toml::Spanned;

use super::{Domain, DomainError, read_toml};
use crate::act::Text;

pub(super) const COURSE_FILE: &str = "course.toml";
/// The one slot of a tutor's domain, which says what an answer can be.
pub const ANSWER: &str = "answer";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub ask: String,
    answer: Spanned<Text>,
}

impl Question {
    pub fn answer(&self) -> &Text {
        self.answer.get_ref()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Words {
    pub hello: String,
    pub right: String,
    /// `{answer}` stands for the right one.
    pub wrong: String,
    pub exam: String,
    /// `{right}` and `{total}` count the exam's questions.
    pub score: String,
}

impl Default for Words {
    fn default() -> Self {
        Self {
            hello: "Hello. Are you ready to begin?".into(),
            right: "Right.".into(),
            wrong: "No, it is {answer}.".into(),
            exam: "Now for the final exam.".into(),
            score: "You got {right} out of {total}. Goodbye.".into(),
        }
    }
}

/// Lessons and questions are taken in order, and start over when they run out.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Course {
    pub lessons: Vec<String>,
    pub questions: Vec<Question>,
    pub exam: Vec<Question>,
    #[serde(default)]
    pub words: Words,
    /// Lets the policy begin with a question or the exam, as in the thesis's experiments. No real course does.
    #[serde(skip)]
    pub may_skip_lessons: bool,
}

impl Course {
    pub(super) fn load(domain: &Domain) -> Result<Self, DomainError> {
        let slot = match &domain.slots[..] {
            [slot] if slot.name == ANSWER => slot,
            _ => return Err(domain.setting_error("kind", "a tutor has no catalog and one slot, [slots.answer]")),
        };
        let (path, text) = (domain.folder.path_of(COURSE_FILE), domain.folder.read(COURSE_FILE)?);
        let mut course: Self = read_toml(&path, &text)?;
        if course.lessons.is_empty() || course.questions.is_empty() || course.exam.is_empty() {
            return Err(DomainError::in_file(
                path,
                "expected at least one entry in each of lessons, questions and exam",
            ));
        }
        for Question { answer, .. } in course.questions.iter_mut().chain(&mut course.exam) {
            *answer.get_mut() = domain.canonical(slot, answer.get_ref()).ok_or_else(|| {
                let message = format!("\"{answer}\" is not a value of [slots.answer], so no student could give it");
                DomainError::at_offset(&path, &text, answer.span().start, message)
            })?;
        }
        Ok(course)
    }
}
