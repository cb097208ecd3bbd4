package tickhost

import (
	"fmt"
	"reflect"

	"tickhost/raw/clock"
	"tickhost/raw/events"
	"tickhost/raw/lifecycle"
	"tickhost/raw/log"
	"tickhost/raw/room"
	"tickhost/raw/signals"
	"tickhost/raw/world_data"
	"tickhost/wit"
)

// Broadcast sends an event to every client, with the state of this tick.
func Broadcast(event any) error { return declared.events.send(event, events.Broadcast) }

// BroadcastBytes sends every client bytes that the schema says nothing about.
func BroadcastBytes(bytes []byte) error { return check(events.BroadcastRaw(bytes)) }

// BroadcastBytesOn is like [BroadcastBytes], with a lane.
func BroadcastBytesOn(lane Lane, bytes []byte) error {
	return check(events.BroadcastRawOn(uint32(lane), bytes))
}

// Signal sends a signal, which the other modules that hear it get when this hook has returned.
func Signal(signal any) error { return declared.signals.send(signal, signals.Send) }

// Data returns a copy of the room's D.
func Data[D any]() (data D, err error) {
	d, err := declared.data.find(reflect.TypeFor[D]())
	if err != nil {
		return data, err
	}
	value, err := unwrap(world_data.Get(d.id))
	if err != nil {
		return data, err
	}
	return decode[D](d.value, value), nil
}

// SetData replaces the room's value of this type.
func SetData(data any) error { return declared.data.send(data, world_data.Set) }

// UpdateData changes the room's D in place.
func UpdateData[D any](change func(data *D)) error {
	data, err := Data[D]()
	if err != nil {
		return err
	}
	change(&data)
	return SetData(data)
}

// Tick returns the number of this tick. The first is 1, and [OnStart] sees 0.
func Tick() uint64 { return clock.Tick() }

// Time returns game time in seconds: the sum of every dt so far, this tick's included.
func Time() float64 { return clock.Time() }

// Dt returns the length of this tick in seconds, for the hooks that aren't given it.
func Dt() float32 { return float32(clock.Dt()) }

// UnixMilli returns the milliseconds since 1970 at the start of this tick. time.Now agrees with it.
func UnixMilli() int64 { return int64(clock.UtcMs()) }

// Handover returns, in the tick of a swap, what the last module's [OnHandOver] did.
func Handover() ([]byte, bool) { return lifecycle.Handover().Get() }

// Save asks for the world to be saved when this tick commits. It does nothing on a server that keeps no saves.
func Save() { lifecycle.Save() }

// RoomName returns the name by which clients join this room.
func RoomName() string { return room.Name() }

// Seats returns how many sessions the room takes.
func Seats() int { return int(room.Seats()) }

// SetLocked refuses every join from the next one on, or ends that. The lock is saved with the world.
func SetLocked(locked bool) error { return check(room.SetLocked(locked)) }

// IsLocked returns what [SetLocked] gave.
func IsLocked() bool { return room.Locked() }

// SetLabel sets one of the up to 16 labels that clients list rooms with, and match on.
func SetLabel(key, value string) error {
	return check(room.SetLabel(valid(key), wit.Some(valid(value))))
}

// RemoveLabel is no error if there is none.
func RemoveLabel(key string) error { return check(room.SetLabel(valid(key), wit.None[string]())) }

// Label returns what [SetLabel] gave.
func Label(key string) (string, bool) { return room.Label(valid(key)).Get() }

// EndRoom ends every session with this reason. After this tick the room is deleted, and so are its saves.
func EndRoom(reason string) { room.End(valid(reason)) }

// LogError writes to the server's log, as fmt.Printf would. Standard output and standard error go there too.
func LogError(format string, arguments ...any) {
	log.Write(1, valid(fmt.Sprintf(format, arguments...)))
}

// LogWarning is like [LogError], at a lower level.
func LogWarning(format string, arguments ...any) {
	log.Write(2, valid(fmt.Sprintf(format, arguments...)))
}

// LogInfo is like [LogWarning], at a lower level.
func LogInfo(format string, arguments ...any) { log.Write(3, valid(fmt.Sprintf(format, arguments...))) }

// LogDebug is like [LogInfo], at a level that the server hides by default.
func LogDebug(format string, arguments ...any) {
	log.Write(4, valid(fmt.Sprintf(format, arguments...)))
}
