//! Players' tokens.

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

pub const SECRET: &[u8] = b"a secret for tests, of over 32 bytes";

pub fn key() -> EncodingKey {
    EncodingKey::from_secret(SECRET).unwrap()
}

pub fn write_keys(folder: &TempDir) {
    let jwk = Jwk::from_encoding_key(&key(), Algorithm::HS256).unwrap();
    std::fs::write(folder.path().join("keys.json"), json!({"keys": [jwk]}).to_string()).unwrap();
}

pub fn token(user: &str, changes: Json) -> String {
    let mut claims = json!({"sub": user, "exp": 4_000_000_000u64, "iss": "studio", "role": "captain"});
    claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    jsonwebtoken::encode(&Header::default(), &claims, &key()).unwrap()
}
