package tickhost

import (
	"reflect"
	"unsafe"

	"tickhost/internal/codec"
	"tickhost/raw/entities"
	"tickhost/raw/events"
	"tickhost/raw/interest"
	"tickhost/raw/types"
)

// ID is an entity of the kind T, or 0 for none. Ids are never reused. One can come from a client or from a
// conversion, so each use checks the kind.
type ID[T any] uint64

// Any is the kind of an id that may be of any kind.
type Any struct{}

// AnyID is an entity of any kind.
type AnyID = ID[Any]

// Entity is an [ID] of whatever kind.
type Entity interface {
	// Any forgets the kind.
	Any() AnyID
	checked() (uint64, error)
}

func init() { codec.EntityID = reflect.TypeFor[Entity]() }

// Any forgets the kind.
func (id ID[T]) Any() AnyID { return AnyID(id) }

// checked fails if the entity exists and is of another kind.
func (id ID[T]) checked() (uint64, error) {
	return uint64(id), checkKind(uint64(id), reflect.TypeFor[T]())
}

func checkKind(id uint64, goType reflect.Type) error {
	if goType == reflect.TypeFor[Any]() {
		return nil
	}
	kind, err := declared.kinds.find(goType)
	if err != nil {
		return err
	}
	if actual, exists := entities.KindOf(id).Get(); exists && actual != kind.id {
		return Errorf(WrongType, "entity %d is not a %s", id, kind.name)
	}
	return nil
}

// ask makes a call about an entity, once its kind is checked.
func ask[R any](entity Entity, call func(id uint64) result[R]) (answer R, err error) {
	id, err := entity.checked()
	if err != nil {
		return answer, err
	}
	return unwrap(call(id))
}

// tell is like ask, for a call with no answer.
func tell(entity Entity, call func(id uint64) done) error {
	_, err := ask(entity, call)
	return err
}

// As returns the id with its kind, if the entity is alive and a T.
func As[T any](entity Entity) (ID[T], bool) {
	kind, exists := entities.KindOf(uint64(entity.Any())).Get()
	if !exists {
		return 0, false
	}
	return ofKind[T](entity.Any(), kind)
}

func ofKind[T any](id AnyID, actual uint32) (ID[T], bool) {
	if kind := declared.kinds.byType[reflect.TypeFor[T]()]; kind != nil && kind.id == actual {
		return ID[T](id), true
	}
	return 0, false
}

// Exists reports whether the entity is alive and of the id's kind.
func (id ID[T]) Exists() bool {
	_, exists := entities.KindOf(uint64(id)).Get()
	return exists && checkKind(uint64(id), reflect.TypeFor[T]()) == nil
}

// Get returns a copy of the whole entity.
func (id ID[T]) Get() (entity T, err error) {
	kind, err := kindOf[T]()
	if err == nil {
		beforeRead()
		_, err = kind.load(AnyID(id), unsafe.Pointer(&entity))
	}
	return entity, err
}

// Set replaces the whole entity. Only the fields that differ are sent to clients.
func (id ID[T]) Set(entity T) error {
	kind, err := kindOf[T]()
	if err != nil {
		return err
	}
	if err := beforeWriteTo(AnyID(id)); err != nil {
		return err
	}
	scratch = kind.value.Append(scratch[:0], unsafe.Pointer(&entity))
	return check(entities.SetAll(uint64(id), kind.id, scratch))
}

// Update changes the entity in place.
func (id ID[T]) Update(change func(entity *T)) error {
	if err := beforeWriteTo(AnyID(id)); err != nil {
		return err
	}
	entity, err := id.Get()
	if err != nil {
		return err
	}
	change(&entity)
	return id.Set(entity)
}

// Teleport sets the position as a jump, which clients don't interpolate.
func (id ID[T]) Teleport(position Vector) error {
	if err := beforeWriteTo(AnyID(id)); err != nil {
		return err
	}
	return tell(id, func(id uint64) done { return entities.Teleport(id, position.value()) })
}

// Delete deletes the entity. That may be the one in this hook's hands, whose last changes are then lost.
func (id ID[T]) Delete() error {
	beforeWrite()
	return tell(id, entities.Delete)
}

// Owner returns the session that owns the entity, or 0.
func (id ID[T]) Owner() (Session, error) {
	owner, err := ask(id, entities.Owner)
	return Session(owner), err
}

// SetOwner gives the entity to a session, or with 0 to none.
func (id ID[T]) SetOwner(owner Session) error {
	return tell(id, func(id uint64) done { return entities.SetOwner(id, uint64(owner)) })
}

// SetGroup shows the entity only to its owner and to sessions in the group, which is any number that the
// game chooses. Every entity starts in group 0, which everyone is in.
func (id ID[T]) SetGroup(group uint32) error {
	return tell(id, func(id uint64) done { return interest.SetGroup(id, group) })
}

// Group returns what [ID.SetGroup] gave it.
func (id ID[T]) Group() (uint32, error) { return ask(id, interest.Group) }

// Viewers returns the sessions that saw the entity at the end of the last tick, by rising id.
func (id ID[T]) Viewers() ([]Session, error) {
	viewers, err := ask(id, interest.Viewers)
	return recast[Session](viewers), err
}

// SendToViewers sends an event to those who see the entity at the end of this tick, or saw it until it was
// deleted.
func (id ID[T]) SendToViewers(event any) error {
	entity, err := id.checked()
	if err != nil {
		return err
	}
	return declared.events.send(event, func(event uint32, payload types.Value) done {
		return events.SendToViewers(entity, event, payload)
	})
}
