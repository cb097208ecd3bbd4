//! What a release made must work in every later one. `tests/compatibility` holds it, and nothing there ever changes.

use std::fs;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::hosted::{Hosted, serve};
use crate::served::Served;
use crate::shop::{Shop, all};
use crate::support::{assert_has, json, released, root, succeeds};

const BUDGETS: &str = "--limit=tick_budget=1min --limit=load_budget=1min";

fn read_json(path: &std::path::Path) -> Json {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// A folder with copies, since opening a database may change it.
fn shop_with(files: &[&str]) -> Shop {
    let shop = Shop::open();
    for name in files {
        fs::create_dir_all(shop.path(name).parent().unwrap()).unwrap();
        fs::copy(released(name), shop.path(name)).unwrap();
    }
    shop
}

#[test]
fn the_game_passes_its_test() {
    let shop = shop_with(&["game.wasm", "gems.jsonl"]);
    assert_has(&succeeds(&mut shop.command(&format!("test game.wasm gems.jsonl {BUDGETS}"))), &["1 passed"]);
}

#[test]
fn the_recording_of_a_game_that_uses_the_whole_contract_replays() {
    let replayed = json(&mut shop_with(&["contract.rec"]).command("replay contract.rec"));
    let recorded = read_json(&released("contract.json"));
    assert_eq!((&replayed["ticks"], &replayed["hash"]), (&recorded["ticks"], &recorded["hash"]));
}

#[tokio::test]
async fn the_save_opens_whole() {
    let (shop, world) =
        (shop_with(&["game.wasm", "world.json", "data/tickhost.db"]), read_json(&released("world.json")));
    succeeds(&mut shop.command("import imported world.json"));
    for folder in ["data", "imported"] {
        let exported: Json =
            serde_json::from_str(&succeeds(&mut shop.command(&format!("export {folder}")))).unwrap();
        assert_eq!((all(&exported, "Gem"), &exported["tick"]), (all(&world, "Gem"), &world["tick"]));
        let served = Served::start(shop.run(&format!("--data={folder}")));
        assert!(served.join().await.mirror().tick() > world["tick"].as_u64().unwrap());
        served.stop();
    }
    assert_eq!(all(&world, "Gem").len(), 12);
}

#[tokio::test]
async fn the_server_has_its_tenant_token_game_and_room() {
    let token = fs::read_to_string(released("server/token")).unwrap();
    let hosted = Hosted::launch(Some(token.trim()), |folder: &TempDir| {
        fs::create_dir(folder.path().join("tickhost-data")).unwrap();
        fs::copy(released("server/tickhost.db"), folder.path().join("tickhost-data/tickhost.db")).unwrap();
        serve(folder, "")
    });
    assert_eq!(hosted.get("/studio/games/game/rooms/kept")["seats"], json!(5));
    let player = hosted.join("studio/game/ws/kept").await.unwrap();
    assert!(player.mirror().tick() > 100);
}

/// Both clients are tested against today's vectors.
#[test]
fn every_wire_vector_is_still_one() {
    let (old, new) =
        (read_json(&released("vectors.json")), read_json(&root().join("host/wire/vectors.json")));
    let lists: Vec<_> =
        old.as_object().unwrap().iter().filter_map(|(key, it)| Some((key, it.as_array()?))).collect();
    assert!(!lists.is_empty());
    for (key, vectors) in lists {
        for vector in vectors {
            assert!(new[key].as_array().unwrap().contains(vector), "{key} has lost {vector}");
        }
    }
}
