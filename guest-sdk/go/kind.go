package tickhost

import (
	"fmt"
	"reflect"
	"unsafe"

	"tickhost/internal/codec"
	"tickhost/raw/collision"
)

// kindHooks is what only a kind's declaration has. Each function takes the address of an entity.
type kindHooks struct {
	position          *codec.Member
	tick              func(entity unsafe.Pointer, dt float32)
	onSpawn, onRemove func(entity unsafe.Pointer) error
	// onContact is by phase.
	onContact [3]func(entity unsafe.Pointer, contacts *collision.Contacts, row int) error
	// table is made in the first pass.
	table *table
}

// DeclareKind makes the struct T a kind of entity. It takes [Named], [Was], [Default], [Global],
// [LeavesWithOwner], [Rewind], [Transient], [Of], a [Body] and any number of [Collider].
//
// Each field is a column, named in snake case. Its tag `tickhost:".."` takes position, rotation, step=0.01,
// sync=once, sync=never, audience=owner, name=x and was=x.
//
// The host calls those of these methods that *T has:
//
//	Tick(dt float32)         // for each entity in each tick
//	OnSpawn() error          // when the hook that created it has returned
//	OnRemove() error         // when the hook that deleted it has returned, with its last values
//	OnEnter(c Contact) error // in the first tick in which two colliders touch; in 3D it takes a Contact3
//	OnStay(c Contact) error  // in each later tick in which they touch
//	OnExit(c Contact) error  // once they have parted, or the other is gone
//
// What a method changes in its receiver is stored when it returns. Until then the world shows that entity
// as it was, and refuses writes to its fields.
func DeclareKind[T any](options ...Option) {
	kind := declared.kinds.add(reflect.TypeFor[T](), options)
	if kind == nil {
		return
	}
	kind.markFields()
	// With constant names, the linker can still drop every other method that nothing calls.
	pointer := reflect.TypeFor[*T]()
	if tick := method[func(*T, float32)](pointer.MethodByName("Tick")); tick != nil {
		// The two types are called alike, and a wrapper would cost a second call for each entity.
		kind.hooks.tick = *(*func(unsafe.Pointer, float32))(unsafe.Pointer(&tick))
	}
	kind.hooks.onSpawn = plainHook[T](pointer.MethodByName("OnSpawn"))
	kind.hooks.onRemove = plainHook[T](pointer.MethodByName("OnRemove"))
	kind.hooks.onContact[Enter] = contactHook[T](pointer.MethodByName("OnEnter"))
	kind.hooks.onContact[Stay] = contactHook[T](pointer.MethodByName("OnStay"))
	kind.hooks.onContact[Exit] = contactHook[T](pointer.MethodByName("OnExit"))
	kind.markHooks()
}

// method returns nil if there is none. One with another signature would never run, so that is a mistake.
func method[F any](m reflect.Method, exists bool) (function F) {
	if !exists {
		return function
	}
	function, fits := m.Func.Interface().(F)
	if !fits {
		mistake("the method %s is a %v; make it a %T, or rename it", m.Name, m.Type, function)
	} else if valueReceivers(m.Type.In(0).Elem())[m.Name] {
		mistake("the method %s would change only a copy; give it the receiver %v", m.Name, m.Type.In(0))
	}
	return function
}

// valueReceivers has those hooks of a kind that store changes, and yet take it by value.
func valueReceivers(kind reflect.Type) map[string]bool {
	names := map[string]bool{}
	add := func(m reflect.Method, exists bool) {
		if exists {
			names[m.Name] = true
		}
	}
	add(kind.MethodByName("Tick"))
	add(kind.MethodByName("OnSpawn"))
	add(kind.MethodByName("OnEnter"))
	add(kind.MethodByName("OnStay"))
	add(kind.MethodByName("OnExit"))
	return names
}

func plainHook[T any](m reflect.Method, exists bool) func(unsafe.Pointer) error {
	if hook := method[func(*T) error](m, exists); hook != nil {
		return func(entity unsafe.Pointer) error { return hook((*T)(entity)) }
	}
	return nil
}

func contactHook[T any](m reflect.Method, exists bool) func(unsafe.Pointer, *collision.Contacts, int) error {
	if exists && m.Type.NumIn() == 2 && m.Type.In(1) == reflect.TypeFor[Contact3]() {
		return contactHookOf[T, Vec3](m, exists)
	}
	return contactHookOf[T, Vec2](m, exists)
}

func contactHookOf[T any, V Position](m reflect.Method, exists bool) func(unsafe.Pointer, *collision.Contacts, int) error {
	hook := method[func(*T, ContactOf[V]) error](m, exists)
	if hook == nil {
		return nil
	}
	return func(entity unsafe.Pointer, contacts *collision.Contacts, row int) error {
		return hook((*T)(entity), contactAt[V](contacts, row))
	}
}

func (kind *declaration) markHooks() {
	hooks, keys := &kind.hooks, kind.keys
	keys["tick"], keys["on_spawn"], keys["on_remove"] = hooks.tick != nil, hooks.onSpawn != nil, hooks.onRemove != nil
	var phases []string
	for phase, name := range []string{"enter", "stay", "exit"} {
		if hooks.onContact[phase] != nil {
			phases = append(phases, name)
		}
	}
	keys["contacts"] = phases
}

func (kind *declaration) markFields() {
	for i := range kind.value.Members {
		field := &kind.value.Members[i]
		wrong := func(text string) { mistake("%s.%s %s", kind.value.Go.Name(), field.GoName, text) }
		mark := func(key, fix string, sorts ...codec.Sort) {
			if kind.keys[key] != nil {
				wrong(fmt.Sprintf("is a second %s; remove one of the tags", key))
			} else if field.Type.Sort != sorts[0] && field.Type.Sort != sorts[1] {
				wrong(fmt.Sprintf("can't be a %s; make it %s", key, fix))
			}
			kind.keys[key] = field.Name
		}
		if field.Position {
			mark("position", "a Vec2, or a Vec3 in 3D", codec.Vec2, codec.Vec3)
			kind.hooks.position = field
		}
		if field.Rotation {
			mark("rotation", "a float32 of radians, or a Quat in 3D", codec.F32, codec.Quat)
		}
		if field.Step != 0 && !isFloat(field.Type) {
			wrong("can't have a step, which is for floats, vectors and Quat; remove it")
		}
	}
}

func kindOf[T any]() (*declaration, error) { return declared.kinds.find(reflect.TypeFor[T]()) }

// KindName returns the name that the kind T has in the schema. It panics if T isn't declared.
func KindName[T any]() string {
	kind, err := kindOf[T]()
	if err != nil {
		panic(err)
	}
	return kind.name
}
