// Package tickhost is the SDK for games and mods in Go. docs/go.md is the manual.
//
// A game declares itself in init, with [DeclareGame], [DeclareKind], [OnCommand] and their like. The host
// then calls its hooks, one at a time, and the rest of this package is for use in those. The host may
// replace the instance between any two hooks, so keep what matters in entities, world data and timers.
//
// The packages under tickhost/raw have every call of the host by id. See [WithRaw].
package tickhost

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"tickhost/internal/codec"
	"tickhost/internal/json"
)

// Option is a detail of a declaration. A [Lane], a [Collider] and a [Body] are options too.
type Option interface {
	// option returns its key in the schema, and the value.
	option() (string, any)
}

type keyed struct {
	key   string
	value any
}

func (k keyed) option() (string, any) { return k.key, k.value }

var (
	// Global lets a kind be seen at any distance.
	Global Option = keyed{"global", true}
	// LeavesWithOwner deletes a kind's entities when their owner's session ends.
	LeavesWithOwner Option = keyed{"leaves_with_owner", true}
	// Rewind keeps a kind's last poses, for lag compensation.
	Rewind Option = keyed{"rewind", true}
	// Transient leaves a kind out of saves.
	Transient Option = keyed{"persistent", new(false)}
	// Input makes a command an input, which clients can predict.
	Input Option = keyed{"input", true}
	// SyncOnce sends world data only with the full state.
	SyncOnce Option = keyed{"sync", "once"}
	// SyncNever keeps world data on the server.
	SyncNever Option = keyed{"sync", "never"}
)

// Named gives a name in the schema, in place of the type's.
func Named(name string) Option { return keyed{"name", name} }

// Was gives earlier names, so that a swap carries the data over.
func Was(names ...string) Option { return keyed{"was", names} }

// Of says that a kind, a world datum or a signal belongs to "game", or a signal to the mod of that name.
func Of(module string) Option { return keyed{"of", module} }

// Default gives the values that the host uses where the game gives none: in a new field, in an entity from
// a map, and in world data at the start. It takes a value of the declared type.
func Default(value any) Option { return keyed{"default", value} }

// declaration is a named type of the schema.
type declaration struct {
	// id is its place in its list, by which the host knows it.
	id    uint32
	name  string
	value *codec.Type
	keys  json.Object
	// initial points at what Default gave, or at a zero value.
	initial unsafe.Pointer
	// The one that fits its role, if it has any.
	handle handler
	hooks  kindHooks
}

// role is one of the schema's lists.
type role struct {
	what string
	// how is the way to declare one.
	how     string
	options string
	list    []*declaration
	byType  map[reflect.Type]*declaration
}

// program is all that the game has declared.
type program struct {
	kinds, commands, events, data, timers, signals, requests, letters role

	game       *Game
	mod        *Mod
	hooks      gameHooks
	hookNames  []string
	migrations []migration
	settings   *settingsStruct

	// mistakes wait for the first hook, where the host shows them all at once.
	mistakes []string
	sealed   bool
}

var declared = newProgram()

func newProgram() program {
	const kindOptions = "name was of default global leaves_with_owner rewind persistent body colliders"
	return program{
		kinds:    role{what: "a kind", how: "DeclareKind", options: kindOptions},
		commands: role{what: "a command", how: "OnCommand", options: "name was lane input"},
		events:   role{what: "an event", how: "DeclareEvent", options: "name was lane"},
		data:     role{what: "world data", how: "DeclareData", options: "name was of default sync"},
		timers:   role{what: "a timer", how: "OnTimer or OnEntityTimer", options: "name was"},
		signals:  role{what: "a signal", how: "DeclareSignal or OnSignal", options: "name of"},
		requests: role{what: "a request", how: "OnAnswer", options: "name was"},
		letters:  role{what: "a letter", how: "DeclareLetter or OnLetter", options: "name"},
	}
}

// mistake notes a wrong declaration, with the game's line that made it.
func mistake(format string, arguments ...any) {
	text := fmt.Sprintf(format, arguments...)
	if frames := gameFrames(); len(frames) > 0 {
		text = frames[0].place + ": " + text
	}
	declared.mistakes = append(declared.mistakes, text)
}

func mustBeOpen() {
	if declared.sealed {
		panic("the schema is fixed once a hook runs; move this declaration to func init")
	}
}

// add returns nil after a mistake.
func (r *role) add(goType reflect.Type, options []Option) *declaration {
	mustBeOpen()
	d, err := r.parse(goType, options)
	if err != nil {
		mistake("%v can't be %s: %v", goType, r.what, err)
		return nil
	}
	if r.byType == nil {
		r.byType = map[reflect.Type]*declaration{}
	}
	r.list, r.byType[goType] = append(r.list, d), d
	return d
}

func (r *role) parse(goType reflect.Type, options []Option) (d *declaration, err error) {
	d = &declaration{keys: json.Object{"name": goType.Name()}, initial: reflect.New(goType).UnsafePointer()}
	if r == &declared.kinds {
		d.value, err = codec.RowOf(goType)
	} else {
		d.value, err = codec.Of(goType)
	}
	if err != nil {
		return nil, err
	}
	if r.byType[goType] != nil {
		return nil, fmt.Errorf("it is one already; keep one call of %s for it", r.how)
	}
	for _, option := range options {
		key, value := option.option()
		switch {
		case !slices.Contains(strings.Fields(r.options), key):
			return nil, fmt.Errorf("the option for %q doesn't apply; remove it", key)
		case key == "default" && reflect.TypeOf(value) != goType:
			return nil, fmt.Errorf("its Default is a %T; give a %v", value, goType)
		case key == "default":
			d.initial = addressOf(value)
		case key == "colliders":
			earlier, _ := d.keys[key].([]any)
			d.keys[key] = append(earlier, value)
		default:
			d.keys[key] = value
		}
	}
	if d.name = d.keys["name"].(string); d.name == "" || strings.Contains(d.name, "[") {
		return nil, fmt.Errorf("it has no plain name; define a type for it, or add the option Named")
	}
	return d, nil
}

func (r *role) find(goType reflect.Type) (*declaration, error) {
	if d := r.byType[goType]; d != nil {
		return d, nil
	}
	if goType != nil && goType.Kind() == reflect.Pointer && r.byType[goType.Elem()] != nil {
		return nil, Errorf(WrongType, "%v is a pointer; pass the value itself", goType)
	}
	return nil, Errorf(Undeclared, "%v is not %s; declare it in init with %s", goType, r.what, r.how)
}

// addressOf returns the address of a copy.
func addressOf(value any) unsafe.Pointer {
	pointer := reflect.New(reflect.TypeOf(value))
	pointer.Elem().Set(reflect.ValueOf(value))
	return pointer.UnsafePointer()
}

// DeclareEvent declares something that the game sends to clients. It takes [Named], [Was] and a [Lane].
func DeclareEvent[E any](options ...Option) { declared.events.add(reflect.TypeFor[E](), options) }

// DeclareData declares a value of which the room has one. It takes [Named], [Was], [Default], [SyncOnce],
// [SyncNever] and [Of].
func DeclareData[D any](options ...Option) { declared.data.add(reflect.TypeFor[D](), options) }

// DeclareSignal declares a signal that this module only sends. It takes [Named] and [Of].
func DeclareSignal[S any](options ...Option) { declared.signals.add(reflect.TypeFor[S](), options) }

// DeclareLetter declares a letter that this game only sends, or moves sessions with. It takes [Named].
func DeclareLetter[L any](options ...Option) { declared.letters.add(reflect.TypeFor[L](), options) }
