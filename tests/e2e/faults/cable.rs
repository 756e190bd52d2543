//! A link to Postgres that a test can break: a proxy on loopback.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak};
use std::thread::spawn;

struct Wire {
    replica: TcpStream,
    postgres: TcpStream,
    is_deaf: AtomicBool,
}

impl Wire {
    fn carry(&self, mut from: &TcpStream, mut to: &TcpStream, is_lost: impl Fn() -> bool) {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if !is_lost() && to.write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        if !is_lost() {
            self.close();
        }
    }

    fn close(&self) {
        let _ = (self.replica.shutdown(Shutdown::Both), self.postgres.shutdown(Shutdown::Both));
    }
}

#[derive(Default)]
struct State {
    is_cut: bool,
    wires: Vec<Weak<Wire>>,
}

pub struct Cable {
    port: u16,
    postgres_port: u16,
    state: Arc<Mutex<State>>,
}

impl Cable {
    pub fn to(postgres_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let cable = Self { port: listener.local_addr().unwrap().port(), postgres_port, state: Arc::default() };
        let state = Arc::clone(&cable.state);
        spawn(move || {
            for replica in listener.incoming().flatten() {
                let mut state = state.lock().unwrap();
                let connected = (!state.is_cut).then(|| TcpStream::connect(("127.0.0.1", postgres_port)));
                let Some(Ok(postgres)) = connected else { continue };
                let _ = (replica.set_nodelay(true), postgres.set_nodelay(true));
                let wire = Arc::new(Wire { replica, postgres, is_deaf: AtomicBool::new(false) });
                state.wires.push(Arc::downgrade(&wire));
                let back = Arc::clone(&wire);
                spawn(move || wire.carry(&wire.replica, &wire.postgres, || false));
                spawn(move || back.carry(&back.postgres, &back.replica, || back.is_deaf.load(SeqCst)));
            }
        });
        cable
    }

    /// A database's URL, by way of this cable.
    pub fn reroute(&self, url: &str) -> String {
        url.replace(&format!(":{}/", self.postgres_port), &format!(":{}/", self.port))
    }

    /// Closes every connection, and refuses new ones until it is mended.
    pub fn cut(&self) {
        let mut state = self.state.lock().unwrap();
        state.is_cut = true;
        state.wires.drain(..).filter_map(|wire| wire.upgrade()).for_each(|wire| wire.close());
    }

    pub fn mend(&self) {
        self.state.lock().unwrap().is_cut = false;
    }

    /// The open connections still carry statements, which commit, but never again an answer or a close.
    pub fn lose_answers(&self) {
        let state = self.state.lock().unwrap();
        state.wires.iter().filter_map(Weak::upgrade).for_each(|wire| wire.is_deaf.store(true, SeqCst));
    }
}
