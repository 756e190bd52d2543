//! Tutoring (thesis, chapters 8 and 9): the policy chooses a lesson, a question, or the final exam that grades it.

mod activity;
mod progress;

pub use activity::Activity;
pub use progress::{Progress, View};

use self::progress::Observation;
use super::{Menu, State, Task, Utterance};
use crate::act::{Act, ActType};
use crate::belief::{Cue, Heard};
use crate::domain::{Course, Domain, Manner, fold};
use crate::policy::{Choices, Layout};

/// After this many lessons and questions the exam comes, whatever the policy thinks.
pub const MOST_ACTIVITIES: usize = 20;
/// Plain rules give this many lessons, each with a question after it.
const PLAIN_LESSONS: usize = 3;

/// The kinds of act, which are also their places on the menu.
pub const LESSON: usize = 0;
pub const QUESTION: usize = 1;
pub const EXAM: usize = 2;
const SCRIPTED: usize = 3;

pub struct Tutor {
    course: Course,
    view: View,
    layout: Layout,
}

fn by_rules(progress: Progress) -> usize {
    match progress.last {
        Observation::Neutral if progress.lessons > 0 => QUESTION,
        _ if progress.lessons < PLAIN_LESSONS => LESSON,
        _ => EXAM,
    }
}

impl Tutor {
    pub fn new(course: Course, view: View) -> Self {
        Self { course, view, layout: view.layout() }
    }

    /// Weights for the informed view that act as the plain rules do, so that the first students are taught sensibly.
    pub fn plain_weights() -> Vec<f64> {
        let value = |kind, progress| if by_rules(progress) == kind { 11.0 } else { 10.0 };
        let chosen = [LESSON, QUESTION, EXAM].into_iter().flat_map(|kind| View::table().map(move |at| value(kind, at)));
        // A scripted turn is worth 20 for a share of the exam that is won, and half that for one that is open.
        chosen.chain([0.0, 20.0]).chain(View::table().map(|_| 10.0)).collect()
    }

    fn choices(&self, state: &State, kinds: &[usize]) -> Choices {
        let (features, mut choices) = (self.view.features(Progress::of(state)), Choices::new(Vec::new()));
        kinds.iter().for_each(|&kind| choices.push(&self.layout, kind, features.iter().copied()));
        choices
    }

    fn is_over(&self, progress: Progress) -> bool {
        progress.exam.asked >= self.course.exam.len()
    }

    /// What is said of the answer to a practice question.
    fn feedback(&self, state: &State) -> Option<String> {
        let (words, progress) = (&self.course.words, Progress::of(state));
        let is_practice = matches!(Activity::of(&state.said), Some(Activity::Question(_)));
        let question = self.course.question(&state.said).filter(|_| is_practice && !progress.is_interrupted)?;
        let verdict = if progress.last == Observation::Right { &words.right } else { &words.wrong };
        Some(verdict.replace("{answer}", question.answer()))
    }
}

impl Task for Tutor {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn opening(&self, _domain: &Domain, _state: &State) -> Utterance {
        Utterance::new(ActType::Hello, Manner::Verbatim(self.course.words.hello.clone()))
    }

    /// Each answer stands alone, and is listened for as a form's field is.
    fn note_said(&self, _domain: &Domain, state: &mut State) {
        state.belief.slots.iter_mut().for_each(|slot| slot.set(None));
    }

