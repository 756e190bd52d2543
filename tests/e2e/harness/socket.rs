//! A client of `/v1/ws`.

use serde_json::Value;
use tungstenite::client::IntoClientRequest;
use tungstenite::http::HeaderName;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Message, WebSocket};

use super::Client;

pub struct Socket(pub WebSocket<MaybeTlsStream<std::net::TcpStream>>);

impl Socket {
    /// The socket, or the status of the refusal.
    pub fn open(client: &Client, headers: &[(&'static str, &str)]) -> Result<Self, u16> {
        let mut request = format!("{}/v1/ws", client.url.replace("http", "ws")).into_client_request().unwrap();
        request
            .headers_mut()
            .extend(headers.iter().map(|(name, value)| (HeaderName::from_static(name), value.parse().unwrap())));
        match tungstenite::connect(request) {
            Ok((socket, _)) => Ok(Self(socket)),
            Err(tungstenite::Error::Http(refusal)) => Err(refusal.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    pub fn send(&mut self, message: &Value) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        loop {
            if let Message::Text(text) = self.0.read().unwrap() {
                return serde_json::from_str(&text).unwrap();
            }
        }
    }

    pub fn ask(&mut self, message: &Value) -> Value {
        self.send(message);
        self.receive()
    }
}
