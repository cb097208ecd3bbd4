// The conformance game: it uses every import and hook, and keeps what it sees as Note entities. Each language
// has the same game, and one script must leave them all in one state.
package main

import (
	"errors"
	"fmt"

	th "tickhost"
)

func init() {
	th.DeclareGame(th.Game{
		Name:     "conformance",
		TickRate: 16,
		Grants:   []string{"write Pawn.health", "hear Ping"},
		Maps:     true,
		Interest: &th.Interest{CellSize: 64},
		Collision: &th.Collision{
			Rigid:   true,
			Gravity: th.V2(0, -8),
			Unit:    2,
			Layers:  []string{"wall", "pawn", "zone"},
			Pairs:   [][2]string{{"pawn", "wall"}, {"pawn", "zone"}},
		},
		Rooms:   &th.Rooms{Seats: 8, ClientSettings: []string{"motto"}},
		Players: &th.Players{GraceSeconds: new(30), SecondLogin: th.RefuseSecondLogin},
	})
	declareKinds()
	th.DeclareEvent[News]()
	th.DeclareEvent[Flash](th.Unordered)
	th.DeclareData[Counts]()
	th.DeclareSignal[Ping]()
	th.DeclareSettings(&rules)
	declareTicks()
	declareSessions()
	declareHandlers()
	declareMigrations()
}

func main() {}

func declareTicks() {
	noteFirst := func(label string) func(float32) error {
		return func(seconds float32) error {
			if th.Tick() == 1 {
				note(label, "", seconds)
			}
			return nil
		}
	}
	th.OnLoad(func(reason th.Load) error {
		bytes, exists := th.Handover()
		note("describe on-load lifecycle.handover", orNone(string(bytes), exists), reason == th.Swapped, th.Random().Below(100))
		return nil
	})
	th.OnStart(start)
	th.OnHandOver(func() []byte { return fmt.Appendf(nil, "from tick %d", th.Tick()) })
	th.OnFrame(func(elapsed float32) error {
		check(th.UpdateData(func(counts *Counts) { counts.Frames++ }))
		return noteFirst("on-frame")(elapsed)
	})
	th.OnTickStart(noteFirst("on-tick-start"))
	th.OnTick(tick)
	th.OnContacts(func(contacts []th.Contact) error {
		if first := contacts[0]; first.Phase == th.Enter {
			note("on-contacts", "", first.Entity, first.Other)
		}
		return th.UpdateData(func(counts *Counts) { counts.Contacts += uint32(len(contacts)) })
	})
	th.OnTickEnd(noteFirst("on-tick-end"))
}

func start() error {
	must(th.CreateMany([]Sample{newSample(""), newSample("second")}))
	var runners []Runner
	for role := range uint8(9) {
		runners = append(runners, Runner{Role: role, At: th.V2(0.1, 0)})
	}
	must(th.CreateMany(runners))
	zone := Zone{th.V2(111, 0)}
	if th.Random().Chance(0.5) {
		zone.At.X = 110
	}
	must(th.Create(zone))
	buildMap()
	return nil
}

func tick(dt float32) error {
	counts := must(th.Data[Counts]())
	counts.Ticks++
	check(th.SetData(counts))
	switch counts.Ticks {
	case 1:
		note("tick on-tick world-data.get world-data.set", "", dt)
	case 2:
		entitiesScene()
	case 3:
		rawScene()
	case 4:
		collisionScene()
	case 5:
		mapsScene()
	case 6:
		outsideScene()
	case 7:
		roomScene()
	case 8:
		return errors.New("an error that is only logged")
	case 31:
		walker := must(th.All[Walker]())[0].Value
		check(th.ClearMap())
		note("maps.clear", "", walker.Arrived, walker.At.X, must(th.Count[Walker]()))
	}
	return nil
}

