package tickhost

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"tickhost/internal/abi"
	"tickhost/internal/codec"
	"tickhost/raw/columns"
)

const (
	// batchRows is how many rows run between saves: few enough that they are still in the CPU's cache.
	batchRows = 2048
	// idsField stands for the ids in the host's list of what is stale.
	idsField = math.MaxUint32
	noRow    = -1
)

// table is a copy of a kind's rows, which stays from tick to tick so that Tick runs at the speed of columns.
// Two rules keep it true:
//
//   - Finished rows are saved before any call that could see or change them, so the host is behind only
//     while nobody looks.
//   - After a row whose Tick wrote to the world, the copy catches up before anything else is saved. So when
//     a save returns the table's version, the copy has every change up to that version.
type table struct {
	kind *declaration
	// rows is a slice of the kind's struct, with room to spare. ids has one for each row in use, which is 0
	// where the entity was deleted in this tick.
	rows   reflect.Value
	ids    []AnyID
	fields []codec.Tracked
	// deep has those fields that need a look after each row.
	deep    []*codec.Tracked
	version uint64

	// The rows from saved up to row are finished, and the host hasn't seen them.
	saved, row int
	// doubtful is what to read again when the pass is over.
	doubtful []span
	refusal  string
	refusals int
}

// span is some rows of one field.
type span struct{ field, start, count uint32 }

func newTable(kind *declaration) *table {
	t := &table{kind: kind, fields: make([]codec.Tracked, len(kind.value.Members))}
	t.rows = reflect.MakeSlice(reflect.SliceOf(kind.value.Go), 0, 0)
	for i, member := range kind.value.Members {
		if member.Type.Deep {
			t.deep = append(t.deep, &t.fields[i])
		}
	}
	return t
}

// pass calls Tick for each entity that is alive when it starts, and hasn't been deleted since.
func (kind *declaration) pass(dt float32) {
	if kind.hooks.table == nil {
		kind.hooks.table = newTable(kind)
	}
	t := kind.hooks.table
	t.catchUp(noRow)
	// Every SDK draws here, whether or not a row asks, so that all use up the room's numbers alike.
	Random()
	hook.running, hook.held, t.saved, t.row = t, kind, 0, 0
	for end := len(t.ids); t.row < end; {
		if !t.run(min(end, t.saved+batchRows), dt) {
			t.save()
			continue
		}
		if hook.effects&wrote != 0 {
			t.catchUp(t.row)
		}
		if hook.effects&teleported != 0 {
			// If the position is refused, saving the row reports it.
			_ = kind.teleport(t.ids[t.row], codec.At(t.rows.UnsafePointer(), kind.value.Size, t.row))
		}
		hook.effects = 0
		t.row++
	}
	t.finish()
}

// run is the hot loop. It stops at the first row that leaves something to follow up on, and reports
// whether there was one.
func (t *table) run(end int, dt float32) bool {
	first, size, ids, tick := t.rows.UnsafePointer(), t.kind.value.Size, t.ids[:end], t.kind.hooks.tick
	isDeep := len(t.deep) > 0
	for row := t.row; row < len(ids); row++ {
		if hook.current = ids[row]; hook.current == 0 {
			continue
		}
		t.row = row
		tick(codec.At(first, size, row), dt)
		if isDeep {
			for _, field := range t.deep {
				field.Settle(row)
			}
		}
		if hook.effects != 0 {
			return true
		}
	}
	t.row = end
	return false
}

func (t *table) save() {
	if t.saved == t.row {
		return
	}
	for field := range t.fields {
		t.fields[field].Changes(t.saved, t.row, func(values codec.Column, start, end int) {
			t.write(uint32(field), values, start, end)
		})
	}
	t.saved = t.row
}

// write halves a run that is too large or is refused, so that one bad value costs only its own cell.
func (t *table) write(field uint32, values codec.Column, start, end int) {
	if bytes := values.Gather(&scratch, start, end); end-start == 1 || len(bytes) <= callBytes {
		version, err := unwrap(columns.Write(t.kind.id, field, uint32(start), toCells(values.Type, bytes)))
		if err == nil {
			t.version = version
			return
		}
		if end-start == 1 {
			t.refuse(field, start, err)
			return
		}
	}
	middle := (start + end) / 2
	t.write(field, values, start, middle)
	t.write(field, values, middle, end)
}

