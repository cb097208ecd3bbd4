package main

// Each scene calls one part of the contract, and notes what it got.

import (
	"strings"

	th "tickhost"
	"tickhost/raw/columns"
	"tickhost/raw/entities"
	"tickhost/raw/names"
	"tickhost/raw/random"
	"tickhost/raw/types"
	"tickhost/wit"
)

const yard = "yard.tmx"

func entitiesScene() {
	ids := must(th.CreateMany([]Barrel{{Name: "oak"}, {Name: "ash"}, {Name: "elm"}}))
	note("entities.create-many entities.count", "", ids[0], ids[2], must(th.Count[Barrel]()))

	reserved := must(th.ReserveID[Barrel]())
	check(th.CreateWithID(reserved, 0, Barrel{Name: "fir"}))
	twice := th.CodeOf(th.CreateWithID(reserved, 0, Barrel{Name: "fir"}))
	check(th.RaiseIDCounter(5_000_000_000))
	note("entities.reserve-id entities.create-with-id entities.raise-id-counter", "", reserved, twice)

	check(barrelWeight.Set(ids[0], 7))
	note("entities.set entities.get", "", must(barrelWeight.Get(ids[0])))
	check(ids[1].Update(func(barrel *Barrel) { barrel.Name += "en" }))
	check(ids[1].Teleport(th.V2(3, -4)))
	ash := must(ids[1].Get())
	note("entities.set-all entities.get-all entities.teleport", ash.Name, ash.At.X, ash.At.Y)

	check(barrelWeight.SetColumn(1, []uint32{20, 30}))
	check(ids[2].Delete())
	weights, rows := must(barrelWeight.Column(nil)), must(th.RowIDs[Barrel]())
	label := "columns.write columns.read columns.rows columns.ids entities.delete"
	note(label, "", weights[0], weights[1], len(rows), rows[1], rows[2])
	var woods []string
	for _, row := range must(th.All[Barrel]()) {
		woods = append(woods, row.Value.Name)
	}
	note("entities.of-kind", strings.Join(woods, ","), must(th.IDs[Barrel]())[2])
	note("entities.kind-of", "", ids[0].Exists(), ids[2].Exists(), code(ids[2].Get()))
	note("entities.delete-many", "", th.DeleteMany(ids))
}

// rawScene has what an SDK may have no need of itself.
func rawScene() {
	notes, pawn := names.Kind("Note").Ok(), names.Kind("Pawn").Ok()
	note("names.kind names.field", "", pawn, names.Field(pawn, "health").Ok())
	note("names.command names.event", "", names.Command("Buy").Ok(), names.Event("Flash").Ok())
	note("names.data names.timer", "", names.Data("Counts").Ok(), names.Timer("Mend").Ok())
	note("names.signal names.layer", "", names.Signal("Ping").Ok(), names.Layer("zone").Ok())
	note("names.request names.letter", "", names.Request("Asked").Ok(), names.Letter("Gift").Ok())
	entities.Create(notes, 0, []wit.Tuple2[uint32, types.Value]{{F0: 0, F1: types.MakeValueText("entities.create")}})
	note("columns.stale", "", int(columns.Stale(notes, 0).Ok().Rows) == must(th.Count[Note]()))
	note("random.next-u64 random.next-f64", "", random.NextU64() > 0, random.NextF64())
}

