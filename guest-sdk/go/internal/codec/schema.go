package codec

import (
	"slices"
	"unsafe"

	"tickhost/internal/json"
)

// Schema returns the type as docs/schema.md writes it.
func (t *Type) Schema() any {
	name := sortNames[t.Sort]
	switch t.Sort {
	case Enum:
		return json.Object{name: &t.Cases}
	case Option, List:
		return json.Object{name: t.Elem.Schema()}
	case Map:
		return json.Object{name: []any{t.Key.Schema(), t.Elem.Schema()}}
	case Struct:
		members := make([]json.Object, len(t.Members))
		for i, member := range t.Members {
			members[i] = json.Object{"name": member.Name, "was": member.Was, "type": member.Type.Schema()}
		}
		return json.Object{name: &members}
	}
	return name
}

// Default returns the value as a schema's default. That is nil if it is encoded as zeros, like every zero
// value, and so needs no mention.
func (t *Type) Default(p unsafe.Pointer) any {
	if !slices.ContainsFunc(t.Append(nil, p), func(b byte) bool { return b != 0 }) {
		return nil
	}
	return json.Raw(json.Text(t.plain(p)))
}

func (t *Type) plain(p unsafe.Pointer) any {
	var list []any
	switch t.Sort {
	case Bool:
		return *(*bool)(p)
	case U8, U16, U32, U64, Entity:
		return t.unsigned(p)
	case I8, I16, I32, I64:
		return t.signed(p)
	case F32:
		return float64(*(*float32)(p))
	case F64:
		return *(*float64)(p)
	case String:
		return *(*string)(p)
	case Enum:
		if index := t.index(p); uint64(index) < uint64(len(t.Cases)) {
			return t.Cases[index]
		}
		// The host says that there is no such case.
		return t.signed(p)
	case Option:
		if value := *(*unsafe.Pointer)(p); value != nil {
			return t.Elem.plain(value)
		}
		return nil
	case Struct:
		object := json.Object{}
		for _, member := range t.Members {
			object[member.Name] = new(member.Type.plain(unsafe.Add(p, member.Offset)))
		}
		return object
	case Vec2, Vec3, Quat:
		for _, axis := range unsafe.Slice((*float32)(p), t.Size/4) {
			list = append(list, float64(axis))
		}
	case Bytes, List:
		first, count := items(p)
		for i := range count {
			list = append(list, t.Elem.plain(At(first, t.Elem.Size, i)))
		}
	case Map:
		for _, entry := range t.entries(p) {
			list = append(list, []any{t.Key.plain(entry.key), t.Elem.plain(entry.value)})
		}
	}
	return list
}
