//! Where each part of a world comes from under a new schema, and what counts as a loss.

use serde_json::{Value as Json, json};
use tickhost_schema::Schema;
use tickhost_schema::migration::{Origin, Plan};

fn plan(old: &Json, new: &Json) -> Plan {
    let [old, new] = [old, new].map(|keys| {
        let mut keys = keys.clone();
        keys["name"] = "game".into();
        Schema::parse(&keys.to_string()).unwrap()
    });
    Plan::between(&old, &new)
}

/// From words such as `hp`, `hp:string` and `life<hp<health`, which was `hp` and `health`.
fn entries(words: &str) -> Json {
    let entry = |word: &str| {
        let (names, ty) = word.split_once(':').unwrap_or((word, "u8"));
        let names: Vec<_> = names.split('<').collect();
        json!({"name": names[0], "was": names[1..], "type": ty})
    };
    words.split_whitespace().map(entry).collect()
}

fn player(fields: &str) -> Json {
    json!({"kinds": [{"name": "Player", "fields": entries(fields)}]})
}

fn with(mut schema: Json, key: &str, value: Json) -> Json {
    schema[key] = value;
    schema
}

fn losses(plan: &Plan) -> Vec<&str> {
    plan.losses().map(|change| change.place.as_str()).collect()
}

/// For each new field, the old one that it comes from, or `-`.
fn sources(old: &str, new: &str) -> String {
    let (plan, old) = (plan(&player(old), &player(new)), entries(old));
    let fields = plan.kinds[0].as_ref().unwrap().fields.iter();
    let names = fields.map(|source| source.as_ref().map_or("-", |it| old[it.from]["name"].as_str().unwrap()));
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn fields_are_found_by_their_names_and_their_earlier_names() {
    for (old, new, expected) in [
        ("a b", "b c a", "b - a"),
        ("a", "b<a", "a"),
        ("a", "c<b<a", "a"),
        ("b<a", "c<a<b", "b"),
        // A name that was given up may go to something else.
        ("a", "a b<a", "- a"),
        ("a b", "b<a c<b", "a b"),
        ("a b c d", "b<a c<b d<c e<d", "a b c d"),
        // A rename happens once, however long `was` stays in the game.
        ("a b<a", "a b<a c", "a b -"),
        ("b<a c<b", "b<a c<b", "b c"),
        ("a b<a", "a c<b<a", "a b"),
        ("a b<a", "a c<a<b", "a b"),
        ("a b<a", "b c<a", "b a"),
        // An earlier build takes the world back.
        ("b<a", "a", "b"),
        ("c<b<a x", "x a", "x c"),
    ] {
        assert_eq!(sources(old, new), expected, "from `{old}` to `{new}`");
    }
}

#[test]
fn kinds_data_and_timers_are_found_in_the_same_way() {
    let schema =
        |kinds: Json, words| json!({"kinds": kinds, "data": entries(words), "timers": entries(words)});
    let old = schema(json!([{"name": "a"}, {"name": "b"}]), "a b");
    let new = schema(json!([{"name": "c", "was": ["b"]}, {"name": "b"}, {"name": "a"}]), "c<b b a");
    let (plan, expected) = (plan(&old, &new), [Some(1), None, Some(0)]);
    assert!(plan.kinds.iter().map(|kind| kind.as_ref().map(|it| it.from)).eq(expected));
    for sources in [&plan.data, &plan.timers] {
        assert!(sources.iter().map(|source| source.as_ref().map(|it| it.from)).eq(expected));
    }
    assert!(losses(&plan).is_empty());
}

#[test]
fn a_plan_is_reversible_unless_a_name_was_reused() {
    for (new, reversible) in [("a b c", true), ("c<a b:u32", true), ("c<a a b", false), ("b<a c<b", false)] {
        assert_eq!(plan(&player("a b"), &player(new)).reversible, reversible, "{new}");
    }
    let within = |members| json!({"data": [{"name": "x", "type": {"list": {"struct": entries(members)}}}]});
    assert!(!plan(&within("a"), &within("a b<a")).reversible);
}

#[test]
fn a_plan_lists_its_changes_for_people() {
    let new = with(player("b<a:u16 new c:string"), "tick_rate", 30.into());
    let changes: Vec<_> = plan(&player("a c d"), &new).changes.iter().map(ToString::to_string).collect();
    let expected = [
        "Player.b: renamed from a",
        "Player.new: added",
        "Player.d: dropped",
        "Player.b: widened from u8 to u16",
        "Player.c: u8 can't become string, so its values are dropped",
        "tick_rate: 20 becomes 30",
    ];
    assert_eq!(changes, expected);
    assert_eq!(plan(&new, &new).changes, []);
}

#[test]
fn only_what_is_stored_can_be_lost() {
    let kind = |persistent, fields| json!({"kinds": [{"name": "Spark", "persistent": persistent, "fields": entries(fields)}]});
    let placed = |position: Json| json!({"collision": {}, "kinds": [{"name": "Wall", "position": position, "fields": entries("at:vec2")}]});
    let layers = |layers: &[&str]| json!({"collision": {"layers": layers}});
    let cases: &[(Json, Json, &[&str])] = &[
        (player("a b:u16"), player("b"), &["Player.a", "Player.b"]),
        (player(""), json!({}), &["kind Player"]),
        (json!({"data": entries("a"), "timers": entries("b")}), json!({}), &["data a", "timer b"]),
        (json!({"commands": entries("a"), "events": entries("b")}), json!({}), &[]),
        (kind(false, "a"), json!({}), &[]),
        (kind(false, "a b"), kind(true, "a:string"), &[]),
        (kind(true, "a"), kind(false, "a"), &[]),
        (kind(true, "a"), kind(false, ""), &["Spark.a"]),
        (layers(&["a", "b"]), layers(&["c", "b", "a"]), &[]),
        (layers(&["a", "b"]), layers(&["b"]), &["layer a"]),
        (layers(&["a"]), json!({}), &["collision"]),
        (layers(&["a"]), with(layers(&["a"]), "dimensions", 3.into()), &["collision"]),
        (placed("at".into()), placed(Json::Null), &["Wall"]),
    ];
    for (old, new, expected) in cases {
        assert_eq!(losses(&plan(old, new)), *expected, "from {old} to {new}");
    }
}

/// Each sort of migration that names one value, with a schema that has these entries in that place.
fn sorts(words: &str, name: &str, ty: &str) -> [(Json, Origin); 3] {
    let migrating =
        |schema, migration: Json| with(schema, "migrations", json!([with(migration, "type", ty.into())]));
    [
        (
            migrating(player(words), json!({"kind": "Player", "field": name})),
            Origin::Field { kind: 0, field: 1 },
        ),
        (migrating(json!({"data": entries(words)}), json!({"data": name})), Origin::Datum(1)),
        (migrating(json!({"timers": entries(words)}), json!({"timer": name})), Origin::Timer(1)),
    ]
}

#[test]
fn a_migration_runs_if_only_the_old_schema_has_its_place_and_type_and_then_nothing_there_is_lost() {
    for (old, new, runs, lost) in [
        ("x a:string", "x", true, 0),
        ("x a:string", "x a:u32", true, 0),
        ("x a:string", "x b<a:u32", true, 0),
        ("x a:string ab", "x", true, 1),
        ("x:u16 a:string", "a<x b<a:string", true, 1),
        ("x a:string", "x a:string", false, 0),
        ("x a:u32", "x a:u32", false, 0),
        ("x", "x", false, 0),
        ("x a:bytes", "x", false, 1),
        ("x a:bytes", "x b<a:u32", false, 1),
    ] {
        for ((before, _), (after, origin)) in
            sorts(old, "a", "string").into_iter().zip(sorts(new, "a", "string"))
        {
            let plan = plan(&before, &after);
            assert_eq!(plan.migrations, [runs.then_some(origin)], "from `{old}` to {after}");
            assert_eq!((losses(&plan).len(), plan.reversible), (lost, !runs), "from `{old}` to {after}");
            let explained = |what: &str| what.ends_with("(its migration takes string, not bytes)");
            assert!(runs || plan.losses().all(|loss| explained(&loss.what)), "{:?}", plan.changes);
        }
    }
}

#[test]
fn a_timer_that_goes_through_a_migration_is_not_also_carried_over() {
    let [.., (new, _)] = sorts("x a:u16", "a", "u8");
    let plan = plan(&json!({"timers": entries("x a")}), &new);
    assert!(plan.timers[0].is_some() && plan.timers[1].is_none());
}

#[test]
fn a_fields_migration_follows_its_kind_through_a_rename() {
    let new = json!({
        "kinds": [{"name": "Player"}, {"name": "Hero", "was": ["Player"]}],
        "migrations": [{"kind": "Hero", "field": "a", "type": "u8"}, {"kind": "Player", "field": "a", "type": "u8"}],
    });
    let plan = plan(&player("a"), &new);
    assert_eq!(plan.migrations, [Some(Origin::Field { kind: 0, field: 0 }), None]);
    assert!(losses(&plan).is_empty());
}

#[test]
fn a_kinds_migration_takes_some_fields_of_a_kind_that_is_gone() {
    let heir = json!([{"name": "Hero", "was": ["Player"], "fields": entries("a b c:string")}]);
    for (wanted, kinds, fields, lost) in [
        ("c:string a", json!([]), Some(vec![2, 0]), false),
        ("", json!([]), Some(vec![]), false),
        ("a:u16", json!([]), None, true),
        ("a missing", json!([]), None, true),
        ("a", heir, None, false),
    ] {
        let new =
            json!({"kinds": kinds, "migrations": [{"kind": "Player", "type": {"struct": entries(wanted)}}]});
        let plan = plan(&player("a b c:string"), &new);
        assert_eq!(plan.migrations, [fields.map(|fields| Origin::Kind { kind: 0, fields })], "{wanted}");
        assert_eq!(losses(&plan) == ["kind Player"], lost, "{wanted}");
    }
}
