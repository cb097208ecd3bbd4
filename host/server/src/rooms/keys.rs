//! Checking a player's JWT.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use serde_json::Value as Json;
use tickhost_wire::User;

const MAX_KEYS: usize = 8;
const MIN_SECRET_BYTES: usize = 32;
const MAX_USER_BYTES: usize = 256;

/// What a game's players' tokens must be signed with.
#[derive(Clone)]
pub struct Jwks(Vec<(Option<String>, DecodingKey, Validation)>);

impl Jwks {
    /// From a JWKS or one JWK. An error never quotes a key.
    pub fn new(jwks: &Json, issuer: Option<&str>, audience: Option<&str>) -> Result<Self, String> {
        let all = jwks.get("keys").and_then(Json::as_array).map_or(std::slice::from_ref(jwks), Vec::as_slice);
        if !(1..=MAX_KEYS).contains(&all.len()) {
            return Err(format!("there must be 1 to {MAX_KEYS} keys, not {}", all.len()));
        }
        let read = |(number, json): (usize, &Json)| {
            let wrong = || format!("key {number} isn't a JWK for RSA, P-256, P-384, Ed25519 or HMAC");
            let jwk: Jwk = serde_json::from_value(json.clone()).map_err(|_| wrong())?;
            let key = DecodingKey::from_jwk(&jwk).map_err(|_| wrong())?;
            if json
                .get("crv")
                .is_some_and(|curve| !["P-256", "P-384", "Ed25519"].iter().any(|known| curve == known))
            {
                return Err(wrong());
            }
            if json.get("d").is_some() {
                return Err(format!("key {number} is a private key; give only its public half"));
            }
            let is_short = key.try_get_as_bytes().is_ok_and(|secret| secret.len() < MIN_SECRET_BYTES);
            if key.family() == AlgorithmFamily::Hmac && is_short {
                return Err(format!("key {number} is a secret of less than {MIN_SECRET_BYTES} bytes"));
            }
            // The key says which algorithms count, and never the token.
            let mut rules = Validation::new_for_family(key.family());
            let named = json["alg"].as_str().and_then(|name| name.parse().ok());
            rules
                .algorithms
                .retain(|algorithm| named.is_none_or(|named: jsonwebtoken::Algorithm| named == *algorithm));
            let required = [Some("exp"), Some("sub"), issuer.and(Some("iss")), audience.and(Some("aud"))];
            rules.set_required_spec_claims(&required.into_iter().flatten().collect::<Vec<_>>());
            issuer.into_iter().for_each(|issuer| rules.set_issuer(&[issuer]));
            audience.into_iter().for_each(|audience| rules.set_audience(&[audience]));
            rules.validate_nbf = true;
            Ok((jwk.common.key_id, key, rules))
        };
        (1..).zip(all).map(read).collect::<Result<_, _>>().map(Self)
    }

    /// The error is for the client, and never quotes the token.
    pub fn verify(&self, token: &str) -> Result<User, String> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| "the token isn't a JWT")?;
        let candidates =
            self.0.iter().filter(|(id, ..)| id.is_none() || header.kid.is_none() || *id == header.kid);
        for (_, key, rules) in candidates {
            let claims =
                match jsonwebtoken::decode::<Json>(token, key, rules).map_err(|error| error.into_kind()) {
                    Ok(data) => data.claims,
                    Err(ErrorKind::ExpiredSignature) => return Err("the token has expired".into()),
                    Err(ErrorKind::ImmatureSignature) => return Err("the token isn't valid yet".into()),
                    Err(ErrorKind::InvalidIssuer) => return Err("the token is from another issuer".into()),
                    Err(ErrorKind::InvalidAudience) => {
                        let hint = if rules.aud.is_none() { ": the game names none" } else { "" };
                        return Err(format!("the token is for another audience{hint}"));
                    }
                    Err(ErrorKind::MissingRequiredClaim(claim) | ErrorKind::InvalidClaimFormat(claim)) => {
                        return Err(format!("the token has no proper `{claim}`"));
                    }
                    Err(_) => continue,
                };
            let id = claims["sub"].as_str().filter(|id| (1..=MAX_USER_BYTES).contains(&id.len()));
            let id = id.ok_or_else(|| format!("the token's `sub` must have 1 to {MAX_USER_BYTES} bytes"))?;
            return Ok(User::new(id, claims.to_string()));
        }
        Err("none of the game's keys signed the token".into())
    }
}
