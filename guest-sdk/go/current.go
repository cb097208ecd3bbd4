package tickhost

import (
	"bytes"
	"reflect"
	"unsafe"

	"tickhost/internal/abi"
	"tickhost/raw/collision"
	"tickhost/raw/entities"
)

// hookState lasts for one call from the host.
type hookState struct {
	current AnyID
	// held is the current entity's kind, while the game has its fields in hand.
	held *declaration
	// running is the table that a pass is going through.
	running *table
	effects effects
	seeded  bool
}

// effects is what the code that lent out the current entity must follow up on.
type effects uint8

const (
	wrote effects = 1 << iota
	teleported
)

var hook hookState

// Current returns the entity that this Tick, OnSpawn, OnRemove, contact, command, timer or migration is for,
// or 0. To give it its kind, convert it: ID[Player](Current()).
func Current() AnyID { return hook.current }

// MarkTeleport makes the move of the entity in this hook's hands a jump, which clients don't interpolate.
// For any other, use [ID.Teleport].
func MarkTeleport() { hook.effects |= teleported }

// WithRaw runs calls to the packages under tickhost/raw that read or write entities. Within a Tick they must
// be in here to see the entities that ran before, and must leave the current entity's fields alone.
func WithRaw(calls func()) {
	beforeWrite()
	calls()
}

// beforeRead comes before each call whose answer depends on an entity's fields.
func beforeRead() {
	// One hook may make a great many of these calls, and garbage with each.
	abi.FinishCollection()
	if hook.running != nil {
		hook.running.save()
	}
}

// beforeWrite comes before each call that changes a table.
func beforeWrite() {
	beforeRead()
	hook.effects |= wrote
}

func beforeWriteTo(id AnyID) error {
	if hook.held != nil && id == hook.current {
		return Errorf(Denied, "entity %d is in this hook's hands: change it through its pointer, not its ID", id)
	}
	beforeWrite()
	return nil
}

// load reads a whole entity, and returns the bytes that it came as.
func (kind *declaration) load(id AnyID, into unsafe.Pointer) ([]byte, error) {
	row, err := unwrap(entities.GetAll(uint64(id), kind.id))
	if err == nil {
		kind.value.Decode(row, into)
	}
	return row, err
}

// hold lends the current entity to run, and stores its changes if that succeeds.
func (kind *declaration) hold(run func(entity unsafe.Pointer) error) error {
	id, entity := hook.current, reflect.New(kind.value.Go).UnsafePointer()
	if id == 0 {
		return Errorf(NotFound, "it needs an entity: start it with When.On")
	}
	before, err := kind.load(id, entity)
	if err != nil {
		return err
	}
	hook.held, hook.effects = kind, 0
	err = run(entity)
	hook.held = nil
	if err != nil || hook.effects&wrote != 0 && !id.Exists() {
		return err
	}
	if scratch = kind.value.Append(scratch[:0], entity); !bytes.Equal(scratch, before) {
		err = check(entities.SetAll(uint64(id), kind.id, scratch))
	}
	if err == nil && hook.effects&teleported != 0 {
		err = kind.teleport(id, entity)
	}
	return err
}

func (kind *declaration) teleport(id AnyID, entity unsafe.Pointer) error {
	position := kind.hooks.position
	if position == nil {
		return nil
	}
	return check(entities.Teleport(uint64(id), encode(position.Type, unsafe.Add(entity, position.Offset))))
}

func (kind *declaration) report(method string, err error) {
	if err != nil {
		LogError("%s.%s of entity %d failed: %v", kind.name, method, hook.current, err)
	}
}

func (kind *declaration) spawned(ids []uint64) {
	for _, id := range ids {
		// An earlier entity's hook may have deleted this one.
		if hook.current = AnyID(id); hook.current.Exists() {
			kind.report("OnSpawn", kind.hold(kind.hooks.onSpawn))
		}
	}
}

func (kind *declaration) removed(ids []uint64) {
	for _, id := range ids {
		hook.current = AnyID(id)
		entity := reflect.New(kind.value.Go).UnsafePointer()
		_, err := kind.load(hook.current, entity)
		if err == nil {
			err = kind.hooks.onRemove(entity)
		}
		kind.report("OnRemove", err)
	}
}

func (kind *declaration) touched(contacts *collision.Contacts) {
	for row, phase := range contacts.Phases {
		hook.current = AnyID(contacts.Entities[2*row])
		// An earlier contact may have deleted it.
		if run := kind.hooks.onContact[phase]; run != nil && hook.current.Exists() {
			err := kind.hold(func(entity unsafe.Pointer) error { return run(entity, contacts, row) })
			kind.report([...]string{"OnEnter", "OnStay", "OnExit"}[phase], err)
		}
	}
}
