//! The acts that name each part of a course.

use crate::act::{Act, ActType, Item};
use crate::domain::{ANSWER, Course, Question};

/// A part of the course, by its index. Acts number the parts from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    /// `lesson(number=1)`
    Lesson(usize),
    /// `request(question=1,answer)`
    Question(usize),
    /// `request(exam=1,answer)`
    Exam(usize),
}

impl Activity {
    pub fn act(self) -> Act {
        let numbered = |name, index: usize| Item::new(name, (index + 1).to_string());
        match self {
            Self::Lesson(index) => Act::new(ActType::named("lesson"), [numbered("number", index)]),
            Self::Question(index) => Act::new(ActType::Request, [numbered("question", index), Item::bare(ANSWER)]),
            Self::Exam(index) => Act::new(ActType::Request, [numbered("exam", index), Item::bare(ANSWER)]),
        }
    }

    pub fn of(act: &Act) -> Option<Self> {
        let (name, number) = act.stated().next()?;
        let index = number.parse::<usize>().ok()?.checked_sub(1)?;
        match (act.kind.name(), name) {
            ("lesson", "number") => Some(Self::Lesson(index)),
            ("request", "question") => Some(Self::Question(index)),
            ("request", "exam") => Some(Self::Exam(index)),
            _ => None,
        }
    }
}

impl Course {
    /// The question that an act asks.
    pub fn question(&self, act: &Act) -> Option<&Question> {
        match Activity::of(act)? {
            Activity::Lesson(_) => None,
            Activity::Question(index) => self.questions.get(index),
            Activity::Exam(index) => self.exam.get(index),
        }
    }
}
