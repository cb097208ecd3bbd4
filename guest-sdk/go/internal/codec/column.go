package codec

import "unsafe"

// Column is values of one type in memory: a slice of them, or one field of a slice of structs.
type Column struct {
	Type   *Type
	First  unsafe.Pointer
	Stride uintptr
}

// At returns the address of a row's value.
func (c Column) At(row int) unsafe.Pointer { return At(c.First, c.Stride, row) }

// isWidened reports whether a cell of this flat type is a 32-bit number, and a value is something else.
func (t *Type) isWidened() bool { return t.Size < 4 || t.Sort == Enum }

// Gather returns the bytes of the WIT's cells for some rows. They are valid until buffer or the rows change.
// Go aligns a buffer well enough for any number.
func (c Column) Gather(buffer *[]byte, start, end int) []byte {
	t, count, out := c.Type, end-start, (*buffer)[:0]
	switch {
	case count == 0:
	case !t.Flat():
		for row := start; row < end; row++ {
			out = t.Append(out, c.At(row))
		}
	case t.isWidened():
		out = sized(out, 4*count)
		cells := unsafe.Slice((*uint32)(unsafe.Pointer(&out[0])), count)
		for i := range cells {
			switch p := c.At(start + i); t.Sort {
			case Enum:
				cells[i] = t.index(p)
			case I8, I16:
				cells[i] = uint32(t.signed(p))
			default:
				cells[i] = uint32(t.unsigned(p))
			}
		}
	case c.Stride == t.Size:
		return Memory(c.At(start), t.Size*uintptr(count))
	default:
		out = sized(out, int(t.Size)*count)
		move(unsafe.Pointer(&out[0]), t.Size, c.At(start), c.Stride, t.Size, count)
	}
	*buffer = out
	return out
}

func sized(buffer []byte, size int) []byte {
	if cap(buffer) < size {
		return make([]byte, size, 2*size)
	}
	return buffer[:size]
}

// Scatter is the reverse of Gather.
func (c Column) Scatter(cells []byte, start, end int) {
	t, first := c.Type, unsafe.Pointer(unsafe.SliceData(cells))
	switch {
	case !t.Flat():
		for row := start; row < end; row++ {
			cells = t.read(cells, c.At(row))
		}
		t.finish(cells)
	case t.isWidened():
		t.finish(cells[4*(end-start):])
		for i, cell := range unsafe.Slice((*uint32)(first), end-start) {
			t.SetInteger(c.At(start+i), uint64(cell))
		}
	default:
		t.finish(cells[int(t.Size)*(end-start):])
		move(c.At(start), c.Stride, first, t.Size, t.Size, end-start)
	}
}

// move copies values that have no pointers. Go's WebAssembly pays dearly for each turn of a loop, so the
// loops here and in changes.go take four rows at a time.
func move(to unsafe.Pointer, toStride uintptr, from unsafe.Pointer, fromStride, size uintptr, count int) {
	if toStride == size && fromStride == size {
		copy(Memory(to, size*uintptr(count)), Memory(from, size*uintptr(count)))
		return
	}
	// Each pass copies one word of every value.
	offset := uintptr(0)
	for ; offset+8 <= size; offset += 8 {
		moveWords[uint64](unsafe.Add(to, offset), toStride, unsafe.Add(from, offset), fromStride, count)
	}
	if offset+4 <= size {
		moveWords[uint32](unsafe.Add(to, offset), toStride, unsafe.Add(from, offset), fromStride, count)
		offset += 4
	}
	for ; offset < size; offset++ {
		moveWords[uint8](unsafe.Add(to, offset), toStride, unsafe.Add(from, offset), fromStride, count)
	}
}

type word interface{ uint8 | uint32 | uint64 }

func moveWords[W word](to unsafe.Pointer, m uintptr, from unsafe.Pointer, n uintptr, count int) {
	var i, j uintptr
	for ; count >= 4; count, i, j = count-4, i+4*m, j+4*n {
		*(*W)(unsafe.Add(to, i)) = *(*W)(unsafe.Add(from, j))
		*(*W)(unsafe.Add(to, i+m)) = *(*W)(unsafe.Add(from, j+n))
		*(*W)(unsafe.Add(to, i+2*m)) = *(*W)(unsafe.Add(from, j+2*n))
		*(*W)(unsafe.Add(to, i+3*m)) = *(*W)(unsafe.Add(from, j+3*n))
	}
	for ; count > 0; count, i, j = count-1, i+m, j+n {
		*(*W)(unsafe.Add(to, i)) = *(*W)(unsafe.Add(from, j))
	}
}
