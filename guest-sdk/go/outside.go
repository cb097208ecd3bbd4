package tickhost

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"tickhost/raw/post"
	"tickhost/raw/requests"
	"tickhost/raw/services"
	"tickhost/raw/store"
	"tickhost/raw/types"
	"tickhost/wit"
)

// RequestHandle is a request that was made. It can be kept in a field, and 0 is none.
//
// A request leaves when its tick commits. Each call that makes one ends with then: a value that the
// [OnAnswer] function for its type gets back, or nil to have an error only logged.
type RequestHandle uint64

// IsPending reports whether its answer is still to come.
func (h RequestHandle) IsPending() bool { return requests.IsPending(uint64(h)) }

// Answer is what came of a request. Each call says which parts it fills.
type Answer struct {
	Handle  RequestHandle
	Number  uint64
	Body    []byte
	Entries []Entry
}

// Status is that of a [Call].
func (a Answer) Status() int { return int(a.Number) }

// Version is what the keys of a [StoreWrite] have now.
func (a Answer) Version() uint64 { return a.Number }

// HasMore reports whether a [StoreScan] left any out.
func (a Answer) HasMore() bool { return a.Number != 0 }

// Entry is a key of the store.
type Entry struct {
	Key string
	// Version is another after each write, and 0 for a key that isn't there.
	Version uint64
	Value   []byte
}

// Exists reports whether the key is there.
func (e Entry) Exists() bool { return e.Version != 0 }

func newAnswer(handle uint64, a requests.Answer) Answer {
	entries := convert(a.Entries, func(e requests.Entry) Entry { return Entry(e) })
	return Answer{RequestHandle(handle), a.Number, a.Body, entries}
}

type followUp = wit.Option[requests.FollowUp]

func request(then any, call func(followUp) result[uint64]) (RequestHandle, error) {
	var next followUp
	if then != nil {
		id, context, err := declared.requests.encodeMessage(then)
		if err != nil {
			return 0, err
		}
		next = wit.Some(requests.FollowUp{Request: id, Context: context})
	}
	handle, err := unwrap(call(next))
	return RequestHandle(handle), err
}

func readStore(then any, call func(requests.FollowUp) result[uint64]) (RequestHandle, error) {
	if then == nil {
		return 0, Errorf(Invalid, "nothing would get what this reads; pass a request in place of nil")
	}
	return request(then, func(next followUp) result[uint64] { return call(next.Some()) })
}

// StoreGet reads keys that all rooms of the game share. The answer's Entries has one for each.
func StoreGet(keys []string, then any) (RequestHandle, error) {
	return readStore(then, func(next requests.FollowUp) result[uint64] { return store.Get(convert(keys, valid), next) })
}

// StoreScan reads, in order, up to 100 Entries that start with the prefix and come after a key.
func StoreScan(prefix, after string, limit uint32, then any) (RequestHandle, error) {
	return readStore(then, func(next requests.FollowUp) result[uint64] {
		return store.Scan(valid(prefix), valid(after), limit, next)
	})
}

// StoreWrite makes all of the changes or none, in one transaction with this tick's world. The answer comes
// when that is durable.
func StoreWrite(changes []Change, then any) (RequestHandle, error) {
	list := convert(changes, func(c Change) store.Change { return c.change })
	return request(then, func(next followUp) result[uint64] { return store.Write(list, next) })
}

// Change is a part of a [StoreWrite].
type Change struct{ change store.Change }

// PutKey sets a key.
func PutKey(key string, value []byte) Change {
	return Change{store.Change{Key: valid(key), Edit: store.MakeEditPut(value)}}
}

// DeleteKey removes a key.
func DeleteKey(key string) Change {
	return Change{store.Change{Key: valid(key), Edit: store.MakeEditDelete()}}
}

// CheckKey changes nothing, and fails the write unless the key has this version.
func CheckKey(key string, version uint64) Change {
	return Change{store.Change{Key: valid(key), Edit: store.MakeEditKeep()}}.IfVersion(version)
}

