package tickhost

import (
	"reflect"
	"slices"
	"unsafe"

	"tickhost/internal/codec"
	"tickhost/raw/columns"
	"tickhost/raw/entities"
)

// Row is an entity of the kind T, with a copy of its fields or of one of them.
type Row[T, V any] struct {
	ID    ID[T]
	Value V
}

// All returns a copy of each living entity of a kind, in row order. It costs one call for each field.
func All[T any]() ([]Row[T, T], error) {
	ids, err := RowIDs[T]()
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	kind, values := declared.kinds.byType[reflect.TypeFor[T]()], make([]T, len(ids))
	beforeRead()
	for field := range kind.value.Members {
		cells, err := kind.borrowCells(span{uint32(field), 0, uint32(len(ids))})
		if err != nil {
			return nil, err
		}
		kind.column(field, unsafe.Pointer(&values[0])).Scatter(cells, 0, len(ids))
	}
	return living(ids, values), nil
}

func living[T, V any](ids []ID[T], values []V) []Row[T, V] {
	rows := make([]Row[T, V], 0, len(ids))
	for i, id := range ids {
		if id != 0 {
			rows = append(rows, Row[T, V]{id, values[i]})
		}
	}
	return rows
}

// RowIDs returns the entity in each row of a kind's table.
//
// Rows don't move during a tick. A new entity takes a row at the end, and a deleted one keeps its row, with
// the id 0, until the tick is over.
func RowIDs[T any]() ([]ID[T], error) {
	kind, count, err := countRows[T]()
	if err != nil {
		return nil, err
	}
	ids, err := unwrap(columns.Ids(kind.id, 0, count))
	return recast[ID[T]](ids), err
}

func countRows[T any]() (*declaration, uint32, error) {
	kind, err := kindOf[T]()
	if err != nil {
		return nil, 0, err
	}
	count, err := unwrap(columns.Rows(kind.id))
	return kind, count, err
}

// Field is a field of the kind T that holds a V.
type Field[T, V any] struct{ index uint32 }

// FieldOf names a field in a way that the compiler checks:
//
//	var health = tickhost.FieldOf(func(p *Player) *uint8 { return &p.Health })
func FieldOf[T, V any](pick func(entity *T) *V) Field[T, V] {
	entity := new(T)
	offset := uintptr(unsafe.Pointer(pick(entity))) - uintptr(unsafe.Pointer(entity))
	return Field[T, V]{fieldAt(reflect.TypeFor[T](), offset, reflect.TypeFor[V]())}
}

func fieldAt(kind reflect.Type, offset uintptr, value reflect.Type) uint32 {
	for i := 0; kind.Kind() == reflect.Struct && i < kind.NumField(); i++ {
		if field := kind.Field(i); field.Offset == offset && field.Type == value {
			return uint32(i) + 1
		}
	}
	const text = "FieldOf needs the address of a whole field of its parameter, as in `return &p.Health`"
	if declared.sealed {
		panic(text)
	}
	mistake(text)
	return 0
}

// resolve returns the kind, and the field's id in it. The index counts from 1, so that a zero Field is none.
func (f Field[T, V]) resolve() (*declaration, uint32, error) {
	if f.index == 0 {
		return nil, 0, Errorf(Undeclared, "this Field names no field; make it with FieldOf")
	}
	kind, err := kindOf[T]()
	return kind, f.index - 1, err
}

// Get returns the field of one entity.
func (f Field[T, V]) Get(id ID[T]) (value V, err error) {
	kind, field, err := f.resolve()
	if err == nil {
		_, err = id.checked()
	}
	if err != nil {
		return value, err
	}
	beforeRead()
	cell, err := unwrap(entities.Get(uint64(id), field))
	if err != nil {
		return value, err
	}
	return decode[V](kind.value.Members[field].Type, cell), nil
}

// Set changes the field of one entity.
func (f Field[T, V]) Set(id ID[T], value V) error {
	kind, field, err := f.resolve()
	if err == nil {
		err = beforeWriteTo(AnyID(id))
	}
	if err != nil {
		return err
	}
	cell := encode(kind.value.Members[field].Type, unsafe.Pointer(&value))
	return tell(id, func(id uint64) done { return entities.Set(id, field, cell) })
}

// Values returns the field of each living entity, in row order.
func (f Field[T, V]) Values() ([]Row[T, V], error) {
	ids, err := RowIDs[T]()
	if err != nil {
		return nil, err
	}
	values, err := f.ColumnRange(nil, 0, len(ids))
	if err != nil {
		return nil, err
	}
	return living(ids, values), nil
}

// Column returns the field of each row, in the order of [RowIDs]. It overwrites the buffer if that has
// room, which spares the collector; nil will do.
func (f Field[T, V]) Column(buffer []V) ([]V, error) {
	_, count, err := countRows[T]()
	if err != nil {
		return nil, err
	}
	return f.ColumnRange(buffer, 0, int(count))
}

// ColumnRange is like [Field.Column], for the rows from start up to but not including end.
func (f Field[T, V]) ColumnRange(buffer []V, start, end int) ([]V, error) {
	kind, field, err := f.resolve()
	if err == nil {
		err = checkRows(start, end)
	}
	if err != nil {
		return nil, err
	}
	beforeRead()
	cells, err := kind.borrowCells(span{field, uint32(start), uint32(end - start)})
	if err != nil {
		return nil, err
	}
	values := slices.Grow(buffer[:0], end-start)[:end-start]
	columnOf(kind, field, values).Scatter(cells, 0, len(values))
	return values, nil
}

// SetColumn writes the field of the rows from start on. Deleted rows are skipped.
//
// Up to 1 MiB is written all or none. More goes in parts, and those before a refused one stay written.
func (f Field[T, V]) SetColumn(start int, values []V) error {
	kind, field, err := f.resolve()
	if err == nil {
		err = checkRows(start, start+len(values))
	}
	if err != nil {
		return err
	}
	return kind.setColumn(span{field, uint32(start), uint32(len(values))}, columnOf(kind, field, values))
}

func checkRows(start, end int) error {
	if start < 0 || end < start || end != int(uint32(end)) {
		return Errorf(Invalid, "no table has the rows from %d to %d", start, end)
	}
	return nil
}

func columnOf[V any](kind *declaration, field uint32, values []V) codec.Column {
	t := kind.value.Members[field].Type
	return codec.Column{Type: t, First: unsafe.Pointer(unsafe.SliceData(values)), Stride: t.Size}
}

func (kind *declaration) setColumn(s span, values codec.Column) error {
	if hook.held == kind {
		ids, err := unwrap(columns.Ids(kind.id, s.start, s.count))
		if err != nil {
			return err
		}
		if slices.Contains(ids, uint64(hook.current)) {
			return beforeWriteTo(hook.current)
		}
	}
	beforeWrite()
	return kind.writeInParts(s, values, 0, int(s.count))
}

// writeInParts takes a range of the values, the first of which belongs at the span's start.
func (kind *declaration) writeInParts(s span, values codec.Column, start, end int) error {
	bytes := values.Gather(&scratch, start, end)
	if len(bytes) <= callBytes || end-start == 1 {
		_, err := unwrap(columns.Write(kind.id, s.field, s.start+uint32(start), toCells(values.Type, bytes)))
		return err
	}
	middle := (start + end) / 2
	if err := kind.writeInParts(s, values, start, middle); err != nil {
		return err
	}
	return kind.writeInParts(s, values, middle, end)
}