    /// Whatever is not the right answer is a wrong one: "I don't know", silence, or a word that the slot lacks.
    fn note_heard(&self, _domain: &Domain, state: &mut State, heard: &Heard) {
        let Some(activity) = Activity::of(&state.said) else { return };
        let expected = self.course.question(&state.said).map(|question| fold(question.answer()));
        let given: Vec<_> = heard.top().wanted().map(|mention| fold(&mention.value)).collect();
        let is_right = !given.is_empty() && given == expected.as_slice();
        let is_interrupted = [Cue::Repeat, Cue::Help, Cue::Aside].into_iter().any(|cue| heard.scored.of(cue) > 0.5);
        let mut progress = Progress { is_interrupted, ..Progress::of(state) };
        match activity {
            _ if is_interrupted || self.is_over(progress) => {}
            Activity::Lesson(_) => (progress.lessons, progress.last) = (progress.lessons + 1, Observation::Neutral),
            Activity::Question(_) => progress.last = progress.practice.add(is_right),
            // The policy's view stays as it was when it called the exam, so that the grade is put down to that choice.
            Activity::Exam(_) => _ = progress.exam.add(is_right),
        }
        progress.store(state);
    }

    fn demand(&self, _domain: &Domain, state: &State, _heard: &Heard) -> Option<Utterance> {
        let progress = Progress::of(state);
        let act = if self.is_over(progress) {
            Act::bare(ActType::Bye)
        } else if Activity::of(&state.said).is_some() && progress.is_interrupted {
            state.said.clone()
        } else if progress.exam.asked > 0 || progress.lessons + progress.practice.asked >= MOST_ACTIVITIES {
            Activity::Exam(progress.exam.asked).act()
        } else {
            return None;
        };
        Some(Utterance { act, manner: Manner::Plain })
    }

    fn menu(&self, domain: &Domain, state: &State) -> Menu {
        let progress = Progress::of(state);
        let activities = [
            Activity::Lesson(progress.lessons % self.course.lessons.len()),
            Activity::Question(progress.practice.asked % self.course.questions.len()),
            Activity::Exam(0),
        ];
        let must_teach = progress.lessons == 0 && !domain.course.may_skip_lessons;
        let kinds: &[usize] = if must_teach { &[LESSON] } else { &[LESSON, QUESTION, EXAM] };
        Menu {
            acts: kinds.iter().map(|&kind| activities[kind].act()).collect(),
            choices: self.choices(state, kinds),
            preferred: by_rules(progress),
        }
    }

    /// The grade to come is the share of the exam that is won, plus the share still open times the student's skill.
    fn scripted(&self, _domain: &Domain, state: &State, _act: &Act) -> Choices {
        let (progress, mut choices) = (Progress::of(state), Choices::new(Vec::new()));
        let share = |count: usize| count as f32 / self.course.exam.len() as f32;
        let (won, open) = (share(progress.exam.right), 1.0 - share(progress.exam.asked));
        let skill = self.view.features(progress).into_iter().map(|feature| open * feature);
        choices.push(&self.layout, SCRIPTED, [1.0, won].into_iter().chain(skill));
        choices
    }

    fn describe(&self, _domain: &Domain, state: &State, act: &Act) -> Option<Choices> {
        let kind = match Activity::of(act)? {
            Activity::Lesson(_) => LESSON,
            Activity::Question(_) => QUESTION,
            Activity::Exam(0) => EXAM,
            Activity::Exam(_) => return None,
        };
        Some(self.choices(state, &[kind]))
    }

    fn wording(&self, _domain: &Domain, state: &State, act: &Act) -> Option<String> {
        let (Course { lessons, exam, words, .. }, progress) = (&self.course, Progress::of(state));
        let sentence = match Activity::of(act) {
            Some(Activity::Lesson(index)) => lessons.get(index)?.clone(),
            Some(Activity::Exam(0)) => format!("{} {}", words.exam, exam.first()?.ask),
            Some(_) => self.course.question(act)?.ask.clone(),
            None if act.kind == ActType::Hello => words.hello.clone(),
            None if act.kind == ActType::Bye && self.is_over(progress) => words
                .score
                .replace("{right}", &progress.exam.right.to_string())
                .replace("{total}", &exam.len().to_string()),
            None => return None,
        };
        Some(self.feedback(state).map_or_else(|| sentence.clone(), |feedback| format!("{feedback} {sentence}")))
    }

    /// A student who leaves before the end of the exam has earned nothing.
    fn verdict(&self, _state: &State) -> Option<bool> {
        Some(false)
    }

