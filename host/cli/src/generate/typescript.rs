//! A schema as the TypeScript interface that the JavaScript client is generic over.
//!
//! A name from the schema is only ever a key or a string, so none can clash with a keyword or with a type.
//! `clients/js/src/game.js` reads the result.

use tickhost::schema::{Audience, Command, Kind, Schema, SyncMode, Type};

pub const FIRST_LINE: &str =
    "// `tickhost generate ts` wrote this file. Run it again when the game's schema changes.";

/// The client takes more forms of a value than it gives.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Sent,
    Received,
}

/// A module with no imports and no code, which is valid as a `.ts` and as a `.d.ts` file.
pub fn declarations(schema: &Schema) -> String {
    let kinds = schema.kinds.iter().map(|it| property(&it.name, kind(it)));
    let commands = schema.commands.iter().map(|it| property(&it.name, command(it)));
    let events = schema.events.iter().map(|it| property(&it.name, value(&it.ty, Way::Received)));
    let data = schema.data.iter().filter(|it| it.sync != SyncMode::Never);
    let data = data.map(|it| property(&it.name, value(&it.ty, Way::Received)));
    let game = object([
        property("kinds", object(kinds)),
        property("commands", object(commands)),
        property("events", object(events)),
        property("data", object(data)),
    ]);
    let about = "/** What the game's clients see and send. Use it as `Client<Game>`. */";
    format!("{FIRST_LINE}\n\n{about}\nexport interface Game {game}\n")
}

fn kind(kind: &Kind) -> String {
    let synced = || kind.fields.iter().filter(|field| field.sync != SyncMode::Never);
    let fields = synced().map(|field| {
        let ty = value(&field.ty, Way::Received);
        if field.audience == Audience::Owner { optional(&field.name, ty) } else { property(&field.name, ty) }
    });
    let mut properties = vec![property("fields", object(fields))];
    for (role, name) in [("position", &kind.position), ("rotation", &kind.rotation)] {
        let field = synced().find(|field| name.as_ref() == Some(&field.name));
        properties.extend(field.map(|field| property(role, quoted(&field.name))));
    }
    object(properties)
}

fn command(command: &Command) -> String {
    let mut properties = vec![property("payload", value(&command.ty, Way::Sent))];
    properties.extend(command.reply.as_ref().map(|ty| property("reply", value(ty, Way::Received))));
    properties.extend(command.target.as_ref().map(|kind| property("target", quoted(kind))));
    properties.extend(command.input.then(|| property("input", "true".into())));
    object(properties)
}

fn value(ty: &Type, way: Way) -> String {
    let is_sent = way == Way::Sent;
    let readonly = if is_sent { "Readonly" } else { "" };
    match ty {
        Type::Bool => "boolean".into(),
        Type::U8 | Type::U16 | Type::U32 | Type::I8 | Type::I16 | Type::I32 => "number".into(),
        Type::F32 | Type::F64 | Type::Entity => "number".into(),
        Type::U64 | Type::I64 if is_sent => "bigint | number".into(),
        Type::U64 | Type::I64 => "bigint".into(),
        Type::Vec2 => "{ x: number; y: number }".into(),
        Type::Vec3 => "{ x: number; y: number; z: number }".into(),
        Type::Quat => "{ x: number; y: number; z: number; w: number }".into(),
        Type::String => "string".into(),
        Type::Bytes => "Uint8Array".into(),
        Type::Enum(cases) => cases.iter().map(|case| quoted(case)).collect::<Vec<_>>().join(" | "),
        Type::Option(inner) => format!("{} | null", value(inner, way)),
        Type::List(item) => format!("{readonly}Array<{}>", value(item, way)),
        Type::Map(key, item) => format!("{readonly}Map<{}, {}>", value(key, way), value(item, way)),
        // A type with no keys would take any value at all.
        Type::Struct(members) if members.is_empty() && is_sent => "Record<string, never>".into(),
        Type::Struct(members) => object(members.iter().map(|member| match &member.ty {
            Type::Option(_) if is_sent => optional(&member.name, value(&member.ty, way)),
            ty => property(&member.name, value(ty, way)),
        })),
        _ => "unknown".into(),
    }
}

fn object(properties: impl IntoIterator<Item = String>) -> String {
    let lines: String =
        properties.into_iter().map(|it| format!("  {};\n", it.replace('\n', "\n  "))).collect();
    if lines.is_empty() { "Record<never, never>".into() } else { format!("{{\n{lines}}}") }
}

