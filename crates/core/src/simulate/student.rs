//! The knowledge-tracing student (Corbett and Anderson, 1994; thesis, section 8.1.2).

use rand::RngExt;
use rand::seq::IteratorRandom;

use super::{Caller, Callers, Dice};
use crate::act::{Act, ActType};
use crate::domain::{ANSWER, Course, Domain};
use crate::task::tutor::Activity;

/// Four probabilities. The thesis describes its three groups but does not give theirs.
#[derive(Clone, Copy, Debug)]
pub struct Ability {
    pub name: &'static str,
    /// p(L): has mastered the skill.
    mastery: f64,
    /// p(T): gains it from a lesson.
    transit: f64,
    /// p(G): is right without it.
    guess: f64,
    /// p(S): is wrong with it.
    slip: f64,
}

pub const GROUPS: [Ability; 3] = [
    Ability { name: "strong", mastery: 0.5, transit: 0.35, guess: 0.2, slip: 0.05 },
    Ability { name: "average", mastery: 0.25, transit: 0.15, guess: 0.1, slip: 0.05 },
    Ability { name: "weak", mastery: 0.05, transit: 0.06, guess: 0.05, slip: 0.08 },
];

impl Ability {
    /// p(c) (equation 8.2)
    fn correct(&self) -> f64 {
        (1.0 - self.slip) * self.mastery + self.guess * (1.0 - self.mastery)
    }

    /// Equation 8.1
    fn study(&mut self) {
        self.mastery = self.correct() + (1.0 - self.correct()) * self.transit;
    }
}

struct Student<'a> {
    course: &'a Course,
    ability: Ability,
    /// Whether their latest answer to each question of the exam was right.
    marks: Vec<bool>,
}

impl Caller for Student<'_> {
    fn respond(&mut self, said: &Act, dice: &mut Dice) -> Act {
        let Some(right) = self.course.question(said).map(|question| question.answer()) else {
            if let Some(Activity::Lesson(_)) = Activity::of(said) {
                self.ability.study();
            }
            return Act::bare(ActType::Ack);
        };
        let is_right = dice.random_bool(self.ability.correct());
        if let Some(Activity::Exam(index)) = Activity::of(said) {
            self.marks[index] = is_right;
        }
        let others = self.course.questions.iter().map(|other| other.answer()).filter(|other| *other != right);
        let answer = if is_right { Some(right) } else { others.choose(dice) };
        answer.map_or(Act::bare(ActType::Negate), |answer| Act::inform(ANSWER, answer.clone()))
    }

    fn satisfaction(&self) -> f32 {
        self.marks.iter().filter(|&&is_right| is_right).count() as f32 / self.marks.len().max(1) as f32
    }
}

/// Students drawn evenly from some groups.
pub struct Class<'a>(pub &'a [Ability]);

impl Callers for Class<'_> {
    fn dial<'a>(&'a self, domain: &'a Domain, dice: &mut Dice) -> Box<dyn Caller + 'a> {
        let (course, ability) = (&domain.course, self.0[dice.random_range(0..self.0.len())]);
        Box::new(Student { course, ability, marks: vec![false; course.exam.len()] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::Simulation;

    #[test]
    fn exam_marks_rise_with_lessons_as_the_model_says() {
        let agent = crate::testing::bundled("french");
        let (course, class) = (&agent.domain().course, Class(&GROUPS[1..2]));
        let mean_mark = |lessons| {
            let mark = |number| {
                let mut dice = Simulation::dice(1, number);
                let mut student = class.dial(agent.domain(), &mut dice);
                for activity in (0..lessons).map(Activity::Lesson).chain((0..course.exam.len()).map(Activity::Exam)) {
                    student.respond(&activity.act(), &mut dice);
                }
                student.satisfaction()
            };
            (0..2000).map(mark).sum::<f32>() / 2000.0
        };
        // p(c) = 0.1 + 0.85 p(L), where one lesson takes p(L) from 0.25 to 0.3125 + 0.6875 × 0.15.
        assert!((mean_mark(0) - 0.3125).abs() < 0.015 && (mean_mark(1) - 0.4533).abs() < 0.015);
    }
}
