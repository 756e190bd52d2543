//! The turns that submit a form, and those that bring its result.

use jiff::Timestamp;

use crate::dialogue::{BackEnd, Bot, Input, PlayedBackEnd, SubmitResult};
use crate::domain::FormStatus;
use crate::service::saved::DialogueSnapshot;
use crate::service::{Result, Service, submissions};
use crate::store::{FormChange, FormKey};

impl FormChange {
    /// By the front end, or by a back end that is played. The server owes nothing for such a form.
    pub(super) fn answered(result: &SubmitResult) -> Result<Self> {
        let status = if result.status.is_owed() { FormStatus::Unanswered } else { result.status };
        Ok(Self::Answered { status, result: serde_json::to_string(result)? })
    }
}

impl Service {
    /// The form of the last reply, a `submit`, bound for the back end that its task had when the call began.
    pub(super) async fn submitted_form(&self, id: &str, bot: &Bot<'_>, saved: &DialogueSnapshot) -> Result<FormChange> {
        let dialogue = &saved.dialogue;
        let domain = bot.speaking_domain(dialogue);
        let has_webhook = self.webhook(saved.speaking_back_end(), Some(domain)).await?.is_some();
        let back_end = saved.speaking_back_end().unwrap_or_else(|| submissions::back_end_id(domain));
        Ok(FormChange::Submitted {
            task: dialogue.task().map(str::to_owned),
            body: submissions::body(id, domain, dialogue, &bot.needed_values(dialogue), Timestamp::now()),
            back_end: has_webhook.then_some(back_end),
        })
    }

    /// The result of the dialogue's `submit`, where that is the server's to give and not the front end's.
    pub(super) async fn own_result(
        &self,
        key: i64,
        saved: &DialogueSnapshot,
        bot: &Bot<'_>,
        input: &Input,
    ) -> Result<Option<SubmitResult>> {
        let domain = bot.speaking_domain(&saved.dialogue);
        if saved.is_made_up {
            return Ok(input.result.is_none().then(|| SubmitResult::of(FormStatus::Taken)));
        }
        let Some(hook) = self.webhook(saved.speaking_back_end(), Some(domain)).await? else {
            let is_played = domain.is_demo && input.result.is_none();
            return Ok(is_played.then(|| PlayedBackEnd.submit(bot, &saved.dialogue, Timestamp::now())).flatten());
        };
        let result = self.await_result(&hook, FormKey { dialogue: key, turn: saved.dialogue.turn.into() }).await?;
        Ok(Some(result.within(domain)))
    }
}
