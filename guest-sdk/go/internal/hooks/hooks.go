// Package hooks has what the generated exports call. Package tickhost fills it in: it can't be called
// directly, since it imports the exports so that a game needn't.
package hooks

import (
	"tickhost/raw/collision"
	"tickhost/raw/requests"
	"tickhost/raw/swap_hooks"
	"tickhost/raw/types"
	"tickhost/wit"
)

// Done and Reply are the results of hooks that can fail.
type (
	Done  = wit.Result[wit.Unit, types.Error]
	Reply = wit.Result[wit.Option[types.Value], types.Error]
)

// Outcome is what came of a request.
type Outcome = wit.Result[requests.Answer, types.Error]

// These are the functions of wit/hooks.wit.
var (
	Describe func() string
	OnLoad   func(reason uint32) Done

	OnFrame, OnTickStart, OnTick, OnTickEnd func(seconds float64)
	Tick                                    func(kind uint32, dt float64)

	OnConnect             func(session uint64) wit.Result[bool, types.Error]
	OnDisconnect          func(session uint64, reason uint32)
	OnCommand             func(session uint64, command uint32, target uint64, payload types.Value) Reply
	OnMessage, OnDatagram func(session uint64, bytes []byte)
	OnAway, OnBack        func(session uint64)

	OnSpawn, OnRemove func(kind uint32, ids []uint64)
	OnTimer           func(timer uint32, handle, entity uint64, payload types.Value)
	OnSignal          func(signal uint32, sender string, payload types.Value)
	OnAnswer          func(request uint32, handle uint64, context types.Value, outcome Outcome)
	OnLetter          func(letter uint32, sender string, payload types.Value) Reply

	OnContact  func(kind uint32, contacts collision.Contacts)
	OnContacts func(contacts collision.Contacts)

	OnMigrate  func(migration uint32, leftovers []swap_hooks.Leftover) Done
	OnHandOver func() []byte
)
