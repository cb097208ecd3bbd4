package tickhost

import (
	"reflect"
	"unsafe"

	"tickhost/internal/codec"
	"tickhost/raw/columns"
	"tickhost/raw/types"
)

// callBytes is the most that one call carries, well under the host's default max_call_bytes of 8 MiB.
const callBytes = 1 << 20

// scratch holds what is on its way to the host, for one call.
var scratch []byte

// encode uses the one case that the host takes for every type.
func encode(t *codec.Type, p unsafe.Pointer) types.Value {
	return types.MakeValueEncoded(t.Append(nil, p))
}

// encodeMessage returns the id and the value of a message that was declared in this role.
func (r *role) encodeMessage(message any) (uint32, types.Value, error) {
	d, err := r.find(reflect.TypeOf(message))
	if err != nil {
		return 0, types.Value{}, err
	}
	return d.id, encode(d.value, addressOf(message)), nil
}

// send makes a call with a message that was declared in this role.
func (r *role) send(message any, call func(id uint32, payload types.Value) done) error {
	id, payload, err := r.encodeMessage(message)
	if err != nil {
		return err
	}
	return check(call(id, payload))
}

// decode needs t to be the type of V.
func decode[V any](t *codec.Type, value types.Value) (result V) {
	decodeInto(t, value, unsafe.Pointer(&result))
	return result
}

func decodeInto(t *codec.Type, value types.Value, p unsafe.Pointer) {
	switch value.Tag() {
	case types.ValueBoolean:
		*(*bool)(p) = value.Boolean()
	case types.ValueSigned:
		t.SetInteger(p, uint64(value.Signed()))
	case types.ValueUnsigned:
		t.SetInteger(p, value.Unsigned())
	case types.ValueEntity:
		t.SetInteger(p, value.Entity())
	case types.ValueFloat:
		if t.Sort == codec.F32 {
			*(*float32)(p) = float32(value.Float())
		} else {
			*(*float64)(p) = value.Float()
		}
	case types.ValueVec2:
		*(*Vec2)(p) = Vec2(value.Vec2())
	case types.ValueVec3:
		*(*Vec3)(p) = Vec3(value.Vec3())
	case types.ValueQuat:
		*(*Quat)(p) = Quat(value.Quat())
	case types.ValueText:
		*(*string)(p) = value.Text()
	case types.ValueBytes:
		*(*[]byte)(p) = value.Bytes()
	default:
		t.Decode(value.Encoded(), p)
	}
}

// toCells gives the bytes from [codec.Column.Gather] the case that the host expects.
func toCells(t *codec.Type, bytes []byte) columns.Cells {
	switch t.Sort {
	case codec.F32, codec.Vec2, codec.Vec3, codec.Quat:
		return columns.MakeCellsF32s(recast[float32](bytes))
	case codec.F64:
		return columns.MakeCellsF64s(recast[float64](bytes))
	case codec.Bool, codec.U8, codec.U16, codec.U32, codec.Enum:
		return columns.MakeCellsU32s(recast[uint32](bytes))
	case codec.I8, codec.I16, codec.I32:
		return columns.MakeCellsS32s(recast[int32](bytes))
	case codec.U64, codec.Entity:
		return columns.MakeCellsU64s(recast[uint64](bytes))
	case codec.I64:
		return columns.MakeCellsS64s(recast[int64](bytes))
	}
	return columns.MakeCellsEncoded(bytes)
}

func fromCells(cells columns.Cells) []byte {
	switch cells.Tag() {
	case columns.CellsF32s:
		return recast[byte](cells.F32s())
	case columns.CellsF64s:
		return recast[byte](cells.F64s())
	case columns.CellsU32s:
		return recast[byte](cells.U32s())
	case columns.CellsS32s:
		return recast[byte](cells.S32s())
	case columns.CellsU64s:
		return recast[byte](cells.U64s())
	case columns.CellsS64s:
		return recast[byte](cells.S64s())
	}
	return cells.Encoded()
}

// recast sees the same memory as other numbers. Neither type may have pointers.
func recast[To, From any](items []From) []To {
	var to To
	var from From
	count := uintptr(len(items)) * unsafe.Sizeof(from) / unsafe.Sizeof(to)
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(items))), count)
}

func convert[From, To any](items []From, change func(From) To) []To {
	result := make([]To, len(items))
	for i, item := range items {
		result[i] = change(item)
	}
	return result
}
