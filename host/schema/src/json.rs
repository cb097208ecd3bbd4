//! Values as JSON, for defaults, scripts and dumps.

use serde_json::{Value as Json, json};

use crate::{EntityId, ErrorCode, Reader, Result, Type, Value};

impl Type {
    /// Reads a value in the form that `docs/schema.md` gives.
    pub fn parse_json(&self, json: &Json) -> Result<Value> {
        let value = self.convert(json)?;
        self.encoded(&value)?;
        Ok(value)
    }

    fn convert(&self, json: &Json) -> Result<Value> {
        let wrong = || {
            let shown: String = json.to_string().chars().take(60).collect();
            ErrorCode::WRONG_TYPE.because(format!("expected {self}, got {shown}"))
        };
        Ok(match (self, json) {
            (Self::Bool, Json::Bool(b)) => Value::Bool(*b),
            (Self::F32 | Self::F64, _) => Value::Float(float(json).ok_or_else(wrong)?),
            (Self::Vec2, _) => Value::Vec2(vector(json).ok_or_else(wrong)?),
            (Self::Vec3, _) => Value::Vec3(vector(json).ok_or_else(wrong)?),
            (Self::Quat, _) => Value::Quat(vector(json).ok_or_else(wrong)?),
            (Self::String, Json::String(text)) => Value::Text(text.clone()),
            (Self::Bytes, _) => Value::Bytes(serde_json::from_value(json.clone()).map_err(|_| wrong())?),
            (Self::Entity, _) => Value::Entity(EntityId(json.as_u64().ok_or_else(wrong)?)),
            (Self::Enum(cases), Json::String(name)) => {
                Value::Unsigned(cases.iter().position(|case| case == name).ok_or_else(wrong)? as u64)
            }
            (Self::U8 | Self::U16 | Self::U32 | Self::U64, _) => json.as_u64().ok_or_else(wrong)?.into(),
            (Self::I8 | Self::I16 | Self::I32 | Self::I64, _) => json.as_i64().ok_or_else(wrong)?.into(),
            (Self::Option(_), Json::Null) => Value::Option(None),
            (Self::Option(inner), _) => Value::Option(Some(Box::new(inner.convert(json)?))),
            (Self::List(inner), Json::Array(items)) => {
                Value::List(items.iter().map(|item| inner.convert(item)).collect::<Result<_>>()?)
            }
            (Self::Map(key, value), Json::Array(pairs)) => {
                let pair = |pair: &Json| match pair.as_array().map(Vec::as_slice) {
                    Some([k, v]) => Ok((key.convert(k)?, value.convert(v)?)),
                    _ => Err(wrong()),
                };
                Value::Map(pairs.iter().map(pair).collect::<Result<_>>()?)
            }
            (Self::Struct(members), Json::Object(object)) => {
                if let Some(key) = object.keys().find(|&key| members.iter().all(|m| &m.name != key)) {
                    return Err(ErrorCode::UNDECLARED.because(format!("{self} has no member {key:?}")));
                }
                let values = members.iter().map(|member| match object.get(&member.name) {
                    Some(json) => member.ty.convert(json).map_err(|error| error.at(&member.name)),
                    None => Err(ErrorCode::WRONG_TYPE.because(format!("{:?} is missing", member.name))),
                });
                Value::Struct(values.collect::<Result<_>>()?)
            }
            _ => return Err(wrong()),
        })
    }

    /// The reverse of [`Type::parse_json`]. A value of another type is null.
    pub fn to_json(&self, value: &Value) -> Json {
        match (self, value) {
            (_, Value::Encoded(bytes)) => {
                self.decode(&mut Reader::new(bytes)).map_or(Json::Null, |value| self.to_json(&value))
            }
            (Self::Enum(cases), Value::Unsigned(index)) => json!(cases.get(*index as usize)),
            (Self::F32, Value::Float(x)) => shortest(*x as f32),
            (Self::Option(inner), Value::Option(Some(value))) => inner.to_json(value),
            (Self::List(inner), Value::List(items)) => items.iter().map(|item| inner.to_json(item)).collect(),
            (Self::Map(key, value), Value::Map(pairs)) => {
                pairs.iter().map(|(k, v)| json!([key.to_json(k), value.to_json(v)])).collect()
            }
            (Self::Struct(members), Value::Struct(values)) => {
                members.iter().zip(values).map(|(m, value)| (m.name.clone(), m.ty.to_json(value))).collect()
            }
            (_, Value::Bool(b)) => json!(b),
            (_, Value::Signed(n)) => json!(n),
            (_, Value::Unsigned(n) | Value::Entity(EntityId(n))) => json!(n),
            (_, Value::Float(x)) => spelled(*x),
            (_, Value::Text(text)) => json!(text),
            (_, Value::Bytes(bytes)) => json!(bytes),
            _ => value.as_vector().map_or(Json::Null, |v| v.iter().map(|&x| shortest(x)).collect()),
        }
    }
}

fn vector<const N: usize>(json: &Json) -> Option<[f32; N]> {
    let floats = json.as_array()?.iter().map(|x| float(x).map(|x| x as f32));
    floats.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn float(json: &Json) -> Option<f64> {
    match json.as_str() {
        Some(name @ ("NaN" | "inf" | "-inf")) => name.parse().ok(),
        _ => json.as_f64(),
    }
}

/// JSON has no number for NaN and the infinities.
fn spelled(x: f64) -> Json {
    if x.is_finite() { json!(x) } else { json!(x.to_string()) }
}

/// Shows 0.1 as 0.1, not as the f64 that is nearest to its f32, unless that would read back as another f32.
fn shortest(x: f32) -> Json {
    spelled(x.to_string().parse().ok().filter(|&short: &f64| short as f32 == x).unwrap_or(x.into()))
}
