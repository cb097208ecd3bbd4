package main

import th "tickhost"

// The commands.
type (
	Step    struct{ To th.Vec2 }
	Buy     struct{ Item Item }
	Inspect struct{ Other th.Session }
	Stop    struct{}
)

// The events, world data and timers.
type (
	News   struct{ Text string }
	Flash  struct{}
	Counts struct{ Frames, Ticks, Contacts uint32 }
	Bell   struct{ Pitch uint8 }
	Mend   struct{}
)

// The signals, the request, the letter, and what a migration gets.
type (
	Ping     struct{ Number uint32 }
	Pong     struct{ Number uint32 }
	Asked    struct{ What string }
	Gift     struct{ Coins uint32 }
	OldGhost struct{ Coins uint32 }
)

type Rules struct {
	Motto string
	Lives uint32
	Scale float32
	Hard  bool
}

var rules = Rules{Lives: 3, Scale: 1}
