//! Where a phone call is transferred to, and what goes with it.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;

use jiff::Timestamp;

use super::call::Call;
use super::phone::SHORT_PATIENCE;
use super::speech::speakable;
use crate::dialogue::{Handoff, HandoffReason, HandoffStatus};
use crate::domain::is_sip;

/// Twilio takes 1,024 characters of headers in all, and many SIP proxies no more in one.
const LONGEST_KNOWN: usize = 700;

/// The route that a vendor asks what to say to the person who picks up.
pub const ANNOUNCE: &str = "announce";

pub struct Destination {
    /// A phone number or a SIP address.
    pub number: String,
    pub sip_headers: Vec<(&'static str, String)>,
    /// Whether the person is to hear the announcement first.
    pub is_announced: bool,
}

impl Call {
    /// For a call whose dialogue cannot go on, or cannot be read.
    pub fn handoff_after_failure(&self) -> Handoff {
        let domain = self.line.domain();
        let reason = HandoffReason::ServerFailed;
        let status = self.transfer.status(&domain.desk, Timestamp::now());
        let number = domain.desk.number.clone().filter(|_| status == HandoffStatus::Transfer);
        Handoff { reason, status, number, summary: reason.in_words(&domain), ..Handoff::default() }
    }
    /// The task's or the domain's number, or else the server's. None if there is nobody.
    pub fn destination(&self, handoff: &Handoff) -> Option<Destination> {
        let number = handoff.number.as_deref().or(self.line.app.channels.handoff_number.as_deref());
        let number = number.filter(|_| handoff.status == HandoffStatus::Transfer)?;
        let mut sip_headers =
            vec![("X-Turnwise-Dialogue", self.id.clone()), ("X-Turnwise-Reason", handoff.reason.name())];
        // A phone number is reached through carriers, who have no business with the caller's details.
        let known = serde_json::to_vec(&handoff.known).ok().filter(|_| is_sip(number));
        let known = known.map(|json| BASE64_URL_SAFE_NO_PAD.encode(json)).filter(|known| known.len() <= LONGEST_KNOWN);
        sip_headers.extend(known.map(|known| ("X-Turnwise-Known", known)));
        let is_announced = self.line.domain_of(handoff.task.as_deref()).desk.announces;
        Some(Destination { number: number.to_owned(), sip_headers, is_announced })
    }

    /// What the person hears on picking up. A failure here must not stop the transfer.
    pub async fn announcement(&self) -> String {
        let last = async {
            let _permit = self.line.app.permit()?;
            self.last_reply().await
        };
        let last = tokio::time::timeout(SHORT_PATIENCE, last).await.ok().and_then(Result::ok);
        let handoff = last.and_then(|reply| reply.handoff);
        speakable(&handoff.map_or_else(|| self.handoff_after_failure().summary, |handoff| handoff.summary))
    }
}
