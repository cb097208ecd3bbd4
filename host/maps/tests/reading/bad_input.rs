use crate::fixtures::*;

fn using(source: &str) -> String {
    tmx(&format!(r#"<tileset firstgid="1" source="{source}"/>"#))
}

#[test]
fn a_missing_or_damaged_file_is_named_with_the_map_that_needs_it() {
    for (file, map) in [("props.tsx", "castle.tmj"), ("chest.tj", "castle.tmx"), ("deep.ldtkl", "cave.ldtk")]
    {
        let mut files: Vec<_> = SAMPLES.iter().copied().filter(|(name, _)| *name != file).collect();
        assert_refused(load(&files), file, &format!("the file is missing (needed by {map})"));
        files.push((file, "{\n  nonsense"));
        assert_refused(load(&files), file, &format!("line 2 column 3 (needed by {map})"));
    }
}

#[test]
fn a_reference_may_not_leave_the_folder() {
    for source in ["../../t.tsx", r"..\..\t.tsx", "x/../../../t.tsx", "/t.tsx", r"C:\t.tsx", "file:///t.tsx"]
    {
        assert_refused(
            load(&[("in/a.tmx", &using(source)), ("t.tsx", TILESET)]),
            "in/a.tmx",
            "leaves the map folder",
        );
    }
    for source in ["../t.tsx", r".\..\t.tsx"] {
        assert!(load(&[("in/a.tmx", &using(source)), ("t.tsx", TILESET)]).is_ok());
    }
}

#[test]
fn a_damaged_map_gets_its_cause() {
    let csv = |data| tmx_with_data(r#"encoding="csv""#, data);
    let object = |attributes| tmx(&format!(r#"<objectgroup><object id="3" {attributes}/></objectgroup>"#));
    let cases = [
        (tmx("\n<layer></group>"), "at 2:8"),
        ("<html/>".to_owned(), "neither a Tiled map nor an LDtk project"),
        (csv("1,2,3"), r#"layer "L": the data has fewer than the 4 cells"#),
        (csv("1,2,3,4,5"), "more than the 4 cells"),
        (csv("1,2,x,4"), r#""x" is no tile"#),
        (csv("1,2,3,4").replace(TILESET, ""), "no tileset has the gid 1"),
        (tmx_with_data(r#"encoding="base64""#, "!!"), "damaged base64"),
        (tmx_with_data(r#"encoding="base64" compression="gzip""#, "AAAA"), "damaged compressed data"),
        (tmx_with_data(r#"encoding="base64" compression="rar""#, "AAAA"), r#"unknown compression "rar""#),
        (object(r#"x="NaN""#), r#"object "3": field "x": expected a finite number"#),
        (object(r#"x="1e300""#), "too large"),
        (tmx("").replace("16", "0"), "above zero"),
        (using("a.tmx"), "not a tileset"),
        (format!(r#"<!DOCTYPE map [<!ENTITY a "b">]>{}"#, tmx("&a;")), "entities are not allowed"),
    ];
    for (map, cause) in cases {
        assert_refused(load(&[("a.tmx", &map)]), "a.tmx", cause);
    }
    assert_refused(load(&[("data.json", "{")]), "data.json", "damaged JSON");
}

#[test]
fn text_from_a_file_is_escaped_and_cut_short() {
    let map = tmx("").replace("orthogonal", &"&#10;\u{202e}".repeat(1000));
    let shown = load(&[("\u{1b}.tmx", &map)]).unwrap_err().to_string();
    assert!(
        shown.starts_with(r#"\u{1b}.tmx: unknown orientation "\n\u{202e}"#) && shown.len() < 400,
        "{shown}"
    );
}
