// Package codec sees Go types as the schema's types, and moves their values to and from the host's forms.
//
// Reflection runs once for each type. After that, values are reached by their offsets, which is many
// times faster and also reaches unexported fields. Each function that takes a pointer with a [Type] needs
// it to point at a value of that type.
package codec

import (
	"fmt"
	"reflect"
	"slices"
)

// Sort is which of the schema's types a [Type] is.
type Sort uint8

// The sorts up to Enum have columns that are flat lists of numbers.
const (
	Bool Sort = iota
	U8
	U16
	U32
	U64
	I8
	I16
	I32
	I64
	F32
	F64
	Vec2
	Vec3
	Quat
	Entity
	Enum
	String
	Bytes
	Option
	List
	Map
	Struct
)

var sortNames = [...]string{
	"bool", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64", "vec2", "vec3", "quat",
	"entity", "enum", "string", "bytes", "option", "list", "map", "struct",
}

// Type is a Go type that the host can store.
type Type struct {
	Sort Sort
	Go   reflect.Type
	Size uintptr
	// Elem is what an option or a list holds, or a map's values.
	Elem, Key *Type
	Members   []Member
	Cases     []string
	// Pointers is whether it has any, in strings too. Deep is whether a value can change through them.
	Pointers, Deep bool
}

// Member is a struct's member or a kind's field.
type Member struct {
	Tag
	GoName string
	Offset uintptr
	Type   *Type
}

// EntityID is the interface by which an integer type is known to be an entity's id. Package tickhost
// sets it.
var EntityID reflect.Type

type enum interface{ Cases() []string }

// Flat reports whether its columns are lists of numbers.
func (t *Type) Flat() bool { return t.Sort <= Enum }

// Of returns the type of a whole message, which may be an empty struct.
func Of(goType reflect.Type) (*Type, error) { return of(goType, nil) }

// RowOf returns a kind's struct, whatever else that struct could stand for.
func RowOf(goType reflect.Type) (*Type, error) {
	if goType.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v is not a struct; name the struct's type, with no *", goType)
	}
	t := &Type{Sort: Struct, Go: goType, Size: goType.Size()}
	return t, t.addMembers([]reflect.Type{goType})
}

// of has in outer the types that goType is a part of.
func of(goType reflect.Type, outer []reflect.Type) (t *Type, err error) {
	if slices.Contains(outer, goType) {
		return nil, fmt.Errorf("%v holds itself; use an ID, or a flat slice with indices", goType)
	}
	isPart := len(outer) > 0
	outer = append(outer, goType)
	t = &Type{Go: goType, Size: goType.Size()}
	switch kind := goType.Kind(); {
	case kind == reflect.Bool:
		t.Sort = Bool
	case kind >= reflect.Int && kind <= reflect.Uint64:
		t.setInteger()
	case kind == reflect.Float32:
		t.Sort = F32
	case kind == reflect.Float64:
		t.Sort = F64
	case kind == reflect.String:
		t.Sort, t.Pointers = String, true
	case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
		err = t.setContainer(outer)
	case kind == reflect.Array:
		err = fmt.Errorf("the host can't store the array %v; use a slice", goType)
	case kind != reflect.Struct:
		err = fmt.Errorf("the host can't store a %v; use numbers, strings, slices, maps or structs", goType)
	case goType.NumField() == 0 && isPart:
		err = fmt.Errorf("only a whole message may be an empty struct; use bool for %v", goType)
	case goType.NumField() == 1 && goType.Field(0).Anonymous && goType.Field(0).Tag == "":
		// It only gives another type a name, and keeps that type's methods.
		return of(goType.Field(0).Type, outer)
	default:
		err = t.setStruct(outer)
	}
	return t, err
}

func (t *Type) setInteger() {
	width := Sort(slices.Index([]uintptr{1, 2, 4, 8}, t.Size))
	if cases, ok := reflect.New(t.Go).Interface().(enum); ok {
		t.Sort, t.Cases = Enum, cases.Cases()
	} else if EntityID != nil && t.Go.Implements(EntityID) {
		t.Sort = Entity
	} else if t.Go.Kind() <= reflect.Int64 {
		t.Sort = I8 + width
	} else {
		t.Sort = U8 + width
	}
}

func (t *Type) setContainer(outer []reflect.Type) (err error) {
	t.Pointers, t.Deep = true, true
	if t.Elem, err = of(t.Go.Elem(), outer); err != nil {
		return err
	}
	switch t.Go.Kind() {
	case reflect.Pointer:
		t.Sort = Option
		if t.Elem.Sort == Option {
			return fmt.Errorf("%v is an option of an option; remove a *", t.Go)
		}
	case reflect.Slice:
		t.Sort = List
		if t.Elem.Sort == U8 {
			t.Sort = Bytes
		}
	default:
		t.Sort = Map
		if t.Key, err = of(t.Go.Key(), outer); err != nil {
			return err
		}
		if key := t.Key.Sort; key > I64 && key != Entity && key != Enum && key != String {
			return fmt.Errorf("%v can't be a map's key; use an integer, bool, string, enum or ID", t.Go.Key())
		}
	}
	return nil
}

// A vector is known by the tag on its first field, which a type that is defined from it keeps.
func (t *Type) setStruct(outer []reflect.Type) error {
	if t.Go.NumField() > 0 {
		if vector := slices.Index(sortNames[Vec2:Quat+1], t.Go.Field(0).Tag.Get("vector")); vector >= 0 {
			t.Sort = Vec2 + Sort(vector)
			return nil
		}
	}
	t.Sort = Struct
	return t.addMembers(outer)
}

func (t *Type) addMembers(outer []reflect.Type) error {
	for i := range t.Go.NumField() {
		field := t.Go.Field(i)
		member := Member{GoName: field.Name, Offset: field.Offset}
		var err error
		if member.Tag, err = ParseTag(field); err == nil {
			member.Type, err = of(field.Type, outer)
		}
		if err == nil && slices.ContainsFunc(t.Members, func(m Member) bool { return m.Name == member.Name }) {
			err = fmt.Errorf("another field is named %q too; give one a tag with name=", member.Name)
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", field.Name, err)
		}
		t.Members = append(t.Members, member)
		t.Pointers, t.Deep = t.Pointers || member.Type.Pointers, t.Deep || member.Type.Deep
	}
	return nil
}
