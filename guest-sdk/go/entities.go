package tickhost

import (
	"reflect"
	"slices"
	"unsafe"

	"tickhost/internal/codec"
	"tickhost/raw/entities"
	"tickhost/raw/types"
	"tickhost/wit"
)

// Create makes an entity that no session owns. It has just the values given: [Default] plays no part.
func Create[T any](entity T) (ID[T], error) { return CreateOwned(0, entity) }

// CreateOwned makes an entity that the owner always sees, and can aim commands at.
func CreateOwned[T any](owner Session, entity T) (ID[T], error) {
	kind, err := kindOf[T]()
	if err != nil {
		return 0, err
	}
	beforeWrite()
	scratch = kind.value.Append(scratch[:0], unsafe.Pointer(&entity))
	id, err := unwrap(entities.CreateMany(kind.id, uint64(owner), 1, scratch))
	return ID[T](id), err
}

// CreateMany makes entities with one call for each MiB. If any is refused, those made so far are deleted.
func CreateMany[T any](rows []T) ([]ID[T], error) { return CreateManyOwned(0, rows) }

// CreateManyOwned is like [CreateMany], with an owner.
func CreateManyOwned[T any](owner Session, rows []T) ([]ID[T], error) {
	kind, err := kindOf[T]()
	if err != nil {
		return nil, err
	}
	ids, err := kind.createMany(owner, unsafe.Pointer(unsafe.SliceData(rows)), len(rows))
	return recast[ID[T]](ids), err
}

func (kind *declaration) createMany(owner Session, rows unsafe.Pointer, total int) ([]AnyID, error) {
	beforeWrite()
	ids := make([]AnyID, 0, total)
	for len(ids) < total {
		count := 0
		for scratch = scratch[:0]; len(ids)+count < total && len(scratch) < callBytes; count++ {
			scratch = kind.value.Append(scratch, codec.At(rows, kind.value.Size, len(ids)+count))
		}
		first, err := unwrap(entities.CreateMany(kind.id, uint64(owner), uint32(count), scratch))
		if err != nil {
			DeleteMany(ids)
			return nil, err
		}
		for i := range uint64(count) {
			ids = append(ids, AnyID(first+i))
		}
	}
	return ids, nil
}

// ReserveID sets an id aside for [CreateWithID], so that entities can refer to one another.
func ReserveID[T any]() (ID[T], error) {
	id, err := unwrap(entities.ReserveId())
	return ID[T](id), err
}

// CreateWithID makes an entity with an id that was reserved, or that is beyond the counter, which it then
// raises. The owner may be 0.
func CreateWithID[T any](id ID[T], owner Session, entity T) error {
	kind, err := kindOf[T]()
	if err != nil {
		return err
	}
	beforeWrite()
	fields := make([]wit.Tuple2[uint32, types.Value], len(kind.value.Members))
	for i, member := range kind.value.Members {
		fields[i].F0, fields[i].F1 = uint32(i), encode(member.Type, unsafe.Add(unsafe.Pointer(&entity), member.Offset))
	}
	return check(entities.CreateWithId(uint64(id), kind.id, uint64(owner), fields))
}

// RaiseIDCounter makes sure that no id below next is handed out from now on.
func RaiseIDCounter(next uint64) error { return check(entities.RaiseIdCounter(next)) }

// DeleteMany deletes those that exist and are of the kind, and returns how many.
func DeleteMany[T any](ids []ID[T]) (count int) {
	beforeWrite()
	for part := range slices.Chunk(keepKind(slices.Clone(recast[uint64](ids)), reflect.TypeFor[T]()), callBytes/8) {
		count += int(entities.DeleteMany(part))
	}
	return count
}

func keepKind(ids []uint64, goType reflect.Type) []uint64 {
	return slices.DeleteFunc(ids, func(id uint64) bool { return checkKind(id, goType) != nil })
}

// IDs returns the living entities of a kind, in row order.
func IDs[T any]() ([]ID[T], error) {
	kind, err := kindOf[T]()
	if err != nil {
		return nil, err
	}
	ids, err := unwrap(entities.OfKind(kind.id))
	return recast[ID[T]](ids), err
}

// Count returns how many entities of a kind are alive.
func Count[T any]() (int, error) {
	kind, err := kindOf[T]()
	if err != nil {
		return 0, err
	}
	count, err := unwrap(entities.Count(kind.id))
	return int(count), err
}

// OwnedBy returns what a session owns of the kind T, or of [Any] kind, by rising id.
func OwnedBy[T any](session Session) ([]ID[T], error) {
	if err := checkKind(0, reflect.TypeFor[T]()); err != nil {
		return nil, err
	}
	ids, err := unwrap(entities.OwnedBy(uint64(session)))
	return recast[ID[T]](keepKind(ids, reflect.TypeFor[T]())), err
}