func collisionScene() {
	id := must(th.Create(Barrel{At: th.V2(200, 0), Name: "rolling"}))
	side := th.Solid(th.Capsule(1, 2).Rotated(0.5)).Offset(th.V2(8, 0))
	check(id.SetCollider(0, th.Solid(th.Ball(2)).Layer("pawn").Restitution(0.5)))
	check(id.SetCollider(1, side.Layer("pawn", "wall").Mask("wall").Friction(0.25)))
	check(id.SetCollider(2, th.Trigger(th.Hull(th.V2(0, 0), th.V2(2, 0), th.V2(0, 2)))))
	flat := th.CodeOf(id.SetCollider(3, th.Solid(th.Ball(0))))
	note("collision.set-collider collision.remove-collider", "", flat, must(id.RemoveCollider(2)))

	check(id.SetBody(th.DynamicBody(2).GravityScale(0.5).Damping(0.25, 0.125)))
	check(id.SetVelocity(th.V2(1, 2)))
	check(id.SetSpin(th.V3(0, 0, 0.5)))
	check(id.ApplyImpulse(th.V2(4, 0)))
	check(id.ApplyImpulseAt(th.V2(0, 2), th.V2(201, 0)))
	velocity := must(id.Velocity())
	note("collision.set-body collision.set-velocity collision.velocity", "", velocity.X, velocity.Y)
	note("collision.set-spin collision.spin collision.apply-impulse", "", must(id.Spin()).Z)

	hits := must(th.Overlaps(th.Box(th.V2(30, 2)), th.V2(200, 0), th.Filter{Layers: []string{"pawn"}}))
	_, isBarrel := th.As[Barrel](hits[0].Entity)
	note("collision.overlaps", "", len(hits), hits[0].Entity, hits[1].Collider, isBarrel)
	from, to := th.V2(180, 0), th.V2(220, 0)
	hit := must(th.CastRay(from, to, th.Filter{}))
	all := must(th.CastShapeAll(th.Ball(1), from, to, th.Filter{}))
	ignored := must(th.CastRay(from, to, th.Filter{Ignore: id.Any()})) == nil
	note("collision.cast", "", hit.Fraction, hit.Normal.X, hit.Point.X, len(all), ignored)
	slid := must(th.Slide(th.Ball(1), th.V2(200.5, 8), th.V2(0, -8), th.Upright(0.5), th.Filter{}))
	note("collision.slide", "", slid.Position.Y, slid.Ground, len(slid.Hits))
}

func buildMap() {
	walls := th.Walls{From: []th.Choice{{Layer: "Walls"}}, Layer: []string{"wall"}}
	plan := th.MapPlan{File: yard, Walls: []th.Walls{walls}, Spawn: []string{th.KindName[Walker]()}}
	note("maps.build", "", must(th.BuildMap(plan)))
}

func mapsScene() {
	m := must(th.ReadMap(yard))
	level := m.Levels[0]
	note("maps.all", strings.Join(th.Maps(), ","), code(th.ReadMap("nowhere.tmx")))
	note("maps.info maps.layers", m.Orientation, m.Version, level.Size.X, len(level.Layers))
	walls := must(level.Layer("Walls"))
	cells := must(walls.Tiles())
	note("maps.tiles maps.values", walls.Sort, len(cells), cells[1].Centre.Y, len(must(walls.Values())))
	tile := must(m.Tile(cells[0].Number))
	note("maps.tile", tile.Tileset, tile.Size.X, len(tile.Shapes))
	object := must(m.Objects("Walker"))[0]
	speed, _ := object.Properties.Number("speed")
	note("maps.objects", object.Properties["loot.item"].(string), speed, object.Shape.Centre.X)

	start, goal, gap, cell := th.V2(8, 8), th.V2(56, 8), th.V2(40, 40), th.V2(8, 8)
	path := must(th.FindPath(start, goal, th.Search{Smooth: true, Radius: 2}))
	note("paths.find paths.is-clear", "", path.Length, len(path.Points), must(th.IsClear(start, goal, 1)))
	version := th.GridVersion()
	check(th.CloseCells(gap, cell, 0))
	barred := must(th.FindPath(start, goal, th.Search{})).Outcome == th.PathUnreachable
	note("paths.set-cells paths.is-open", "", barred, must(th.IsOpen(gap)))
	check(th.ResetCells(gap, cell))
	note("paths.version", "", version, must(th.IsOpen(gap)))
}

func outsideScene() {
	first := []th.Change{th.PutKey("a/1", []byte("one")).IfVersion(0), th.PutKey("a/2", []byte("two"))}
	write := must(th.StoreWrite(first, Asked{"write"}))
	must(th.StoreWrite([]th.Change{th.CheckKey("a/1", 0), th.DeleteKey("a/2")}, Asked{"conflict"}))
	must(th.StoreWrite([]th.Change{th.PutKey("b", []byte("unanswered"))}, nil))
	must(th.StoreGet([]string{"a/2", "a/3"}, Asked{"get"}))
	must(th.StoreScan("a/", "", 1, Asked{"scan"}))
	note("store.write store.get store.scan requests.is-pending", "", write.IsPending())
	buy := th.Call{Service: "shop", Method: "POST", Path: "/buy", AfterSave: true}
	buy.ContentType, buy.Body = "application/json", []byte("{}")
	must(buy.Send(Asked{"call"}))
	note("services.call", "", code(th.Call{Service: "shop", Path: "/../x"}.Send(nil)))
	must(th.SendLetter("elsewhere", Gift{1}, Asked{"send"}))
	check(th.Subscribe("news"))
	check(th.Publish("news", Gift{2}))
	must(th.CreateRoom("cellar", map[string]string{"lives": "1"}, Asked{"create"}))
	note("post.send post.subscribe post.publish post.create-room", "")
}