func declareSessions() {
	th.OnConnect(connect)
	// The one digit of a message names a session to let in, and that of a datagram one to kick.
	th.OnMessage(func(session th.Session, bytes []byte) error {
		note("on-message sessions.admit", "", session, len(bytes))
		return th.Session(bytes[0] - '0').Admit()
	})
	th.OnDatagram(func(session th.Session, bytes []byte) error {
		note("on-datagram sessions.kick", "", session, len(bytes))
		return th.Session(bytes[0] - '0').Kick("by request")
	})
	th.OnAway(func(session th.Session) error {
		note("on-away sessions.is-away", "", session, session.IsAway())
		return nil
	})
	th.OnBack(func(session th.Session) error {
		note("on-back", "", session, session.IsAway())
		return nil
	})
	th.OnDisconnect(func(session th.Session, reason th.CloseCode) error {
		note("on-disconnect", session.Name(), reason, reason == th.CloseKicked)
		return nil
	})
}

func connect(session th.Session) error {
	name := session.Name()
	note("on-connect post.arrival", name, session, must(th.Arrival[Gift]()) == nil)
	if name == "Refused" {
		return errors.New("not today")
	}
	pawn := must(th.CreateOwned(session, Pawn{At: th.V2(100, 0), Name: name, Health: 100}))
	check(session.Watch(pawn, 64, 8))
	note("interest.watch-entity", "", pawn)
	if name == "Held" {
		return th.Hold
	}
	return nil
}

func declareHandlers() {
	th.OnEntityCommand(func(pawn *Pawn, _ th.Session, step Step) error {
		pawn.At = step.To
		return nil
	}, th.Input)
	th.OnEntityCommandWithReply((*Pawn).Buy)
	th.OnCommand(func(session th.Session, inspect Inspect) error {
		sessionsScene(session, inspect.Other)
		return nil
	})
	th.OnCommand(func(th.Session, Stop) error {
		th.EndRoom("that is all")
		note("room.end", "")
		return nil
	})
	th.OnTimer(func(handle th.TimerHandle, bell Bell) error {
		note("on-timer", "", bell.Pitch, th.Tick(), th.Tick() >= 10 && handle.Cancel())
		return nil
	})
	th.OnEntityTimer(func(pawn *Pawn, _ th.TimerHandle, _ Mend) error {
		pawn.Health += 5
		return nil
	})
	th.OnSignal(func(sender string, pong Pong) error {
		note("on-signal", sender, pong.Number)
		return nil
	}, th.Of("echo"))
	th.OnAnswer(answered)
	th.OnLetterWithReply(func(sender string, gift Gift) (uint32, error) {
		note("on-letter", sender, gift.Coins)
		if gift.Coins == 0 {
			return 0, errors.New("an empty gift")
		}
		return gift.Coins + 1, nil
	})
}

func (p *Pawn) Buy(session th.Session, buy Buy) (uint32, error) {
	p.Health--
	note("on-command", buy.Item.Name, session, th.Current())
	if buy.Item.Count > 5 {
		return 0, th.Errorf(101, "too many")
	}
	_, err := th.StartTimer(th.After(0.125).On(th.Current()), Mend{})
	return uint32(buy.Item.Count) * 3, err
}

func answered(asked Asked, answer th.Answer, failure error) error {
	if failure != nil {
		note("on-answer", asked.What, th.CodeOf(failure))
		return nil
	}
	note("on-answer", asked.What, 0, answer.Version(), answer.HasMore())
	for _, entry := range answer.Entries {
		note("on-answer", fmt.Sprintf("%s=%s", entry.Key, entry.Value), entry.Version, entry.Exists())
	}
	return nil
}

func declareMigrations() {
	th.MigrateField("hp", func(pawn *Pawn, old float32) error {
		pawn.Health = uint8(old * 100)
		return nil
	})
	th.MigrateKind("Ghost", func(id th.AnyID, owner th.Session, old OldGhost) error {
		note("on-migrate", "Ghost", id, owner, old.Coins)
		return nil
	})
	th.MigrateData("Round", func(old string) error {
		note("on-migrate", old)
		return nil
	})
	th.MigrateTimer("Heal", func(when th.When, amount uint8) error {
		note("on-migrate", "Heal", amount)
		_, err := th.StartTimer(when, Mend{})
		return err
	})
}