func (t *table) refuse(field uint32, row int, err error) {
	t.doubtful = append(t.doubtful, span{field, uint32(row), 1})
	if t.ids[row] == 0 {
		return
	}
	if t.refusals++; t.refusals == 1 {
		name := t.kind.value.Members[field].GoName
		t.refusal = fmt.Sprintf("%s.Tick: %s of entity %d keeps its old value: %v", t.kind.name, name, t.ids[row], err)
	}
}

// finish saves the last rows, takes back what the host refused, and reports it.
func (t *table) finish() {
	t.save()
	for _, cell := range t.doubtful {
		t.read(cell)
	}
	if t.refusals == 1 {
		LogError("%s", t.refusal)
	} else if t.refusals > 1 {
		LogError("%s (the first of %d refused writes)", t.refusal, t.refusals)
	}
	t.doubtful, t.refusals = t.doubtful[:0], 0
}

// catchUp reads what changed on the host. unsaved is the one row whose changes the host doesn't have yet.
func (t *table) catchUp(unsaved int) {
	stale, err := unwrap(columns.Stale(t.kind.id, t.version))
	t.mustRead(err)
	t.resize(int(stale.Rows))
	for _, s := range t.bridged(recast[span](stale.Ranges)) {
		if row := uint32(unsaved); unsaved != noRow && s.field != idsField && row-s.start < s.count {
			t.read(span{s.field, s.start, row - s.start})
			t.read(span{s.field, row + 1, s.start + s.count - row - 1})
			t.doubtful = append(t.doubtful, span{s.field, row, 1})
		} else {
			t.read(s)
		}
	}
	t.version = stale.Version
}

// bridged joins spans of numbers that lie near one another, as those of a tick's commands do.
func (t *table) bridged(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(a.field, b.field), cmp.Compare(a.start, b.start))
	})
	joined := spans[:0]
	for _, s := range spans {
		if len(joined) > 0 && (s.field == idsField || t.kind.value.Members[s.field].Type.Flat()) {
			if last := &joined[len(joined)-1]; last.field == s.field && s.start <= last.start+last.count+codec.GapRows {
				last.count = max(last.count, s.start+s.count-last.start)
				continue
			}
		}
		joined = append(joined, s)
	}
	return joined
}

func (t *table) resize(count int) {
	if used := len(t.ids); count < used {
		t.rows.Slice(count, used).Clear()
		for i := range t.fields {
			t.fields[i].Forget(count, used)
		}
	} else if count > t.rows.Len() {
		capacity := max(count, t.rows.Len()*3/2)
		rows := reflect.MakeSlice(t.rows.Type(), capacity, capacity)
		reflect.Copy(rows, t.rows)
		t.rows, t.ids = rows, append(make([]AnyID, 0, capacity), t.ids...)
		for i := range t.fields {
			t.fields[i].Move(t.kind.column(i, rows.UnsafePointer()), capacity)
		}
	}
	t.ids = t.ids[:count]
}

// column returns one field of an array of the kind's struct.
func (kind *declaration) column(field int, rows unsafe.Pointer) codec.Column {
	member := &kind.value.Members[field]
	return codec.Column{Type: member.Type, First: unsafe.Add(rows, member.Offset), Stride: kind.value.Size}
}

func (t *table) read(s span) {
	switch {
	case s.count == 0:
	case s.field == idsField:
		abi.Borrow()
		ids, err := unwrap(columns.Ids(t.kind.id, s.start, s.count))
		t.mustRead(err)
		copy(t.ids[s.start:], recast[AnyID](ids))
	default:
		cells, err := t.kind.borrowCells(s)
		t.mustRead(err)
		t.fields[s.field].Load(cells, int(s.start), int(s.start+s.count))
	}
}

// borrowCells returns bytes that last only until the next call to the host.
func (kind *declaration) borrowCells(s span) ([]byte, error) {
	abi.Borrow()
	cells, err := unwrap(columns.Read(kind.id, s.field, s.start, s.count))
	if err != nil {
		return nil, err
	}
	return fromCells(cells), nil
}

// With part of a table unread, no result could be right. The trap undoes the tick and drops the copy.
func (t *table) mustRead(err error) {
	if err != nil {
		panic(fmt.Sprintf("can't read the table of %s: %v", t.kind.name, err))
	}
}
