package tickhost

import (
	"tickhost/raw/events"
	"tickhost/raw/interest"
	"tickhost/raw/rewind"
	"tickhost/raw/sessions"
	"tickhost/raw/types"
)

// Session is a client, from [OnConnect] until [OnDisconnect] returns. 0 is none.
type Session uint64

// Lane is how a message travels. Over WebSocket, all arrive in order.
type Lane uint32

const (
	// Ordered is the default.
	Ordered Lane = iota
	// Unordered arrives, and waits for no other.
	Unordered
	// Unreliable arrives at once or never, and has at most 1,000 bytes.
	Unreliable
)

func (l Lane) option() (string, any) {
	return "lane", [...]string{"ordered", "unordered", "unreliable"}[l]
}

// CloseCode is why a session ended. docs/protocol.md lists them all.
type CloseCode uint32

// The codes that a game most often sees.
const (
	CloseLeft     CloseCode = 1
	CloseLost     CloseCode = 2
	CloseTimedOut CloseCode = 3
	CloseKicked   CloseCode = 5
	CloseShutdown CloseCode = 6
	CloseReplaced CloseCode = 16
	CloseEnded    CloseCode = 17
	CloseMoved    CloseCode = 21
)

// Sessions returns those that have joined, by rising id.
func Sessions() []Session { return recast[Session](sessions.All()) }

// Name is from the client's hello, and unchecked. It is empty once the session is gone.
func (s Session) Name() string { return sessions.Name(uint64(s)).Ok() }

// Token is from the client's hello, and unchecked. It is empty if it proved a [Session.User].
func (s Session) Token() string { return sessions.Token(uint64(s)).Ok() }

// Parameter is from the client's hello, and unchecked.
func (s Session) Parameter(key string) (string, bool) {
	return sessions.Parameter(uint64(s), valid(key)).Ok().Get()
}

// User is who this is, if the token was a JWT that one of the game's keys signed: its sub claim.
func (s Session) User() (string, bool) { return sessions.User(uint64(s)).Ok().Get() }

// Claims returns all claims of the user's JWT, as a JSON object.
func (s Session) Claims() (string, bool) { return sessions.Claims(uint64(s)).Ok().Get() }

// Claim returns one claim: a string as it is, and anything else as JSON.
func (s Session) Claim(key string) (string, bool) {
	return sessions.Claim(uint64(s), valid(key)).Ok().Get()
}

// IsAway reports whether its client has lost its connection, and may yet come back.
func (s Session) IsAway() bool { return sessions.IsAway(uint64(s)).Ok() }

// SeenTick returns the tick that its player was looking at when it sent its last command.
func (s Session) SeenTick() (float64, error) { return unwrap(rewind.SeenTick(uint64(s))) }

// SetBudget limits the changes that it gets in one tick. With 0, only the server's limit holds.
func (s Session) SetBudget(bytesPerTick uint32) error {
	return check(sessions.SetBudget(uint64(s), bytesPerTick))
}

// Admit lets in a session that got a [Hold].
func (s Session) Admit() error { return check(sessions.Admit(uint64(s))) }

// Kick ends the session. [OnDisconnect] runs when the current hook has returned.
func (s Session) Kick(reason string) error { return check(sessions.Kick(uint64(s), valid(reason))) }

// Send sends an event to this client, with the state of this tick.
func (s Session) Send(event any) error {
	return declared.events.send(event, func(id uint32, payload types.Value) done {
		return events.Send(uint64(s), id, payload)
	})
}

// SendBytes sends bytes that the schema says nothing about.
func (s Session) SendBytes(bytes []byte) error { return check(events.SendRaw(uint64(s), bytes)) }

// SendBytesOn is like [Session.SendBytes], with a lane.
func (s Session) SendBytesOn(lane Lane, bytes []byte) error {
	return check(events.SendRawOn(uint64(s), uint32(lane), bytes))
}

// Watch centres the view on an entity, and follows it. Entities enter at the radius or less, and leave
// beyond radius + margin. Views need [Game.Interest].
func (s Session) Watch(anchor Entity, radius, margin float32) error {
	return tell(anchor, func(id uint64) done { return interest.WatchEntity(uint64(s), id, radius, margin) })
}

// WatchPoint centres the view on a fixed point.
func (s Session) WatchPoint(point Vector, radius, margin float32) error {
	return check(interest.WatchPoint(uint64(s), point.raw(), radius, margin))
}

// WatchEverything lets the session see at any distance, and also kinds that have no position.
func (s Session) WatchEverything() error { return check(interest.WatchEverything(uint64(s))) }

// Unwatch removes the view. The session still sees what it owns, and global kinds.
func (s Session) Unwatch() error { return check(interest.Unwatch(uint64(s))) }

// SetGroups replaces the groups that the session is in. See [ID.SetGroup].
func (s Session) SetGroups(groups ...uint32) error {
	return check(interest.SetSessionGroups(uint64(s), groups))
}

// Groups returns what [Session.SetGroups] gave it.
func (s Session) Groups() ([]uint32, error) { return unwrap(interest.SessionGroups(uint64(s))) }
