package tickhost

import (
	"reflect"
	"unsafe"

	"tickhost/internal/codec"
	"tickhost/raw/types"
	"tickhost/wit"
)

// delivery is what comes with a command, a timer, a signal, an answer or a letter. Each fills its parts.
type delivery struct {
	payload types.Value
	session Session
	timer   TimerHandle
	sender  string
	answer  Answer
	failure error
}

type reply = wit.Option[types.Value]

type handler func(in *delivery) (reply, error)

// nothing is the reply of a handler that has none.
type nothing struct{}

// handle declares P in a role, with the function that takes it. It returns nil after a mistake.
func handle[P, R any](r *role, options []Option, run func(*delivery, P) (R, error)) *declaration {
	d := r.add(reflect.TypeFor[P](), options)
	if d == nil {
		return nil
	}
	replyType := d.declareReply(reflect.TypeFor[R]())
	d.keys["hears"] = r == &declared.signals || r == &declared.letters
	d.handle = func(in *delivery) (reply, error) {
		result, err := run(in, decode[P](d.value, in.payload))
		if err != nil || replyType == nil {
			return reply{}, err
		}
		return wit.Some(encode(replyType, unsafe.Pointer(&result))), nil
	}
	return d
}

func (d *declaration) declareReply(goType reflect.Type) *codec.Type {
	if goType == reflect.TypeFor[nothing]() {
		return nil
	}
	replyType, err := codec.Of(goType)
	if err != nil {
		mistake("%s can't have a reply of %v: %v", d.name, goType, err)
		return nil
	}
	d.keys["reply"] = replyType.Schema()
	return replyType
}

// declaredKind returns nil after a mistake.
func declaredKind[T any]() *declaration {
	kind, err := kindOf[T]()
	if err != nil {
		mistake("%v, ahead of this call", err)
	}
	return kind
}

// OnCommand declares something that clients send, and its handler. An error undoes what the handler did,
// and goes to the sender. It takes [Named], [Was], [Input] and a [Lane].
func OnCommand[C any](run func(session Session, command C) error, options ...Option) {
	OnCommandWithReply(func(s Session, c C) (nothing, error) { return nothing{}, run(s, c) }, options...)
}

// OnCommandWithReply is like [OnCommand], and the sender gets what the handler returns.
func OnCommandWithReply[C, R any](run func(session Session, command C) (R, error), options ...Option) {
	handle(&declared.commands, options, func(in *delivery, c C) (R, error) { return run(in.session, c) })
}

// OnEntityCommand is like [OnCommand], for one that is aimed at an entity which the sender owns. What the
// handler changes in that is stored. A method fits, as in OnEntityCommand((*Player).Steer).
func OnEntityCommand[T, C any](run func(target *T, session Session, command C) error, options ...Option) {
	withNothing := func(target *T, s Session, c C) (nothing, error) { return nothing{}, run(target, s, c) }
	OnEntityCommandWithReply(withNothing, options...)
}

// OnEntityCommandWithReply is like [OnEntityCommand], and the sender gets what the handler returns.
func OnEntityCommandWithReply[T, C, R any](run func(target *T, session Session, command C) (R, error), options ...Option) {
	kind := declaredKind[T]()
	command := handle(&declared.commands, options, func(in *delivery, c C) (result R, err error) {
		err = kind.hold(func(target unsafe.Pointer) (err error) {
			result, err = run((*T)(target), in.session, c)
			return err
		})
		return result, err
	})
	if kind != nil && command != nil {
		command.keys["target"] = kind.name
	}
}

// OnTimer declares what a timer carries, and its handler. See [StartTimer]. It takes [Named] and [Was].
func OnTimer[P any](run func(handle TimerHandle, timer P) error, options ...Option) {
	handle(&declared.timers, options, func(in *delivery, p P) (nothing, error) { return nothing{}, run(in.timer, p) })
}

// OnEntityTimer is like [OnTimer], for one that is started with [When.On]. What the handler changes in the
// entity is stored.
func OnEntityTimer[T, P any](run func(entity *T, handle TimerHandle, timer P) error, options ...Option) {
	kind := declaredKind[T]()
	OnTimer(func(handle TimerHandle, p P) error {
		return kind.hold(func(entity unsafe.Pointer) error { return run((*T)(entity), handle, p) })
	}, options...)
}

// OnSignal declares a signal that this module hears. The sender is "game" or a mod's name. It takes [Named]
// and [Of].
func OnSignal[S any](run func(sender string, signal S) error, options ...Option) {
	handle(&declared.signals, options, func(in *delivery, s S) (nothing, error) { return nothing{}, run(in.sender, s) })
}

// OnAnswer declares what a request to the outside remembers, and the handler that gets it back in a later
// tick, with the answer or the failure. It takes [Named] and [Was].
func OnAnswer[R any](run func(request R, answer Answer, failure error) error, options ...Option) {
	handle(&declared.requests, options, func(in *delivery, r R) (nothing, error) {
		return nothing{}, run(r, in.answer, in.failure)
	})
}

// OnLetter declares a letter that this game hears. The sender is an address to write back to, or empty for
// the admin API. An error undoes what the handler did, and goes to the sender. It takes [Named].
func OnLetter[L any](run func(sender string, letter L) error, options ...Option) {
	OnLetterWithReply(func(sender string, l L) (nothing, error) { return nothing{}, run(sender, l) }, options...)
}

// OnLetterWithReply is like [OnLetter], and the sender gets what the handler returns.
func OnLetterWithReply[L, R any](run func(sender string, letter L) (R, error), options ...Option) {
	handle(&declared.letters, options, func(in *delivery, l L) (R, error) { return run(in.sender, l) })
}
