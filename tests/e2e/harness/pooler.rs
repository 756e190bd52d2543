//! PgBouncer, with no setting that would make it easier on a client.

use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use super::route::DATA_ROLE;
use super::{Scratch, eventually, free_port, tool};

pub struct Pooler {
    pub port: u16,
    /// Stops PgBouncer when its input closes, which happens however the tests end.
    watchdog: Child,
    _home: Scratch,
}

impl Pooler {
    /// `shell` is an `sh` that does not run as root, which PgBouncer refuses.
    pub fn start(mut shell: Command, postgres_port: u16, mode: &str) -> Self {
        let (port, home) = (free_port(), Scratch::with(&[]));
        // The sizes and the time-out let many tests share it. Round robin gives each transaction another session.
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={postgres_port}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = trust\nauth_file = users.txt\npool_mode = {mode}\n\
             max_client_conn = 400\ndefault_pool_size = 40\nserver_idle_timeout = 5\nserver_round_robin = 1\n"
        );
        home.write("pgbouncer.ini", &settings);
        home.write("users.txt", &format!("\"turnwise\" \"\"\n\"{DATA_ROLE}\" \"\"\n"));
        for name in ["", "pgbouncer.ini", "users.txt"] {
            std::fs::set_permissions(home.path(name), PermissionsExt::from_mode(0o755)).unwrap();
        }
        let script = r#""$0" --quiet pgbouncer.ini & read -r _; kill -KILL $!"#;
        shell.args(["-c", script]).arg(tool("pgbouncer").unwrap()).current_dir(home.root()).process_group(0);
        let watchdog = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let pooler = Self { port, watchdog, _home: home };
        eventually("PgBouncer listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        pooler
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.watchdog.wait();
    }
}
