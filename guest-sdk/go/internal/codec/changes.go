package codec

import (
	"bytes"
	"reflect"
	"unsafe"
)

// GapRows is how many unchanged numbers cost about as much to send as one more call.
const GapRows = 64

// Tracked is a column that finds its own changes, by a snapshot of what the host has.
type Tracked struct {
	Column
	// was has shallow copies, end to end.
	was      Column
	snapshot reflect.Value
	// A deep value can change and still equal its shallow copy. So these have each row's encoding, and
	// the rows that Settle found changed.
	encodings [][]byte
	changed   []int
	one, two  []byte
}

// Move says where the rows are now, and how many there is room for. That number never falls.
func (c *Tracked) Move(column Column, capacity int) {
	t := column.Type
	snapshot := reflect.MakeSlice(reflect.SliceOf(t.Go), capacity, capacity)
	if c.snapshot.IsValid() {
		reflect.Copy(snapshot, c.snapshot)
	}
	c.Column, c.snapshot, c.was = column, snapshot, Column{t, snapshot.UnsafePointer(), t.Size}
	if t.Deep {
		c.encodings = append(c.encodings, make([][]byte, capacity-len(c.encodings))...)
	}
}

// Load stores cells that come from the host.
func (c *Tracked) Load(cells []byte, start, end int) {
	c.Scatter(cells, start, end)
	c.remember(start, end)
	for row := start; c.Type.Deep && row < end; row++ {
		c.encodings[row] = c.Type.Append(c.encodings[row][:0], c.At(row))
	}
}

// Forget frees what rows that are gone refer to.
func (c *Tracked) Forget(start, end int) {
	c.snapshot.Slice(start, end).Clear()
	if c.Type.Deep {
		clear(c.encodings[start:end])
	}
}

func (c *Tracked) remember(start, end int) {
	t := c.Type
	if !t.Pointers {
		move(c.was.At(start), t.Size, c.At(start), c.Stride, t.Size, end-start)
		return
	}
	for row := start; row < end; row++ {
		if t.Sort == String {
			*(*string)(c.was.At(row)) = *(*string)(c.At(row))
		} else {
			c.snapshot.Index(row).Set(reflect.NewAt(t.Go, c.At(row)).Elem())
		}
	}
}

// Settle must follow the game's turn with each row of a deep column. It gives a value that was changed or
// replaced memory of its own: the game may share the old with another row, or use it again as a buffer.
func (c *Tracked) Settle(row int) {
	t, p := c.Type, c.At(row)
	replaced := c.firstDifference(row, row+1) == row
	if !replaced && t.Sort < Map && *(*unsafe.Pointer)(p) == nil {
		return
	}
	c.one = t.Append(c.one[:0], p)
	if !bytes.Equal(c.one, c.encodings[row]) {
		c.encodings[row] = append(c.encodings[row][:0], c.one...)
		c.changed = append(c.changed, row)
	} else if !replaced {
		return
	}
	t.Decode(c.one, p)
	c.remember(row, row+1)
}

// Changes calls send for each run of rows that have changed, and from then on takes them to be the host's.
// Rows outside the range must be unchanged, but for one whose turn isn't over.
func (c *Tracked) Changes(start, end int, send func(values Column, start, end int)) {
	if c.Type.Deep {
		for i := 0; i < len(c.changed); {
			first, count := c.changed[i], 0
			for ; i < len(c.changed) && c.changed[i] == first+count; i++ {
				count++
			}
			send(c.was, first, first+count)
		}
		c.changed = c.changed[:0]
		return
	}
	for start = c.firstDifference(start, end); start < end; start = c.firstDifference(start, end) {
		stop := c.endOfRun(start, end)
		c.remember(start, max(stop, start+1))
		if stop > start {
			send(c.was, start, stop)
		}
		start = max(stop, start+1)
	}
}

// endOfRun takes a row whose memory differs. The run is empty if its value doesn't.
func (c *Tracked) endOfRun(row, end int) int {
	if !c.Type.Flat() {
		// Only numbers are sent along to bridge a gap: an untouched string never crosses.
		for ; row < end; row++ {
			c.one, c.two = c.Type.Append(c.one[:0], c.At(row)), c.Type.Append(c.two[:0], c.was.At(row))
			if bytes.Equal(c.one, c.two) {
				break
			}
		}
		return row
	}
	for row++; ; {
		// The far end of the gap comes first, so that few rows are compared where most have changed.
		limit := min(row+GapRows, end)
		far := max(row, limit-GapRows/4)
		next := c.firstDifference(far, limit)
		if next == limit {
			if next = c.firstDifference(row, far); next == far {
				return row
			}
		}
		row = next + 1
	}
}

// firstDifference returns the first row whose memory isn't as it was, or end. Bits are compared, so a NaN
// equals itself and 0 differs from -0.
func (c *Tracked) firstDifference(start, end int) int {
	if start >= end {
		return end
	}
	now, was, size, count := c.At(start), c.was.At(start), c.Type.Size, end-start
	offset := uintptr(0)
	for ; offset+8 <= size; offset += 8 {
		count = equalWords[uint64](unsafe.Add(now, offset), c.Stride, unsafe.Add(was, offset), size, count)
	}
	if offset+4 <= size {
		count = equalWords[uint32](unsafe.Add(now, offset), c.Stride, unsafe.Add(was, offset), size, count)
		offset += 4
	}
	for ; offset < size; offset++ {
		count = equalWords[uint8](unsafe.Add(now, offset), c.Stride, unsafe.Add(was, offset), size, count)
	}
	return start + count
}

// equalWords returns how many are equal before the first that isn't.
func equalWords[W word](a unsafe.Pointer, m uintptr, b unsafe.Pointer, n uintptr, count int) (equal int) {
	var i, j uintptr
	for ; equal+4 <= count; equal, i, j = equal+4, i+4*m, j+4*n {
		difference := *(*W)(unsafe.Add(a, i)) ^ *(*W)(unsafe.Add(b, j))
		difference |= *(*W)(unsafe.Add(a, i+m)) ^ *(*W)(unsafe.Add(b, j+n))
		difference |= *(*W)(unsafe.Add(a, i+2*m)) ^ *(*W)(unsafe.Add(b, j+2*n))
		difference |= *(*W)(unsafe.Add(a, i+3*m)) ^ *(*W)(unsafe.Add(b, j+3*n))
		if difference != 0 {
			break
		}
	}
	for ; equal < count && *(*W)(unsafe.Add(a, i)) == *(*W)(unsafe.Add(b, j)); i, j = i+m, j+n {
		equal++
	}
	return equal
}
