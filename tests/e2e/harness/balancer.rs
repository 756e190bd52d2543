//! HAProxy, as `deploy/haproxy` sets it up.

use std::process::Command;

use super::{Client, Daemon, Server, eventually, free_port, project_file, tool};

pub struct Balancer {
    pub client: Client,
    _process: Daemon,
}

impl Balancer {
    pub fn before(replicas: &[Server; 2]) -> Option<Self> {
        let front = format!("127.0.0.1:{}", free_port());
        let [one, two] = replicas.each_ref().map(|replica| replica.url.trim_start_matches("http://"));
        let mut command = Command::new(tool("haproxy")?);
        command.args(["-q", "-db", "-f", &project_file("deploy/haproxy/haproxy.cfg")]);
        let process = Daemon::start(command.envs([("LISTEN", front.as_str()), ("REPLICA_1", one), ("REPLICA_2", two)]));
        let client = Client::new(&format!("http://{front}"));
        eventually("the load balancer is up", || {
            client.try_send("GET", "/readyz", "").is_ok_and(|it| it.status == 200)
        });
        Some(Self { client, _process: process })
    }
}
