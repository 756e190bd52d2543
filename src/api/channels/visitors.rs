//! A limit for each holder of a public key. A visitor is known by address, since all else is theirs to make up.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::http::HeaderMap;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use quick_cache::sync::Cache;

use crate::service::{Result, ServiceError};

const MOST_REMEMBERED: usize = 50_000;

#[derive(Clone, clap::Args)]
pub struct VisitorSettings {
    /// The sites whose pages may chat, such as https://www.example.com
    #[arg(long, value_delimiter = ',', value_name = "ORIGINS", value_parser = super::origins::parse)]
    pub(super) chat_origins: Vec<String>,
    /// Requests a minute from one address with a chat key, on each replica
    #[arg(long, default_value = "60", value_name = "N")]
    visitor_rate: NonZeroU32,
    /// How many proxies in front add to X-Forwarded-For [default: 1 if the connection is from a private address, else 0]
    #[arg(long, value_name = "N")]
    proxies: Option<usize>,
}

/// The other end of a request's connection.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_private() || address.is_loopback(),
        IpAddr::V6(address) => address.is_unique_local() || address.is_loopback(),
    }
}

/// Each proxy adds the address that it heard from at the end. What comes before those is the visitor's own writing.
fn address_of(Peer(peer): Peer, headers: &HeaderMap, proxies: Option<usize>) -> IpAddr {
    let peer = peer.to_canonical();
    let proxies = proxies.unwrap_or(usize::from(is_private(peer)));
    let hops = headers.get_all("x-forwarded-for").iter().flat_map(|list| list.as_bytes().split(|&byte| byte == b','));
    let furthest = hops.rev().take(proxies).last().and_then(|hop| str::from_utf8(hop.trim_ascii()).ok());
    let forwarded = furthest.and_then(|hop| hop.parse().or_else(|_| hop.parse().map(|it: SocketAddr| it.ip())).ok());
    match forwarded.unwrap_or(peer).to_canonical() {
        // One household has a whole /64.
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

pub struct Visitors(Cache<IpAddr, Arc<DefaultDirectRateLimiter>>);

impl Default for Visitors {
    fn default() -> Self {
        Self(Cache::new(MOST_REMEMBERED))
    }
}

impl Visitors {
    /// Counts a request against its visitor's rate.
    pub fn count(&self, settings: &VisitorSettings, peer: Peer, headers: &HeaderMap) -> Result<()> {
        let new = || Ok::<_, ServiceError>(Arc::new(RateLimiter::direct(Quota::per_minute(settings.visitor_rate))));
        let limiter = self.0.get_or_insert_with(&address_of(peer, headers, settings.proxies), new)?;
        limiter.check().map_err(|_| ServiceError::VisitorTooFast)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_proxy_wrote_names_a_visitor() {
        let cases: [(&str, &[&str], Option<usize>, &str); 9] = [
            ("203.0.113.1", &["198.51.100.9"], None, "203.0.113.1"),
            ("10.0.0.2", &[], None, "10.0.0.2"),
            ("10.0.0.2", &["198.51.100.9, 203.0.113.1"], None, "203.0.113.1"),
            ("::ffff:10.0.0.2", &["198.51.100.9", "203.0.113.1:4711"], None, "203.0.113.1"),
            ("10.0.0.2", &["é, 203.0.113.1"], None, "203.0.113.1"),
            ("10.0.0.2", &["198.51.100.9, unknown"], None, "10.0.0.2"),
            ("10.0.0.2", &["198.51.100.9"], Some(0), "10.0.0.2"),
            ("192.0.2.7", &["198.51.100.9, 203.0.113.1, 192.0.2.8"], Some(2), "203.0.113.1"),
            ("2001:db8:0:1:a:b:c:d", &[], None, "2001:db8:0:1::"),
        ];
        for (peer, lists, proxies, visitor) in cases {
            let mut headers = HeaderMap::new();
            for list in lists {
                headers.append("x-forwarded-for", axum::http::HeaderValue::from_bytes(list.as_bytes()).unwrap());
            }
            assert_eq!(address_of(Peer(peer.parse().unwrap()), &headers, proxies).to_string(), visitor, "{lists:?}");
        }
    }
}