fn property(name: &str, ty: String) -> String {
    format!("{}: {ty}", key(name))
}

fn optional(name: &str, ty: String) -> String {
    format!("{}?: {ty}", key(name))
}

fn key(name: &str) -> String {
    let is_identifier = name.starts_with(|it: char| !it.is_ascii_digit())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    if is_identifier { name.into() } else { quoted(name) }
}

/// The schema's rules for names aren't relied on, so that they can loosen without letting a game write code.
fn quoted(name: &str) -> String {
    let mut text = String::from('"');
    for character in name.chars() {
        if character.is_ascii_alphanumeric() || "_-:".contains(character) {
            text.push(character);
        } else {
            text += &format!("\\u{{{:x}}}", u32::from(character));
        }
    }
    text + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On one line.
    fn generated(keys: &str) -> String {
        let schema = Schema::parse(&format!(r#"{{"name": "test", {keys}}}"#)).unwrap();
        declarations(&schema).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn assert_has(text: &str, part: &str) {
        assert!(text.contains(part), "{part} isn't in {text}");
    }

    #[test]
    fn what_stays_on_the_server_is_absent_and_what_the_owner_sees_is_optional() {
        let text = generated(
            r#""kinds": [{"name": "Ship", "position": "at", "rotation": "secret", "fields": [
                {"name": "at", "type": "vec2", "sync": "once"},
                {"name": "secret", "type": "f32", "sync": "never"},
                {"name": "fuel", "type": "u8", "audience": "owner"}]}],
            "data": [{"name": "secret", "type": "u8", "sync": "never"}]"#,
        );
        assert_has(
            &text,
            r#"Ship: { fields: { at: { x: number; y: number }; fuel?: number; }; position: "at"; };"#,
        );
        assert_has(&text, "data: Record<never, never>;");
    }

    #[test]
    fn a_payload_takes_more_forms_than_a_reply_has() {
        let ty = r#"{"struct": [
            {"name": "a", "type": {"option": "u64"}},
            {"name": "b", "type": {"map": [{"enum": ["x", "y"]}, {"list": {"option": "bytes"}}]}}]}"#;
        let text = generated(&format!(r#""commands": [{{"name": "Ask", "type": {ty}, "reply": {ty}}}]"#));
        assert_has(
            &text,
            r#"payload: { a?: bigint | number | null; b: ReadonlyMap<"x" | "y", ReadonlyArray<Uint8Array | null>>; };"#,
        );
        assert_has(&text, r#"reply: { a: bigint | null; b: Map<"x" | "y", Array<Uint8Array | null>>; };"#);
    }

    #[test]
    fn an_input_names_its_target() {
        let text = generated(
            r#""kinds": [{"name": "Ship"}], "commands": [{"name": "Go", "target": "Ship", "input": true}]"#,
        );
        assert_has(&text, r#"Go: { payload: Record<string, never>; target: "Ship"; input: true; };"#);
    }

    #[test]
    fn names_are_keys_and_are_quoted_where_they_must_be() {
        let text = generated(
            r#""mods": ["hill"], "events": [
                {"name": "hill:Taken", "type": "bool"}, {"name": "game-over", "type": {"enum": ["null", "a-b"]}},
                {"name": "Map", "type": "i8"}, {"name": "__proto__", "type": "string"}]"#,
        );
        assert_has(
            &text,
            r#"events: { "hill:Taken": boolean; "game-over": "null" | "a-b"; Map: number; __proto__: string; };"#,
        );
    }

    #[test]
    fn a_name_that_skipped_validation_stays_a_string() {
        let keys = r#"{"name": "test", "events": [{"name": "a"}]}"#;
        let mut schema = Schema::parse(keys).unwrap();
        schema.name = "*/ run(); /*".into();
        schema.events[0].name = "\"};\n\\".into();
        schema.events[0].ty = Type::Enum(vec!["\u{2028}`".into(), String::new()]);
        let text = declarations(&schema);
        assert!(!text.contains("run()"), "{text}");
        assert_has(&text, r#""\u{22}\u{7d}\u{3b}\u{a}\u{5c}": "\u{2028}\u{60}" | "";"#);
        assert_eq!([key(""), key("1st")], [r#""""#, r#""1st""#]);
    }
}
