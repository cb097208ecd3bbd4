//! How bytes and hellos stand in JSON.

/// A string if they are UTF-8, and otherwise `{"base64": ..}`.
pub mod bytes {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Form {
        Text(String),
        Base64 { base64: String },
    }

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        match str::from_utf8(bytes) {
            Ok(text) => serializer.serialize_str(text),
            Err(_) => Form::Base64 { base64: STANDARD.encode(bytes) }.serialize(serializer),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        match Form::deserialize(deserializer)? {
            Form::Text(text) => Ok(text.into()),
            Form::Base64 { base64 } => STANDARD.decode(base64).map_err(D::Error::custom),
        }
    }
}

pub mod hello {
    use std::sync::Arc;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use tickhost_wire::{ClientMessage, Hello, User};

    #[derive(Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Form {
        name: String,
        token: String,
        parameters: Vec<(String, String)>,
        user: Option<(String, String)>,
        key: Option<[u8; 16]>,
        checksums: bool,
    }

    pub fn serialize<S: Serializer>(hello: &Option<Arc<Hello>>, serializer: S) -> Result<S::Ok, S::Error> {
        let form = hello.as_deref().cloned().map(
            |Hello { name, token, parameters, user, key, checksums, .. }| Form {
                name,
                token,
                parameters,
                user: user.map(|user| (user.id, user.claims)),
                key,
                checksums,
            },
        );
        form.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<Hello>>, D::Error> {
        let Some(form) = Option::<Form>::deserialize(deserializer)? else { return Ok(None) };
        let mut hello = Hello::new(form.name).with_token(form.token);
        (hello.parameters, hello.key, hello.checksums) = (form.parameters, form.key, form.checksums);
        ClientMessage::decode(&hello.encode()).map_err(|_| D::Error::custom("the hello is too large"))?;
        hello.user = form.user.map(|(id, claims)| User::new(id, claims));
        Ok(Some(hello.into()))
    }
}
