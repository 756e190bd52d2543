//! Twilio's and jambonz's signatures, compared in constant time.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha1::Sha1;
use sha2::Sha256;
use subtle::ConstantTimeEq;

/// How far a signed time may be from ours, in seconds.
const TOLERANCE: u64 = 300;

/// A form's fields in the order that Twilio signs them.
pub type Fields = BTreeSet<(String, String)>;

pub fn is_same(ours: &str, claimed: &str) -> bool {
    ours.as_bytes().ct_eq(claimed.as_bytes()).into()
}

fn sign<M: Mac + KeyInit>(secret: &str, message: &str) -> Option<String> {
    let mac = M::new_from_slice(secret.as_bytes()).ok()?;
    Some(BASE64_STANDARD.encode(mac.chain_update(message).finalize().into_bytes()))
}

/// The URL with its port and without. Twilio may have signed either, so its own validator tries both.
fn spellings(url: &str) -> Option<[String; 2]> {
    let (scheme, rest) = url.split_once("://")?;
    let (authority, path) = rest.split_at(rest.find('/')?);
    let usual = if matches!(scheme, "https" | "wss") { "443" } else { "80" };
    let stated = authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
    let (host, port) = stated.unwrap_or((authority, usual));
    Some([format!("{scheme}://{host}{path}"), format!("{scheme}://{host}:{port}{path}")])
}

/// `settings` is the header in which Twilio names an algorithm other than SHA-1.
pub fn twilio(token: &str, url: &str, fields: &Fields, signature: &str, settings: &str) -> Result<(), String> {
    let sign = if settings.contains("HMAC_SHA256") { sign::<Hmac<Sha256>> } else { sign::<Hmac<Sha1>> };
    let is_signed = |mut message: String| {
        message.extend(fields.iter().flat_map(|(name, value)| [name.as_str(), value.as_str()]));
        sign(token, &message).is_some_and(|ours| is_same(&ours, signature))
    };
    match spellings(url).into_iter().flatten().any(is_signed) {
        true => Ok(()),
        false => Err(format!(
            "X-Twilio-Signature: expected a signature of {url} and its fields; check --public-url and --twilio-auth-token"
        )),
    }
}

/// The header is `t=SECONDS,v1=HEX`.
pub fn jambonz(secret: &str, header: &str, body: &[u8], now: Timestamp) -> Result<(), String> {
    let parts = |name| header.split(',').filter_map(move |part| part.trim().strip_prefix(name));
    let time = parts("t=").next().unwrap_or_default();
    let ours = crate::service::signature(secret, time, body);
    if !ours.is_some_and(|ours| parts("v1=").any(|claimed| is_same(&ours, claimed))) {
        return Err("Jambonz-Signature: expected a signature of the body; check --jambonz-secret".into());
    }
    match time.parse().is_ok_and(|time| now.as_second().abs_diff(time) <= TOLERANCE) {
        true => Ok(()),
        false => Err(format!("Jambonz-Signature: expected a time within {TOLERANCE} seconds of this server's")),
    }
}
