//! Two replicas on a Postgres of their own, behind HAProxy as `deploy/haproxy` sets it up.

use std::time::{Duration, Instant};

use super::cable::Cable;
use super::traffic::Traffic;
use crate::harness::{Balancer, Client, Cluster, Database, Server, eventually, free_port, signal};

pub struct Fleet {
    /// Through the load balancer.
    pub client: Client,
    pub replicas: [Server; 2],
    /// Each replica's link to the database.
    pub cables: [Cable; 2],
    pub database: Database,
    pub cluster: Cluster,
    _balancer: Balancer,
}

pub fn is_ready(client: &Client) -> bool {
    client.try_send("GET", "/readyz", "").is_ok_and(|response| response.status == 200)
}

impl Fleet {
    pub fn new() -> Option<Self> {
        let cluster = Cluster::new()?;
        let database = cluster.database();
        let cables = [(); 2].map(|()| Cable::to(database.port()));
        let address = || format!("127.0.0.1:{}", free_port());
        let replicas = cables.each_ref().map(|cable| {
            Server::with_variables(&cable.reroute(&database.url), &["--listen", &address(), "--drain", "3s"], &[])
        });
        let balancer = Balancer::before(&replicas)?;
        Some(Self { client: balancer.client.clone(), replicas, cables, database, cluster, _balancer: balancer })
    }

    fn learnt_by(&self, replica: usize) -> f64 {
        self.replicas[replica].metric("turnwise_learner_dialogues_total", &["town"])
    }

    /// The replica that learns next. There must be traffic.
    fn leader(&self) -> usize {
        let (before, mut leader) = ([0, 1].map(|replica| self.learnt_by(replica)), None);
        eventually("a replica learns", || {
            leader = (0..2).find(|&replica| self.learnt_by(replica) > before[replica]);
            leader.is_some()
        });
        leader.unwrap()
    }

    /// Pauses the leader until the other replica has learnt in its place, and returns how long the lease took to pass.
    pub fn pause_leader(&self, traffic: &Traffic) -> Duration {
        let leader = self.leader();
        let fence = || self.database.integers("SELECT fence FROM domains WHERE name = 'town'");
        let (process, other) = (self.replicas[leader].process_id(), 1 - leader);
        let (old_fence, learnt) = (fence(), self.learnt_by(other));
        signal(process, "STOP");
        let paused = Instant::now();
        // The lines may all be stuck on the paused replica, and a lease is taken only for work.
        traffic.call(&self.replicas[other]);
        eventually("the lease passes on", || fence() > old_fence || self.learnt_by(other) > learnt);
        let failover = paused.elapsed();
        eventually("the other replica learns", || self.learnt_by(other) > learnt);
        signal(process, "CONT");
        failover
    }

    /// Waits until the load balancer sends turns to both replicas. There must be traffic.
    pub fn await_both_serving(&self) {
        for replica in &self.replicas {
            let turns = || replica.metric("turnwise_turns_total", &[]);
            let before = turns();
            eventually("the replica takes turns", || turns() > before);
        }
    }
}
