package codec

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"unsafe"
)

// Decode reads one value that takes up all of the bytes. The result shares no memory with them or with
// what was at p. An empty slice is nil, and an empty map isn't, so that both can be added to.
//
// The host has checked its bytes against a schema that came from this very type. So bytes that don't fit
// are a fault of the SDK, and a panic.
func (t *Type) Decode(in []byte, p unsafe.Pointer) { t.finish(t.read(in, p)) }

func (t *Type) finish(rest []byte) {
	if len(rest) > 0 {
		panic(fmt.Sprintf("an encoded %v has bytes left over", t.Go))
	}
}

// read returns the bytes after the value.
func (t *Type) read(in []byte, p unsafe.Pointer) []byte {
	switch t.Sort {
	case Bool, U8, I8:
		*(*byte)(p) = in[0]
		return in[1:]
	case F32, F64, Vec2, Vec3, Quat:
		rest := in[t.Size:]
		copy(Memory(p, t.Size), in)
		return rest
	case Struct:
		for i := range t.Members {
			member := &t.Members[i]
			in = member.Type.read(in, unsafe.Add(p, member.Offset))
		}
		return in
	}
	// All the rest start with a number, which for an option is 0 or 1.
	number, length := binary.Uvarint(in)
	if length <= 0 {
		panic(fmt.Sprintf("an encoded %v is cut short", t.Go))
	}
	in = in[length:]
	switch t.Sort {
	case I16, I32, I64:
		t.SetInteger(p, number>>1^-(number&1))
	case String:
		*(*string)(p), in = string(in[:number]), in[number:]
	case Bytes:
		*(*[]byte)(p), in = append([]byte(nil), in[:number]...), in[number:]
	case Option:
		var value unsafe.Pointer
		if number != 0 {
			value = reflect.New(t.Go.Elem()).UnsafePointer()
			in = t.Elem.read(in, value)
		}
		*(*unsafe.Pointer)(p) = value
	case List:
		return t.readList(in, p, int(number))
	case Map:
		return t.readMap(in, p, int(number))
	default:
		t.SetInteger(p, number)
	}
	return in
}

func (t *Type) readList(in []byte, p unsafe.Pointer, count int) []byte {
	var first unsafe.Pointer
	if count > 0 {
		first = reflect.MakeSlice(t.Go, count, count).UnsafePointer()
	}
	for i := range count {
		in = t.Elem.read(in, At(first, t.Elem.Size, i))
	}
	// A slice's header is the same for every type of item.
	*(*[]byte)(p) = unsafe.Slice((*byte)(first), count)
	return in
}

func (t *Type) readMap(in []byte, p unsafe.Pointer, count int) []byte {
	result := reflect.MakeMapWithSize(t.Go, count)
	if count > 0 {
		key, value := reflect.New(t.Go.Key()), reflect.New(t.Go.Elem())
		for range count {
			in = t.Elem.read(t.Key.read(in, key.UnsafePointer()), value.UnsafePointer())
			result.SetMapIndex(key.Elem(), value.Elem())
		}
	}
	reflect.NewAt(t.Go, p).Elem().Set(result)
	return in
}
