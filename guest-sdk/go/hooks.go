package tickhost

import (
	"errors"

	"tickhost/raw/collision"
)

// gameHooks are those of the whole game. An error that has nowhere else to go is logged.
type gameHooks struct {
	start                           func() error
	load                            func(Load) error
	frame, tickStart, tick, tickEnd func(float32) error
	connect, away, back             func(Session) error
	disconnect                      func(Session, CloseCode) error
	message, datagram               func(Session, []byte) error
	contacts                        func(*collision.Contacts) error
	handOver                        func() []byte
}

// Load is why there is a new instance. More reasons may appear, and in all of them the world exists.
type Load uint32

const (
	// Fresh is a room that is new and empty, or that this mod is new to.
	Fresh Load = iota
	// Recovered is the world as it was before a tick that failed.
	Recovered
	// Swapped is the world as another module left it, with its players.
	Swapped
	// Restored is a world from a save.
	Restored
)

// Hold is what an [OnConnect] function returns to keep the client waiting for [Session.Admit],
// [Session.Kick] or the host's time-out. It undoes nothing.
var Hold = errors.New("only OnConnect can hold a session")

// askFor takes the hook's name in the schema, which lists none for loading.
func askFor(name, function string, isTaken bool) {
	if mustBeOpen(); isTaken {
		mistake("%s is called twice; merge the two functions", function)
	} else if name != "" {
		declared.hookNames = append(declared.hookNames, name)
	}
}

// OnLoad runs first in every instance, but for migrations. An error stops the room from starting, or
// refuses the swap.
func OnLoad(run func(reason Load) error) {
	askFor("", "OnLoad", declared.hooks.load != nil)
	declared.hooks.load = run
}

// OnStart runs after [OnLoad] in a fresh room. An error stops the room from starting.
func OnStart(run func() error) {
	askFor("", "OnStart", declared.hooks.start != nil)
	declared.hooks.start = run
}

// OnFrame runs each time the loop wakes, with the real seconds since it last did.
func OnFrame(run func(elapsed float32) error) {
	askFor("on-frame", "OnFrame", declared.hooks.frame != nil)
	declared.hooks.frame = run
}

// OnTickStart runs before a tick's commands.
func OnTickStart(run func(dt float32) error) {
	askFor("on-tick-start", "OnTickStart", declared.hooks.tickStart != nil)
	declared.hooks.tickStart = run
}

// OnTick runs after the kinds' Tick methods, and before the collision step.
func OnTick(run func(dt float32) error) {
	askFor("on-tick", "OnTick", declared.hooks.tick != nil)
	declared.hooks.tick = run
}

// OnTickEnd runs last in a tick.
func OnTickEnd(run func(dt float32) error) {
	askFor("on-tick-end", "OnTickEnd", declared.hooks.tickEnd != nil)
	declared.hooks.tickEnd = run
}

// OnConnect runs when a client wants to join. An error refuses it with that message, and undoes what the
// hook did. See also [Hold].
func OnConnect(run func(session Session) error) {
	askFor("on-connect", "OnConnect", declared.hooks.connect != nil)
	declared.hooks.connect = run
}

// OnDisconnect runs once for each session that was let in or held, while its entities still exist.
func OnDisconnect(run func(session Session, reason CloseCode) error) {
	askFor("on-disconnect", "OnDisconnect", declared.hooks.disconnect != nil)
	declared.hooks.disconnect = run
}

// OnAway runs when a client has lost its connection, and may yet come back.
func OnAway(run func(session Session) error) {
	askFor("on-away", "OnAway", declared.hooks.away != nil)
	declared.hooks.away = run
}

// OnBack runs when a client that was away has resumed.
func OnBack(run func(session Session) error) {
	askFor("on-back", "OnBack", declared.hooks.back != nil)
	declared.hooks.back = run
}

// OnMessage gets bytes that the schema says nothing about.
func OnMessage(run func(session Session, bytes []byte) error) {
	askFor("on-message", "OnMessage", declared.hooks.message != nil)
	declared.hooks.message = run
}

// OnDatagram is like [OnMessage], for the unreliable lane.
func OnDatagram(run func(session Session, bytes []byte) error) {
	askFor("on-datagram", "OnDatagram", declared.hooks.datagram != nil)
	declared.hooks.datagram = run
}

// OnContacts gets every contact of a tick once, as the entity with the lower id sees it. It doesn't run
// when there is none.
func OnContacts[V Position](run func(contacts []ContactOf[V]) error) {
	askFor("on-contacts", "OnContacts", declared.hooks.contacts != nil)
	declared.hooks.contacts = func(columns *collision.Contacts) error {
		contacts := make([]ContactOf[V], len(columns.Phases))
		for row := range contacts {
			contacts[row] = contactAt[V](columns, row)
		}
		return run(contacts)
	}
}

// OnHandOver returns bytes for the next module's [Handover]. What it changes in the world is undone.
func OnHandOver(run func() []byte) {
	askFor("on-hand-over", "OnHandOver", declared.hooks.handOver != nil)
	declared.hooks.handOver = run
}