    fn grade(&self, state: &State) -> Option<f32> {
        let progress = Progress::of(state);
        self.is_over(progress).then(|| progress.exam.right as f32 / progress.exam.asked as f32)
    }
}

#[cfg(test)]
mod tests {
    use crate::act::Hypothesis;
    use crate::dialogue::{Chooser, Input, Opening, Outcome};
    use crate::simulate::clock;
    use crate::testing::bundled;

    /// The tutor's replies to these lines, each as its act and its words, and the outcome.
    fn class(lines: &[&str]) -> (Vec<String>, Outcome) {
        let agent = bundled("french");
        let (manager, policy) = (&agent.manager, agent.start());
        let mut dialogue = manager.open(Opening::default(), clock()).unwrap();
        let reply = |line: &&str| {
            let hypothesis = match line.ends_with(')') {
                true => Hypothesis::of_acts(vec![line.parse().unwrap()], None),
                false => Hypothesis::of_text(*line, None),
            };
            manager.turn(Chooser::policy(&*policy), &mut dialogue, &Input::of(vec![hypothesis]), clock()).unwrap();
            format!("{} {}", dialogue.reply.act, manager.text(&dialogue))
        };
        (lines.iter().map(reply).collect(), manager.infer_outcome(&dialogue))
    }

    #[test]
    fn a_student_is_taught_corrected_and_graded_by_words_or_acts() {
        let practice = ["yes", "ok", "suis", "ack()", "I have no idea", "ok", "inform(answer=est)"];
        let exam = ["it is sommes", "etes", "inform(=suis)", "suis, es, est", "es"];
        let (replies, outcome) = class(&[&practice[..], &exam].concat());
        assert!(replies[0].starts_with("lesson(number=1) "), "{replies:#?}");
        assert!(replies[1].starts_with("request(question=1,answer) "), "{replies:#?}");
        assert!(replies[2].starts_with("lesson(number=2) Right. "), "{replies:#?}");
        assert!(replies[4].starts_with("lesson(number=3) No, it is sommes. "), "{replies:#?}");
        assert!(replies[6].starts_with("request(exam=1,answer) Right. Now for the final exam."), "{replies:#?}");
        assert_eq!(replies[11], "bye() You got 3 out of 5. Goodbye.", "{replies:#?}");
        assert_eq!(outcome, Outcome::Reward(12.0));
    }

    #[test]
    fn only_the_answer_as_it_is_spelt_is_right() {
        for (answer, verdict) in [
            ("sommes", "Right."),
            ("sont, no, sommes", "Right."),
            ("somes", "No, it is sommes."),
            ("somme", "No, it is sommes."),
            ("sont or sommes", "No, it is sommes."),
        ] {
            let (replies, _) = class(&["yes", "ok", "suis", "ok", answer]);
            assert!(replies[4].contains(verdict), "{answer}: {replies:#?}");
        }
    }

    #[test]
    fn an_exploring_tutor_still_begins_with_a_lesson() {
        let agent = bundled("french");
        let policy = agent.start();
        for seed in 0..200 {
            let mut dialogue =
                agent.manager.open(Opening { seed, learn: true, ..Opening::default() }, clock()).unwrap();
            let ready = Input::of(vec![Hypothesis::of_text("yes", None)]);
            agent.manager.turn(Chooser::policy(&*policy), &mut dialogue, &ready, clock()).unwrap();
            assert_eq!(dialogue.reply.act.to_string(), "lesson(number=1)", "seed {seed}");
        }
    }

    #[test]
    fn asking_to_hear_a_question_again_is_no_answer_and_leaving_early_is_a_failure() {
        let (replies, outcome) = class(&["yes", "ok", "repeat()", "help()", "bye()"]);
        assert_eq!([&replies[2], &replies[3]], [&replies[1]; 2]);
        assert_eq!(outcome, Outcome::Failure);
    }
}
