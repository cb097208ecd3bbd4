package tickhost

import (
	"errors"
	"reflect"
	"strconv"
	"unsafe"

	"tickhost/internal/codec"
	"tickhost/raw/settings"
)

type settingsStruct struct {
	fields  []codec.Member
	address unsafe.Pointer
	loaded  bool
}

// DeclareSettings names a struct with a field for each setting: a string, a bool, a number or an enum.
//
// It is filled in before the first hook, and a setting that isn't given keeps the value that it has. One that
// is unknown or doesn't parse stops the room from starting.
func DeclareSettings[S any](into *S) {
	if mustBeOpen(); declared.settings != nil {
		mistake("DeclareSettings is called twice; merge the two structs")
	}
	t, err := codec.RowOf(reflect.TypeFor[S]())
	if err != nil {
		mistake("%T can't be the settings: %v", *into, err)
		return
	}
	for _, field := range t.Members {
		if sort := field.Type.Sort; sort > codec.F64 && sort != codec.Enum && sort != codec.String {
			mistake("the setting %s can't be a %v; use a string, a bool, a number or an enum", field.GoName, field.Type.Go)
		}
	}
	declared.settings = &settingsStruct{fields: t.Members, address: unsafe.Pointer(into)}
}

// Setting returns the text of one setting, if it is given.
func Setting(key string) (string, bool) { return settings.Get(valid(key)).Get() }

func (s *settingsStruct) keys() []string {
	return convert(s.fields, func(field codec.Member) string { return field.Name })
}

func (s *settingsStruct) load() error {
	if s == nil || s.loaded {
		return nil
	}
	for _, field := range s.fields {
		if text, given := Setting(field.Name); given {
			if err := parseSetting(field.Type, text, unsafe.Add(s.address, field.Offset)); err != nil {
				return Errorf(Invalid, "the setting `%s` can't be %q: %v", field.Name, text, err)
			}
		}
	}
	s.loaded = true
	return nil
}

func parseSetting(t *codec.Type, text string, p unsafe.Pointer) (err error) {
	var number uint64
	switch bits := int(8 * t.Size); {
	case t.Sort == codec.String:
		*(*string)(p) = text
	case t.Sort == codec.Enum:
		for index, name := range t.Cases {
			if name == text {
				t.SetInteger(p, uint64(index))
				return nil
			}
		}
		return Errorf(Invalid, "use one of %q", t.Cases)
	case t.Sort == codec.Bool:
		*(*bool)(p), err = strconv.ParseBool(text)
	case t.Sort <= codec.U64:
		number, err = strconv.ParseUint(text, 10, bits)
		t.SetInteger(p, number)
	case t.Sort <= codec.I64:
		var signed int64
		signed, err = strconv.ParseInt(text, 10, bits)
		t.SetInteger(p, uint64(signed))
	default:
		var float float64
		float, err = strconv.ParseFloat(text, bits)
		reflect.NewAt(t.Go, p).Elem().SetFloat(float)
	}
	if err != nil {
		return Errorf(Invalid, "%v for a %v", errors.Unwrap(err), t.Go.Kind())
	}
	return nil
}
