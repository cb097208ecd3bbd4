//! The routes for tenants, their tokens, their usage and their logs.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Answer, Call, patch};
use crate::account::Line;
use crate::hosting::tenant::TenantRecord;
use crate::hosting::tokens::Token;
use crate::hosting::{ApiError, Grant, Scope, Tenant, exposition};
use crate::{Limit, Service};

fn describe(tenant: &Tenant) -> Json {
    let TenantRecord { limits, suspended, services, .. } = tenant.record();
    let services: Vec<_> = services.keys().collect();
    json!({"name": tenant.name, "suspended": suspended, "limits": limits, "services": services})
}

pub fn list(call: Call) -> Answer {
    let tenants = call.host.all_tenants();
    let reached = tenants.iter().filter(|tenant| call.grant.reaches_tenant(&tenant.name));
    Ok(json!({"tenants": reached.map(|tenant| describe(tenant)).collect::<Json>()}))
}

pub fn create(call: Call) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        name: String,
        #[serde(default)]
        limits: BTreeMap<String, String>,
    }
    let Body { name, limits } = call.json()?;
    Ok(describe(&*call.host.create_tenant(&name, TenantRecord { limits, ..Default::default() })?))
}

pub fn show(call: Call) -> Answer {
    let (mut answer, configs) = (describe(call.tenant()?), call.tenant()?.account.configs());
    let limits = Limit::all(&configs).filter(Limit::is_per_tenant);
    answer["effective_limits"] = limits.map(|limit| (limit.name(), limit.value().to_owned())).collect();
    Ok(answer)
}

pub fn update(call: Call) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        suspended: Option<bool>,
        #[serde(default)]
        limits: BTreeMap<String, Option<String>>,
        #[serde(default)]
        services: BTreeMap<String, Option<Service>>,
    }
    let Body { suspended, limits, services } = call.json()?;
    call.tenant()?.update(|record| {
        record.suspended = suspended.unwrap_or(record.suspended);
        patch(&mut record.limits, limits);
        patch(&mut record.services, services);
    })?;
    Ok(describe(call.tenant()?))
}

pub fn delete(call: Call) -> Answer {
    call.host.delete_tenant(call.tenant()?).map(|()| json!({}))
}

pub fn usage(call: Call) -> Answer {
    let (tenant, (cpu, sent_bytes)) = (call.tenant()?, call.tenant()?.account.meter.fleet_totals());
    tenant.account.measure()?;
    let quotas =
        exposition::levels(tenant).map(|(name, used, limit)| (name, json!({"used": used, "limit": limit})));
    Ok(json!({"cpu_seconds": cpu.as_secs_f64(), "sent_bytes": sent_bytes, "quotas": Json::from_iter(quotas)}))
}

pub fn logs(call: Call) -> Answer {
    let (game, room) = (call.query.get("game"), call.query.get("room"));
    let wanted = |line: &Line| {
        call.grant.reaches_game(&line.game)
            && game.is_none_or(|game| *game == line.game)
            && room.is_none_or(|room| Some(room) == line.room.as_ref())
    };
    let (lines, last) = call.tenant()?.account.log.read(call.after()?, wanted);
    Ok(json!({"lines": lines, "last": last}))
}

fn reaches(grant: &Grant, token: &Token) -> bool {
    grant.tenant.is_none() || grant.tenant == token.grant.tenant
}

pub fn list_tokens(call: Call) -> Answer {
    let mut tokens = call.host.tokens.list();
    tokens.retain(|token| reaches(&call.grant, token));
    Ok(json!({"tokens": tokens}))
}

pub fn create_token(call: Call) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        tenant: Option<String>,
        #[serde(default)]
        operator: bool,
        game: Option<String>,
        scope: Scope,
        #[serde(default)]
        label: String,
    }
    let Body { tenant, operator, game, scope, label } = call.json()?;
    match &tenant {
        // A forgotten key mustn't make a token for everything.
        _ if operator == tenant.is_some() => {
            return Err(ApiError::invalid("give either `tenant` or `\"operator\": true`"));
        }
        Some(tenant) if !call.grant.reaches_tenant(tenant) => return Err(ApiError::missing("tenant")),
        Some(_) => {}
        None => super::require(&call.grant, super::Who::Operator, Scope::Admin)?,
    }
    let (token, secret) = call.host.create_token(Grant { tenant, game, scope }, label)?;
    let mut answer = json!(token);
    answer["token"] = secret.into();
    Ok(answer)
}

pub fn revoke_token(call: Call) -> Answer {
    let is_it = |token: &Token| token.id == call.param("token") && reaches(&call.grant, token);
    match call.host.tokens.revoke(is_it, &mut Vec::new())? {
        0 => Err(ApiError::missing("token")),
        _ => Ok(json!({})),
    }
}
