package tickhost

import (
	"fmt"
	"reflect"
	"unsafe"

	"tickhost/internal/codec"
	"tickhost/internal/json"
	"tickhost/raw/swap_hooks"
)

type migration struct {
	// what names it in an error.
	what string
	keys json.Object
	run  func(swap_hooks.Leftover) error
}

// migrate takes the key that has the old name, and for a field its kind.
func migrate[V any](key, name string, kind *declaration, run func(swap_hooks.Leftover, V) error) {
	mustBeOpen()
	what := fmt.Sprintf("the migration of the %s %q", key, name)
	old, err := codec.Of(reflect.TypeFor[V]())
	if err != nil {
		mistake("%s can't take its old value: %v", what, err)
		return
	}
	keys := json.Object{key: name, "type": old.Schema()}
	if kind != nil {
		keys["kind"] = kind.name
	}
	for _, other := range declared.migrations {
		if json.Text(other.keys) == json.Text(keys) {
			mistake("%s is declared twice; merge the two functions", what)
		}
	}
	declared.migrations = append(declared.migrations, migration{what, keys, func(leftover swap_hooks.Leftover) error {
		return run(leftover, decode[V](old, leftover.Value))
	}})
}

// MigrateField gets each entity with the value that it had in a field which is gone, or has another type.
//
// Like every migration it runs before [OnLoad], and only if the old schema has that name with the type V.
// An error refuses the swap or the restore.
func MigrateField[T, V any](name string, run func(entity *T, old V) error) {
	kind := declaredKind[T]()
	migrate("field", name, kind, func(_ swap_hooks.Leftover, old V) error {
		// An earlier call may have deleted it.
		if !Current().Exists() {
			return nil
		}
		return kind.hold(func(entity unsafe.Pointer) error { return run((*T)(entity), old) })
	})
}

// MigrateKind gets each entity of a kind that is gone. V is a struct of some of its fields.
func MigrateKind[V any](name string, run func(id AnyID, owner Session, old V) error) {
	migrate("kind", name, nil, func(leftover swap_hooks.Leftover, old V) error {
		return run(AnyID(leftover.Entity), Session(leftover.Owner), old)
	})
}

// MigrateData gets a world datum that is gone, or has another type.
func MigrateData[V any](name string, run func(old V) error) {
	migrate("data", name, nil, func(_ swap_hooks.Leftover, old V) error { return run(old) })
}

// MigrateTimer gets each running timer of an old sort, which is then cancelled. For one that carried
// nothing, V is struct{}.
func MigrateTimer[V any](name string, run func(when When, old V) error) {
	migrate("timer", name, nil, func(leftover swap_hooks.Leftover, old V) error {
		return run(When{leftover.Remaining, leftover.Interval, AnyID(leftover.Entity)}, old)
	})
}

func (m migration) runAll(leftovers []swap_hooks.Leftover) error {
	for _, leftover := range leftovers {
		hook.current = AnyID(leftover.Entity)
		if err := m.run(leftover); err != nil && leftover.Entity == 0 {
			return fmt.Errorf("%s failed: %w", m.what, err)
		} else if err != nil {
			return fmt.Errorf("%s failed for entity %d: %w", m.what, leftover.Entity, err)
		}
	}
	return nil
}