func roomScene() {
	note("settings.get", rules.Motto, rules.Lives, rules.Scale, rules.Hard)
	note("clock.tick clock.time clock.dt clock.utc-ms", "", th.Tick(), th.Time(), th.Dt(), th.UnixMilli())
	note("room.name room.seats", th.RoomName(), th.Seats())
	check(th.SetLabel("stage", "playing"))
	check(th.SetLabel("gone", "soon"))
	check(th.RemoveLabel("gone"))
	_, isLeft := th.Label("gone")
	note("room.set-label room.label", orNone(th.Label("stage")), !isLeft)
	check(th.SetLocked(true))
	note("room.set-locked room.locked", "", th.IsLocked())
	check(th.SetLocked(false))

	must(th.StartTimer(th.After(0.125).ThenEvery(0.0625), Bell{1}))
	spare := must(th.StartTimer(th.After(2), Bell{2}))
	remaining, _ := spare.Remaining()
	note("timers.start timers.remaining timers.cancel", "", remaining, spare.Cancel(), spare.Cancel())
	check(th.Signal(Ping{20}))
	th.Save()
	th.LogInfo("half way, with 100%% of a {brace}")
	note("signals.send lifecycle.save log.write", "")
}

func sessionsScene(session, other th.Session) {
	text := strings.Join([]string{
		session.Name(), other.Token(), orNone(session.Parameter("team")), orNone(session.User()),
		orNone(session.Claims()), orNone(session.Claim("role")), orNone(other.User()),
	}, "|")
	note("sessions.name sessions.token sessions.parameter sessions.user sessions.claims sessions.claim", text)
	check(session.SetBudget(10_000))
	note("sessions.all sessions.set-budget", "", len(th.Sessions()))

	pawn, sample := must(th.OwnedBy[Pawn](session))[0], must(th.IDs[Sample]())[0]
	check(sample.SetOwner(other))
	note("entities.owned-by entities.set-owner entities.owner", "", pawn, must(sample.Owner()))

	check(sample.SetGroup(7))
	check(session.SetGroups(7, 9))
	label := "interest.set-group interest.group interest.set-session-groups interest.session-groups"
	note(label, "", must(sample.Group()), must(session.Groups())[1])
	check(other.Unwatch())
	check(other.WatchPoint(th.V2(100, 0), 50, 5))
	check(session.WatchEverything())
	note("interest.unwatch interest.watch-point interest.watch-everything interest.viewers", "", len(must(pawn.Viewers())))

	check(session.Send(News{"to one"}))
	check(th.Broadcast(News{"to all"}))
	check(pawn.SendToViewers(Flash{}))
	note("events.send events.broadcast events.send-to-viewers", "")
	check(session.SendBytes([]byte("one")))
	check(th.BroadcastBytes([]byte("all")))
	check(session.SendBytesOn(th.Unordered, []byte("one, unordered")))
	check(th.BroadcastBytesOn(th.Unordered, []byte("all, unordered")))
	note("events.send-raw events.broadcast-raw events.send-raw-on events.broadcast-raw-on", "")

	at := must(th.PositionAsSeen[th.Vec2](other, pawn))
	past := th.Filter{Layers: []string{"pawn"}, AsSeenBy: other}
	near := must(th.Overlaps(th.Ball(1), at, past))
	hit := must(th.CastRay(at.Sub(th.V2(0, 8)), at, past))
	note("rewind.seen-tick rewind.position rewind.overlaps rewind.cast", "", must(other.SeenTick()), at.X, len(near), hit.Entity)
	must(other.Move("elsewhere", Gift{3}, Asked{"move"}))
	note("post.move-session", "")
}
