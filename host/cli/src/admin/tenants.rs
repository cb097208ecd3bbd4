//! `tickhost tenants`, `tokens`, `usage` and `logs`.

use anyhow::Result;
use serde_json::{Value as Json, json};
use tickhost::Limit;

use super::Place;
use super::api::{Api, fields, safe, table, text};
use crate::output;

#[derive(clap::Subcommand)]
pub enum Tenants {
    /// List the tenants
    List,
    /// Create a tenant
    Create {
        tenant: Place<1>,
        /// Give it a limit of its own
        #[arg(long = "limit", value_name = "NAME=VALUE")]
        limits: Vec<Limit>,
    },
    /// Print all of a tenant's limits
    Show { tenant: Place<1> },
    /// Change a tenant's limits and services
    Set {
        tenant: Place<1>,
        /// Give it a limit of its own
        #[arg(long = "limit", value_name = "NAME=VALUE")]
        limits: Vec<Limit>,
        /// Go back to the server's limit
        #[arg(long, value_name = "NAME")]
        reset: Vec<String>,
        /// Let its games call the services in this TOML file, besides those that it has
        #[arg(long, value_name = "FILE")]
        services: Option<std::path::PathBuf>,
        /// Take a service away
        #[arg(long, value_name = "NAME")]
        remove_service: Vec<String>,
    },
    /// Save and close its rooms, and keep them closed
    Suspend { tenant: Place<1> },
    /// End a suspension
    Resume { tenant: Place<1> },
    /// Delete it with its games, rooms, saves and tokens, for good
    Delete { tenant: Place<1> },
}

#[derive(clap::Subcommand)]
pub enum Tokens {
    /// List the tokens, without their secrets
    List,
    /// Create a token, and print it this once
    Create {
        /// Whose it is. With a game, it reaches only that.
        #[arg(value_name = "TENANT[/GAME]", required_unless_present = "operator")]
        place: Option<Place<0>>,
        /// Make it one for all tenants
        #[arg(long, conflicts_with = "place")]
        operator: bool,
        #[arg(long, default_value = "deploy", value_parser = ["read", "deploy", "admin"])]
        scope: String,
        /// What it is for
        #[arg(long, default_value = "")]
        label: String,
    },
    /// Revoke a token, by the id that `list` gives
    Revoke { id: Place<1> },
}

#[derive(clap::Args)]
pub struct UsageArgs {
    tenant: Place<1>,
}

#[derive(clap::Args)]
pub struct LogArgs {
    #[arg(value_name = "TENANT[/GAME[/ROOM]]")]
    place: Place<0>,
    /// Go on printing new lines
    #[arg(long, short)]
    follow: bool,
}

fn pairs(limits: &[Limit]) -> impl Iterator<Item = (String, Json)> {
    limits.iter().map(|limit| (limit.name().into(), limit.value().into()))
}

pub fn tenants(api: &Api, action: Tenants) -> Result<()> {
    let patch = |tenant: &Place<1>, body| api.show(api.call("PATCH", &tenant.route(""), body)?, fields);
    match action {
        Tenants::List => {
            api.show(api.get("/tenants")?, |it| table(&it["tenants"], &["name", "suspended", "limits"]))
        }
        Tenants::Create { tenant, limits } => api.show(
            api.call(
                "POST",
                "/tenants",
                json!({"name": tenant.0[0], "limits": Json::from_iter(pairs(&limits))}),
            )?,
            fields,
        ),
        Tenants::Show { tenant } => api.show(api.get(&tenant.route(""))?, |it| {
            [format!("suspended: {}", it["suspended"]), format!("services: {}", text(&it["services"]))]
                .into_iter()
                .chain(fields(&it["effective_limits"]))
                .collect()
        }),
        Tenants::Set { tenant, limits, reset, services, remove_service } => {
            let removed = |names: Vec<String>| names.into_iter().map(|name| (name, Json::Null));
            let added = services.as_deref().map(crate::services::read).transpose()?.unwrap_or_default().1;
            let services: Json = removed(remove_service)
                .chain(added.into_iter().map(|(name, it)| (name, json!(it))))
                .collect();
            patch(
                &tenant,
                json!({"limits": removed(reset).chain(pairs(&limits)).collect::<Json>(), "services": services}),
            )
        }
        Tenants::Suspend { tenant } => patch(&tenant, json!({"suspended": true})),
        Tenants::Resume { tenant } => patch(&tenant, json!({"suspended": false})),
        Tenants::Delete { tenant } => api.show(api.send("DELETE", &tenant.route(""), &[])?, fields),
    }
}

pub fn tokens(api: &Api, action: Tokens) -> Result<()> {
    match action {
        Tokens::List => api.show(api.get("/tokens")?, |it| {
            table(&it["tokens"], &["id", "tenant", "game", "scope", "label"])
        }),
        Tokens::Create { place, operator, scope, label } => {
            let parts = place.map(|place| place.0).unwrap_or_default();
            anyhow::ensure!(parts.len() < 3, "a token is for a tenant or for a game, and not for a room");
            let body = json!({"tenant": parts.first(), "game": parts.get(1), "operator": operator, "scope": scope, "label": label});
            api.show(api.call("POST", "/tokens", body)?, |it| vec![text(&it["token"])])
        }
        Tokens::Revoke { id } => api.show(api.send("DELETE", &format!("/tokens/{}", id.0[0]), &[])?, fields),
    }
}

pub fn usage(api: &Api, UsageArgs { tenant }: UsageArgs) -> Result<()> {
    api.show(api.get(&tenant.route("/usage"))?, |it| {
        let quotas = it["quotas"].as_object().into_iter().flatten();
        let seconds = it["cpu_seconds"].as_f64().unwrap_or_default();
        let totals =
            format!("since the server started: {seconds:.1} s of CPU, {} bytes sent", it["sent_bytes"]);
        quotas
            .map(|(name, level)| format!("{name}: {} of {}", level["used"], level["limit"]))
            .chain([totals])
            .collect()
    })
}

/// With `--json` and `--follow`, each line is an object of its own.
pub fn logs(api: &Api, LogArgs { place, follow }: LogArgs) -> Result<()> {
    let filter: String =
        ["game", "room"].iter().zip(&place.0[1..]).map(|(key, name)| format!("&{key}={name}")).collect();
    let mut after = 0;
    loop {
        let answer = api.get(&place.route(&format!("/logs?after={after}&wait={follow}{filter}")))?;
        if api.json && !follow {
            return output::print(answer);
        }
        for line in answer["lines"].as_array().into_iter().flatten() {
            let printed = if api.json { line.to_string() } else { safe(&describe(line)) };
            if !output::print_while_read(printed)? {
                return Ok(());
            }
        }
        after = answer["last"].as_u64().unwrap_or(after);
        if !follow {
            return Ok(());
        }
    }
}

fn describe(line: &Json) -> String {
    let seconds = line["utc_ms"].as_u64().unwrap_or_default() / 1000;
    let time = format!("{:02}:{:02}:{:02}Z", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    let room = line["room"].as_str().map(|room| format!("/{room}")).unwrap_or_default();
    let [level, game, source, said] = ["level", "game", "source", "text"].map(|key| text(&line[key]));
    let module = line["module"].as_str().map(|name| format!(" (mod {name})")).unwrap_or_default();
    format!("{time} {level:5} {game}{room} {source}{module}: {said}")
}
