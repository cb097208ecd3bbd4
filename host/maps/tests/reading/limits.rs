use tickhost_maps::MapLimits;

use crate::fixtures::*;

const OUT_OF_MEMORY: &str = "max_map_memory_bytes is 1000000";

fn limits(change: impl FnOnce(&mut MapLimits)) -> MapLimits {
    let mut limits = MapLimits::default();
    change(&mut limits);
    limits
}

fn one_megabyte() -> MapLimits {
    limits(|limits| limits.max_map_memory_bytes = 1_000_000)
}

fn large_properties() -> String {
    format!(r#"<properties><property name="p" value="{}"/></properties>"#, "x".repeat(50_000))
}

#[test]
fn bytes_and_cells_count_over_the_whole_folder() {
    let map = packed_tmx(&[0; 4], "");
    let files = [("a.tmx", map.as_str()), ("b.tmx", &map)];
    let within = |bytes, cells| {
        load_within(&files, &limits(|it| (it.max_map_bytes, it.max_map_cells) = (bytes, cells)))
    };
    let bytes = 2 * map.len();
    assert!(within(bytes, 8).is_ok());
    assert_refused(within(bytes - 1, 8), "b.tmx", &format!("max_map_bytes is {}", bytes - 1));
    assert_refused(within(bytes, 7), "b.tmx", "max_map_cells is 7");
}

#[test]
fn objects_and_points_count_as_cells() {
    let map = tmx(r#"<objectgroup><object><polyline points="0,0 1,1"/></object></objectgroup>"#);
    let within = |cells| load_within(&[("a.tmx", &map)], &limits(|limits| limits.max_map_cells = cells));
    assert!(within(3).is_ok());
    assert_refused(within(2), "a.tmx", "max_map_cells is 2");
}

#[test]
fn data_is_not_unpacked_past_its_stated_size() {
    for compression in ["gzip", "zlib", "zstd"] {
        let map = packed_tmx(&vec![0; 100_000], compression);
        assert_refused(load(&[("a.tmx", &map)]), "a.tmx", "more than the 4 cells");
        let huge = map.replace(r#""2""#, r#""4000000000""#);
        assert_refused(load(&[("a.tmx", &huge)]), "a.tmx", "max_map_cells is 16000000");
    }
}

#[test]
fn a_large_zstd_window_is_refused() {
    // The header of a frame that asks for 64 MiB.
    let map = tmx_with_data(r#"encoding="base64" compression="zstd""#, "KLUv/QCA");
    assert_refused(load(&[("a.tmx", &map)]), "a.tmx", "67108864");
}

#[test]
fn every_copy_of_an_inherited_value_counts() {
    let template = format!("<template><object>{}</object></template>", large_properties());
    let member = format!(r#"{{"name":"p","type":"string","value":"{}"}}"#, "x".repeat(50_000));
    let project = format!(r#"{{"propertyTypes":[{{"name":"Big","members":[{member}]}}]}}"#);
    let tile =
        format!(r#"<tileset firstgid="1"><tile id="0">{}</tile></tileset><objectgroup>"#, large_properties());
    let group = format!("<group>{}", large_properties());
    let ways = [
        ("<objectgroup>", r#"<object template="t.tx"/>"#, "</objectgroup>"),
        ("<objectgroup>", r#"<object type="Big"/>"#, "</objectgroup>"),
        (&tile, r#"<object gid="1"/>"#, "</objectgroup>"),
        (&group, "<imagelayer/>", "</group>"),
    ];
    for (open, heir, close) in ways {
        let with = |copies| {
            let map = tmx(&format!("{open}{}{close}", heir.repeat(copies)));
            load_within(
                &[("a.tmx", &map), ("t.tx", &template), ("p.tiled-project", &project)],
                &one_megabyte(),
            )
        };
        assert!((500_000..1_000_000).contains(&with(10).unwrap().memory_bytes()));
        assert_refused(with(30), "a.tmx", OUT_OF_MEMORY);
    }
}

#[test]
fn a_level_file_counts_each_time_it_is_used() {
    let level = format!(r#"{{"pxWid":1,"pxHei":1,"layerInstances":[]}}{}"#, " ".repeat(50_000));
    let entries = [r#"{"identifier":"L","externalRelPath":"l.ldtkl"}"#; 30].join(",");
    let project = format!(r#"{{"jsonVersion":"1","defaultGridSize":8,"defs":{{}},"levels":[{entries}]}}"#);
    assert_refused(
        load_within(&[("a.ldtk", &project), ("l.ldtkl", &level)], &one_megabyte()),
        "l.ldtkl",
        OUT_OF_MEMORY,
    );
}

#[test]
fn a_tileset_counts_once_for_all_maps() {
    let tileset = format!(r#"<tileset tilewidth="8"><tile id="0">{}</tile></tileset>"#, large_properties());
    let map = tmx(r#"<tileset firstgid="1" source="t.tsx"/>"#);
    let names: Vec<_> = (0..100).map(|index| format!("{index}.tmx")).collect();
    let files: Vec<_> =
        names.iter().map(|name| (name.as_str(), map.as_str())).chain([("t.tsx", &*tileset)]).collect();
    assert_eq!(load_within(&files, &one_megabyte()).unwrap().all().len(), 100);
}

#[test]
fn the_parsed_form_of_a_file_counts() {
    let (json, xml) = (format!("[{}]", ["{}"; 50_000].join(",")), tmx(&"<a/>".repeat(50_000)));
    assert_refused(load_within(&[("a.json", &json)], &one_megabyte()), "a.json", OUT_OF_MEMORY);
    assert_refused(load_within(&[("a.tmx", &xml)], &one_megabyte()), "a.tmx", OUT_OF_MEMORY);
}

#[test]
fn an_element_has_few_attributes() {
    let attributes: String = (0..65).map(|index| format!(r#" a{index}=">""#)).collect();
    assert_refused(
        load(&[("a.tmx", &tmx(&format!("<a{attributes}/>")))]),
        "a.tmx",
        "more than 64 attributes",
    );
}

#[test]
fn nesting_is_bounded_on_a_small_stack() {
    let check = || {
        let nested = |open: &str, close: &str, depth| tmx(&(open.repeat(depth) + &close.repeat(depth)));
        let groups = |depth| load(&[("a.tmx", &nested("<group>", "</group>", depth))]);
        assert!(groups(32).is_ok());
        assert_refused(groups(33), "a.tmx", "groups are nested more than 32 deep");
        assert_refused(groups(100_000), "a.tmx", "elements are nested more than 128 deep");
        let classes =
            nested(r#"<properties><property name="p" type="class">"#, "</property></properties>", 40);
        assert_refused(load(&[("a.tmx", &classes)]), "a.tmx", "properties are nested more than 32 deep");
        assert_refused(load(&[("a.json", &"[".repeat(100_000))]), "a.json", "recursion limit");
        let endless =
            r#"{"propertyTypes":[{"name":"C","members":[{"name":"c","type":"class","propertyType":"C"}]}]}"#;
        let map = tmx(r#"<imagelayer class="C"/>"#);
        assert_refused(
            load(&[("a.tmx", &map), ("p.tiled-project", endless)]),
            "a.tmx",
            "properties are nested",
        );
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}
