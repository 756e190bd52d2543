//! How much of a prompt the caller can have heard. One utterance may come as several, while our reply is still unsaid.

use std::time::Duration;

use tokio::time::Instant;

/// About 150 words a minute.
const TIME_A_CHARACTER: Duration = Duration::from_millis(70);
/// A brisk voice, so that an answer that did wait for the end is not taken for an early one.
const LEAST_TIME_A_CHARACTER: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub enum Voice {
    NotBegun,
    SpeakingSince(Instant),
    Finished,
}

pub struct Playback {
    text: String,
    pub voice: Voice,
}

impl Playback {
    pub fn new(text: String, voice: Voice) -> Self {
        Self { text, voice }
    }

    /// About how long it takes to say.
    pub fn duration(&self) -> Duration {
        TIME_A_CHARACTER * self.text.chars().count() as u32
    }

    /// How long to wait for a report that it has been said. A slow voice needs well under this.
    pub fn longest_duration(&self) -> Duration {
        2 * self.duration()
    }

    /// Takes in Twilio's report that its voice has started or stopped.
    pub fn note_voice(&mut self, is_speaking: bool, now: Instant) {
        self.voice = match self.voice {
            _ if is_speaking => Voice::SpeakingSince(now),
            // That was the end of an earlier prompt.
            Voice::NotBegun => Voice::NotBegun,
            _ => Voice::Finished,
        };
    }

    /// The words that have been said by `now`, unless that is all of them.
    pub fn said_so_far(&self, now: Instant) -> Option<String> {
        let characters = match self.voice {
            Voice::NotBegun => 0,
            Voice::SpeakingSince(start) => (now - start).div_duration_f32(LEAST_TIME_A_CHARACTER) as usize,
            Voice::Finished => return None,
        };
        let (end, _) = self.text.char_indices().nth(characters)?;
        Some(self.text[..end].rsplit_once(' ').map_or("", |(whole_words, _)| whole_words).to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_is_heard_word_by_word_from_when_its_own_voice_starts() {
        let start = Instant::now();
        let after = |milliseconds| start + Duration::from_millis(milliseconds);
        let mut playback = Playback::new("So the time is 3:00 pm. Is that right?".into(), Voice::NotBegun);
        playback.note_voice(false, start);
        assert_eq!(playback.said_so_far(after(9_000)).as_deref(), Some(""));
        playback.note_voice(true, start);
        assert_eq!(playback.said_so_far(after(900)).as_deref(), Some("So the time is"));
        assert_eq!(playback.said_so_far(after(9_000)), None);
        playback.note_voice(false, after(900));
        assert_eq!(playback.said_so_far(after(900)), None);
    }
}
