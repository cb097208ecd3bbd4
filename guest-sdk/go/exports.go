package tickhost

import (
	"errors"
	"strings"

	"tickhost/internal/abi"
	"tickhost/internal/hooks"
	"tickhost/raw/collision"
	"tickhost/raw/swap_hooks"
	"tickhost/raw/types"
	_ "tickhost/raw/wit_exports" // A game that imports this package then has the exports.
	"tickhost/wit"
)

// export runs one call from the host.
func export(current uint64, run func()) {
	defer trapOnPanic()
	if !declared.sealed {
		if declared.seal(); len(declared.mistakes) > 0 {
			trap(strings.Join(declared.mistakes, "\n"))
		}
	}
	hook = hookState{current: AnyID(current)}
	run()
	abi.FinishCollection()
}

// logged runs a hook whose error has nowhere else to go.
func logged(name string, run func() error) {
	export(0, func() {
		if err := run(); err != nil {
			LogError("%s failed: %v", name, err)
		}
	})
}

// loading runs a hook that may be the first of its instance.
func loading(run func() error) (outcome hooks.Done) {
	export(0, func() {
		err := declared.settings.load()
		if err == nil {
			err = run()
		}
		if err != nil {
			outcome = wit.Err[wit.Unit](toHost(err))
		}
	})
	return outcome
}

func (r *role) deliverForReply(id uint32, target uint64, in delivery) (result hooks.Reply) {
	export(target, func() {
		if value, err := r.list[id].handle(&in); err != nil {
			result = wit.Err[reply](toHost(err))
		} else {
			result = wit.Ok[reply, types.Error](value)
		}
	})
	return result
}

func (r *role) deliver(id uint32, entity uint64, in delivery) {
	export(entity, func() {
		if _, err := r.list[id].handle(&in); err != nil {
			LogError("the handler of %s failed: %v", r.list[id].name, err)
		}
	})
}

func init() {
	exportLifecycle(&declared.hooks)
	exportTicks(&declared.hooks)
	exportSessions(&declared.hooks)
	exportHandlers()
}

func exportLifecycle(game *gameHooks) {
	hooks.Describe = func() (schema string) {
		export(0, func() { schema = declared.describe() })
		return schema
	}
	hooks.OnLoad = func(reason uint32) hooks.Done {
		return loading(func() (err error) {
			if game.load != nil {
				err = game.load(Load(reason))
			}
			if err == nil && game.start != nil && Load(reason) == Fresh {
				err = game.start()
			}
			return err
		})
	}
	hooks.OnMigrate = func(id uint32, leftovers []swap_hooks.Leftover) hooks.Done {
		return loading(func() error { return declared.migrations[id].runAll(leftovers) })
	}
	hooks.OnHandOver = func() (bytes []byte) {
		export(0, func() { bytes = game.handOver() })
		return bytes
	}
}

func exportTicks(game *gameHooks) {
	timed := func(name string, run *func(float32) error) func(float64) {
		return func(seconds float64) { logged(name, func() error { return (*run)(float32(seconds)) }) }
	}
	hooks.OnFrame, hooks.OnTickStart = timed("OnFrame", &game.frame), timed("OnTickStart", &game.tickStart)
	hooks.OnTick, hooks.OnTickEnd = timed("OnTick", &game.tick), timed("OnTickEnd", &game.tickEnd)
	hooks.Tick = func(kind uint32, dt float64) {
		export(0, func() { declared.kinds.list[kind].pass(float32(dt)) })
	}
	hooks.OnSpawn = func(kind uint32, ids []uint64) { export(0, func() { declared.kinds.list[kind].spawned(ids) }) }
	hooks.OnRemove = func(kind uint32, ids []uint64) { export(0, func() { declared.kinds.list[kind].removed(ids) }) }
	hooks.OnContact = func(kind uint32, contacts collision.Contacts) {
		export(0, func() { declared.kinds.list[kind].touched(&contacts) })
	}
	hooks.OnContacts = func(contacts collision.Contacts) {
		logged("OnContacts", func() error { return game.contacts(&contacts) })
	}
}

func exportSessions(game *gameHooks) {
	hooks.OnConnect = func(session uint64) (verdict wit.Result[bool, types.Error]) {
		export(0, func() {
			if err := game.connect(Session(session)); err == nil || errors.Is(err, Hold) {
				verdict = wit.Ok[bool, types.Error](err == nil)
			} else {
				verdict = wit.Err[bool](toHost(err))
			}
		})
		return verdict
	}
	hooks.OnDisconnect = func(session uint64, reason uint32) {
		logged("OnDisconnect", func() error { return game.disconnect(Session(session), CloseCode(reason)) })
	}
	hooks.OnAway = func(session uint64) { logged("OnAway", func() error { return game.away(Session(session)) }) }
	hooks.OnBack = func(session uint64) { logged("OnBack", func() error { return game.back(Session(session)) }) }
	hooks.OnMessage = func(session uint64, bytes []byte) {
		logged("OnMessage", func() error { return game.message(Session(session), bytes) })
	}
	hooks.OnDatagram = func(session uint64, bytes []byte) {
		logged("OnDatagram", func() error { return game.datagram(Session(session), bytes) })
	}
}

func exportHandlers() {
	hooks.OnCommand = func(session uint64, command uint32, target uint64, payload types.Value) hooks.Reply {
		return declared.commands.deliverForReply(command, target, delivery{payload: payload, session: Session(session)})
	}
	hooks.OnLetter = func(letter uint32, sender string, payload types.Value) hooks.Reply {
		return declared.letters.deliverForReply(letter, 0, delivery{payload: payload, sender: sender})
	}
	hooks.OnTimer = func(timer uint32, handle, entity uint64, payload types.Value) {
		declared.timers.deliver(timer, entity, delivery{payload: payload, timer: TimerHandle(handle)})
	}
	hooks.OnSignal = func(signal uint32, sender string, payload types.Value) {
		declared.signals.deliver(signal, 0, delivery{payload: payload, sender: sender})
	}
	hooks.OnAnswer = func(request uint32, handle uint64, context types.Value, outcome hooks.Outcome) {
		answer, failure := unwrap(outcome)
		in := delivery{payload: context, answer: newAnswer(handle, answer), failure: failure}
		declared.requests.deliver(request, 0, in)
	}
}
