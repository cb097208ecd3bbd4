//! A room's list of mods.

use serde_json::json;

use super::Hosted;
use crate::range::until;
use crate::support::{assert_has, fails, root, succeeds, wasm};

#[tokio::test]
async fn a_room_keeps_its_mods_through_deploys_and_restarts() {
    let hosted = Hosted::start("");
    hosted.call("POST", "", json!({"name": "acme"}));
    let deploy = |hosted: &Hosted, game: &str| {
        let mut command = hosted.command("deploy --allow-data-loss --map-dir");
        command.arg(root().join("tests/games/maze/maps")).arg(wasm(game)).arg("acme/game");
        command
    };
    let add = |grant: &str| {
        let mut command = hosted.command("mods add");
        command.arg(wasm("tinker")).args(["acme/game/main", "--grant", grant]);
        command
    };
    succeeds(&mut deploy(&hosted, "keep"));
    succeeds(&mut hosted.command("rooms create acme/game/plain"));
    let mut client = hosted.join("acme/game/ws/main").await.unwrap();
    fails(&mut add("sessions"), &["nothing has changed", "isn't granted `write Vault.coins`"]);
    assert_has(&succeeds(&mut add("all")), &["data tinker:Motto: added", "tinker is in the room"]);
    until(&mut client, |client| client.mirror().data("tinker:Motto").is_some()).await;
    client.call("tinker:Do", &"rest".into()).await.unwrap();
    assert_eq!(hosted.logged("acme", "nothing to do")["module"], "tinker");
    let (_, metrics) = hosted.ask(&hosted.operator, "GET /metrics", &[]);
    assert_has(&metrics, &[r#"tickhost_mod_traps_total{tenant="acme",game="game",module="tinker"} 0"#]);

    fails(&mut deploy(&hosted, "swarm"), &["in room main, the mod tinker doesn't fit swarm"]);
    fails(&mut hosted.command("deploy acme/game --version 3"), &["version 3 is a mod"]);
    succeeds(&mut deploy(&hosted, "keep"));
    drop(client);
    let hosted = hosted.restart();
    let has_mod = async |hosted: &Hosted, room: &str| {
        hosted.join(&format!("acme/game/ws/{room}")).await.unwrap().mirror().schema().mods == ["tinker"]
    };
    assert!(has_mod(&hosted, "main").await && !has_mod(&hosted, "plain").await);
    assert_has(&succeeds(&mut hosted.command("mods list acme/game/main")), &["tinker", "all"]);

    fails(&mut hosted.command("mods remove tinker acme/game/main"), &["data tinker:Motto: dropped"]);
    succeeds(&mut hosted.command("mods remove tinker acme/game/main --allow-data-loss"));
    hosted.served.signal(rustix::process::Signal::KILL);
    assert!(!has_mod(&hosted.start_again(), "main").await);
}