// IfVersion fails the write with a [Conflict] unless the key has this version, which is 0 if it isn't there.
func (c Change) IfVersion(version uint64) Change {
	c.change.Expect = wit.Some(version)
	return c
}

// Call is an HTTP request to a service that the operator names.
type Call struct {
	Service string
	// Method is GET if it is empty.
	Method string
	// Path starts with a slash, and may have a query. Escape what comes from a player, as with net/url.
	Path        string
	ContentType string
	Body        []byte
	// AfterSave holds it back until this tick's world is saved, so that no crash can forget it.
	AfterSave bool
}

// Send makes the call. Any response is an answer with its Body, so look at [Answer.Status].
func (c Call) Send(then any) (RequestHandle, error) {
	call := services.HttpCall{
		Service: valid(c.Service), Method: valid(cmp.Or(c.Method, "GET")), Path: valid(c.Path),
		Body: c.Body, AfterSave: c.AfterSave,
	}
	if c.ContentType != "" {
		call.ContentType = wit.Some(valid(c.ContentType))
	}
	return request(then, func(next followUp) result[uint64] { return services.Call(call, next) })
}

// SendLetter writes to ROOM, or to GAME/ROOM of the same tenant, which takes it exactly once. After any error
// but [Unknown] it hasn't, and never will. The answer's Body is the reply as JSON.
func SendLetter(address string, letter, then any) (RequestHandle, error) {
	id, payload, err := declared.letters.encodeMessage(letter)
	if err != nil {
		return 0, err
	}
	return request(then, func(next followUp) result[uint64] { return post.Send(valid(address), id, payload, next) })
}

// Publish writes to every loaded room that subscribes, this one too, at most once.
func Publish(topic string, letter any) error {
	return declared.letters.send(letter, func(id uint32, payload types.Value) done {
		return post.Publish(valid(topic), id, payload)
	})
}

// Subscribe has this room get the letters of a topic.
func Subscribe(topic string) error { return check(post.Subscribe(valid(topic), true)) }

// Unsubscribe ends a [Subscribe].
func Unsubscribe(topic string) error { return check(post.Subscribe(valid(topic), false)) }

// Move sends the session to another room with a letter. If that room takes it, it ends here right after the
// answer, and its client follows. After an error it is still here.
func (s Session) Move(address string, letter, then any) (RequestHandle, error) {
	id, payload, err := declared.letters.encodeMessage(letter)
	if err != nil {
		return 0, err
	}
	return request(then, func(next followUp) result[uint64] {
		return post.MoveSession(uint64(s), valid(address), id, payload, next)
	})
}

// Arrival returns, in [OnConnect], the L that the session brings from another room, or nil.
func Arrival[L any]() (*L, error) {
	d, err := declared.letters.find(reflect.TypeFor[L]())
	if err != nil {
		return nil, err
	}
	if value, arrived := post.Arrival(d.id).Get(); arrived {
		return new(decode[L](d.value, value)), nil
	}
	return nil, nil
}

// CreateRoom makes a private room that lasts. The answer comes when it runs, or is a [Conflict] if the name is
// taken.
func CreateRoom(address string, settings map[string]string, then any) (RequestHandle, error) {
	return createRoom(address, false, settings, then)
}

// CreateTemporaryRoom is like [CreateRoom], for one that is never saved and goes when it is empty.
func CreateTemporaryRoom(address string, settings map[string]string, then any) (RequestHandle, error) {
	return createRoom(address, true, settings, then)
}

func createRoom(address string, temporary bool, settings map[string]string, then any) (RequestHandle, error) {
	pairs := convert(slices.Sorted(maps.Keys(settings)), func(key string) wit.Tuple2[string, string] {
		return wit.Tuple2[string, string]{F0: valid(key), F1: valid(settings[key])}
	})
	return request(then, func(next followUp) result[uint64] {
		return post.CreateRoom(valid(address), temporary, pairs, next)
	})
}
