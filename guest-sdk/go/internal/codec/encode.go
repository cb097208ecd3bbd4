package codec

import (
	"cmp"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

// Append adds the value's encoding, which docs/protocol.md gives under "Values".
func (t *Type) Append(out []byte, p unsafe.Pointer) []byte {
	switch t.Sort {
	case Bool, U8, I8:
		return append(out, *(*byte)(p))
	case U16, U32, U64, Entity:
		return binary.AppendUvarint(out, t.unsigned(p))
	case Enum:
		return binary.AppendUvarint(out, uint64(t.index(p)))
	case I16, I32, I64:
		return binary.AppendVarint(out, t.signed(p))
	case F32, F64, Vec2, Vec3, Quat:
		// WebAssembly is little-endian, like the encoding.
		return append(out, Memory(p, t.Size)...)
	case String, Bytes:
		// A slice starts with the same two words as a string.
		text := *(*string)(p)
		return append(binary.AppendUvarint(out, uint64(len(text))), text...)
	case Option:
		if value := *(*unsafe.Pointer)(p); value != nil {
			return t.Elem.Append(append(out, 1), value)
		}
		return append(out, 0)
	case List:
		first, count := items(p)
		out = binary.AppendUvarint(out, uint64(count))
		for i := range count {
			out = t.Elem.Append(out, At(first, t.Elem.Size, i))
		}
	case Map:
		entries := t.entries(p)
		out = binary.AppendUvarint(out, uint64(len(entries)))
		for _, entry := range entries {
			out = t.Elem.Append(t.Key.Append(out, entry.key), entry.value)
		}
	case Struct:
		for i := range t.Members {
			member := &t.Members[i]
			out = member.Type.Append(out, unsafe.Add(p, member.Offset))
		}
	}
	return out
}

// Memory returns the bytes at p.
func Memory(p unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(p), size) }

// At returns the address of an item of an array.
func At(first unsafe.Pointer, stride uintptr, index int) unsafe.Pointer {
	return unsafe.Add(first, stride*uintptr(index))
}

func items(slice unsafe.Pointer) (first unsafe.Pointer, count int) {
	header := *(*[]byte)(slice)
	return unsafe.Pointer(unsafe.SliceData(header)), len(header)
}

type entry struct{ key, value unsafe.Pointer }

// entries are copies, by rising key: Go's own order differs from one instance to the next.
func (t *Type) entries(p unsafe.Pointer) []entry {
	source := reflect.NewAt(t.Go, p).Elem()
	if source.Len() == 0 {
		return nil
	}
	entries := make([]entry, 0, source.Len())
	for each := source.MapRange(); each.Next(); {
		key, value := reflect.New(t.Go.Key()), reflect.New(t.Go.Elem())
		key.Elem().SetIterKey(each)
		value.Elem().SetIterValue(each)
		entries = append(entries, entry{key.UnsafePointer(), value.UnsafePointer()})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		switch key := t.Key; key.Sort {
		case String:
			return cmp.Compare(*(*string)(a.key), *(*string)(b.key))
		case I8, I16, I32, I64:
			return cmp.Compare(key.signed(a.key), key.signed(b.key))
		default:
			return cmp.Compare(key.unsigned(a.key), key.unsigned(b.key))
		}
	})
	return entries
}

func (t *Type) unsigned(p unsafe.Pointer) uint64 {
	switch t.Size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

func (t *Type) signed(p unsafe.Pointer) int64 {
	spare := 64 - 8*t.Size
	return int64(t.unsigned(p)) << spare >> spare
}

// index is an enum's case. One that is negative or huge stays out of range, so that the host refuses it.
func (t *Type) index(p unsafe.Pointer) uint32 {
	if t.signed(p) < 0 && t.Go.Kind() <= reflect.Int64 {
		return math.MaxUint32
	}
	return uint32(min(t.unsigned(p), math.MaxUint32))
}

// SetInteger stores the low bits of a number in a bool, an integer, an entity or an enum.
func (t *Type) SetInteger(p unsafe.Pointer, number uint64) {
	switch t.Size {
	case 1:
		*(*uint8)(p) = uint8(number)
	case 2:
		*(*uint16)(p) = uint16(number)
	case 4:
		*(*uint32)(p) = uint32(number)
	default:
		*(*uint64)(p) = number
	}
}
