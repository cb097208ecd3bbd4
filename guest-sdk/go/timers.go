package tickhost

import "tickhost/raw/timers"

// When is when a timer fires, in seconds of game time.
type When struct {
	Delay float64
	// Interval repeats it, at most once a tick, unless it is 0.
	Interval float64
	// Entity ends it when that goes, unless it is 0.
	Entity AnyID
}

// After fires once, in the first later tick by which that much time has passed.
func After(seconds float64) When { return When{Delay: seconds} }

// Every fires again and again. The first time is one interval from now.
func Every(seconds float64) When { return When{Delay: seconds, Interval: seconds} }

// ThenEvery repeats after the first time.
func (w When) ThenEvery(seconds float64) When { return When{w.Delay, seconds, w.Entity} }

// On ties the timer to an entity: it ends with that, which is [Current] in its handler.
func (w When) On(entity Entity) When { return When{w.Delay, w.Interval, entity.Any()} }

// TimerHandle is a timer that was started. It can be kept in a field, and 0 is one that isn't running.
type TimerHandle uint64

// StartTimer has the handler for the timer's type called, as in StartTimer(After(3), Respawn{}).
func StartTimer(when When, timer any) (TimerHandle, error) {
	id, payload, err := declared.timers.encodeMessage(timer)
	if err != nil {
		return 0, err
	}
	handle, err := unwrap(timers.Start(id, when.Delay, when.Interval, uint64(when.Entity), payload))
	return TimerHandle(handle), err
}

// Cancel reports whether the timer was still running.
func (h TimerHandle) Cancel() bool { return timers.Cancel(uint64(h)) }

// Remaining returns the seconds until it next fires, if it is running.
func (h TimerHandle) Remaining() (float64, bool) { return timers.Remaining(uint64(h)).Get() }
