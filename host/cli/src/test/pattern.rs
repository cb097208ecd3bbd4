//! Whether a JSON value is as a test says.

use serde_json::Value as Json;

/// A float may be this far off, or this share of its size, as an `f32` is after a few steps.
const TOLERANCE: f64 = 1e-3;
const SHARE: f64 = 1e-6;

pub fn matches(pattern: &Json, value: &Json) -> bool {
    differences(pattern, value).is_empty()
}

/// An object names only the members that matter, and `{"min": a, "max": b}` stands for a number between them.
pub fn differences(pattern: &Json, value: &Json) -> Vec<String> {
    let mut found = Vec::new();
    compare(pattern, value, "", &mut found);
    found
}

fn compare(pattern: &Json, value: &Json, path: &str, found: &mut Vec<String>) {
    let is_same = match (pattern, value) {
        (Json::Object(members), Json::Object(values)) => {
            for (key, member) in members {
                let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                match values.get(key) {
                    Some(value) => compare(member, value, &path, found),
                    None => found.push(format!("{path} is missing")),
                }
            }
            return;
        }
        (Json::Array(items), Json::Array(values)) => {
            items.len() == values.len() && items.iter().zip(values).all(|(item, value)| matches(item, value))
        }
        (Json::Object(bounds), Json::Number(number)) => {
            let holds =
                |(key, bound): (&String, &Json)| match (key.as_str(), bound.as_f64().zip(number.as_f64())) {
                    ("min", Some((bound, number))) => number >= bound,
                    ("max", Some((bound, number))) => number <= bound,
                    _ => false,
                };
            bounds.iter().all(holds)
        }
        (Json::Number(wanted), Json::Number(number)) if number.is_f64() || wanted.is_f64() => wanted
            .as_f64()
            .zip(number.as_f64())
            .is_some_and(|(a, b)| (a - b).abs() <= TOLERANCE.max(a.abs() * SHARE)),
        _ => pattern == value,
    };
    if !is_same {
        found.push(format!("{path} is {value}, not {pattern}"));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_pattern_names_what_matters() {
        let value = json!({"at": [1.0001, 5.0], "score": 3, "id": u64::MAX, "bag": {"gems": 2}});
        for pattern in [json!({}), json!({"at": [1, {"min": 4, "max": 5}]}), json!({"bag": {"gems": 2.0}})] {
            assert!(matches(&pattern, &value), "{pattern}");
        }
        for pattern in [
            json!({"at": [1]}),
            json!({"at": [1.01, 5]}),
            json!({"score": {"min": 4}}),
            json!({"score": {"least": 1}}),
            json!({"score": "3"}),
            json!({"id": u64::MAX - 1}),
        ] {
            assert!(!matches(&pattern, &value), "{pattern}");
        }
        let wrong = differences(&json!({"bag": {"gems": 1, "keys": 0}}), &value);
        assert_eq!(wrong, ["bag.gems is 2, not 1", "bag.keys is missing"]);
    }
}
