//! `tickhost hosts`.

use anyhow::{Result, ensure};

use super::Place;
use super::api::{Api, table, text};

#[derive(clap::Subcommand)]
pub enum Hosts {
    /// List the hosts of the fleet
    List,
    /// Move a host's rooms to the others, and give it no more
    Drain {
        #[arg(value_name = "ID")]
        host: Place<1>,
    },
    /// Let a drained host take rooms again
    Resume {
        #[arg(value_name = "ID")]
        host: Place<1>,
    },
}

pub fn hosts(api: &Api, action: Hosts) -> Result<()> {
    let send = |method, host: Place<1>| api.send(method, &format!("/hosts/{}/drain", host.0[0]), &[]);
    match action {
        Hosts::List => api.show(api.get("/hosts")?, |it| {
            table(&it["hosts"], &["id", "url", "state", "rooms", "capacity", "sessions", "cpu", "version"])
        }),
        Hosts::Drain { host } => {
            let answer = send("PUT", host)?;
            let stayed = answer["stayed"].clone();
            api.show(answer, |it| vec![format!("{} rooms have moved", it["moved"])])?;
            let cause = "no other host has capacity, or their saves failed";
            ensure!(stayed[0].is_null(), "these rooms stay, since {cause}: {}", text(&stayed));
            Ok(())
        }
        Hosts::Resume { host } => api.show(send("DELETE", host)?, |_| Vec::new()),
    }
}
