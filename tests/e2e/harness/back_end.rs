//! The far end of a bundled domain's webhook.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;

use super::{Database, Scratch, Server};

const SECRET: &str = "hush";

pub struct BackEnd {
    listener: TcpListener,
    pub domain: Scratch,
    /// The `[webhook]` table that leads here.
    pub settings: String,
}

pub struct Delivered {
    pub key: String,
    pub form: Value,
}

impl BackEnd {
    pub fn with_timeout(timeout: &str) -> Self {
        Self::of("config/domains/appointments", timeout)
    }

    pub fn of(domain: &str, timeout: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let hook = format!("[webhook]\nurl = 'http://{address}/book'\nsecret_env = 'HOOK'\ntimeout = '{timeout}'");
        Self { listener, domain: Scratch::copy_of(domain, &hook), settings: hook }
    }

    /// A server that sends its forms here.
    pub fn serve(&self, database: &Database, flags: &[&str]) -> Server {
        let flags = [flags, &["--domains", self.domain.root()]].concat();
        Server::with_variables(&database.url, &flags, &[("HOOK", SECRET), ("NO_PROXY", "127.0.0.1")])
    }

    pub fn was_called(&self) -> bool {
        self.listener.set_nonblocking(true).unwrap();
        let was_called = self.listener.accept().is_ok();
        self.listener.set_nonblocking(false).unwrap();
        was_called
    }

    /// Takes one request, checking its signature. An answer that is a string is sent as it is.
    pub fn receive(&self, status: u16, answer: &Value) -> Delivered {
        let mut stream = BufReader::new(self.listener.accept().unwrap().0);
        let headers: Vec<String> =
            stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let header = |name: &str| headers.iter().find_map(|line| line.strip_prefix(&format!("{name}: "))).unwrap();
        let mut body = vec![0; header("content-length").parse().unwrap()];
        stream.read_exact(&mut body).unwrap();
        let (time, signature) = header("turnwise-signature").strip_prefix("t=").unwrap().split_once(",v1=").unwrap();
        let mac = Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes())
            .unwrap()
            .chain_update(format!("{time}."))
            .chain_update(&body);
        assert_eq!(signature, hex::encode(mac.finalize().into_bytes()));
        let answer = answer.as_str().map_or_else(|| answer.to_string(), str::to_owned);
        // The server may have stopped waiting.
        let _ = write!(
            stream.get_mut(),
            "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{answer}",
            answer.len()
        );
        Delivered { key: header("idempotency-key").into(), form: serde_json::from_slice(&body).unwrap() }
    }
}
