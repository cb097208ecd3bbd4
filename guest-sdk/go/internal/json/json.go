// Package json writes just enough JSON for a schema, so that a game isn't made larger by encoding/json.
package json

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Object leaves out each key whose value is zero or an empty slice, so that the host's default holds.
// To write such a value, give a pointer to it.
type Object map[string]any

// Raw is text that is JSON already.
type Raw string

// Text returns the JSON of bools, numbers, strings, slices, arrays, pointers, [Object] and [Raw].
func Text(value any) string { return string(write(nil, reflect.ValueOf(value))) }

func write(out []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Invalid:
		return append(out, "null"...)
	case reflect.Interface, reflect.Pointer:
		return write(out, v.Elem())
	case reflect.Bool:
		return strconv.AppendBool(out, v.Bool())
	case reflect.String:
		if v.Type() == reflect.TypeFor[Raw]() {
			return append(out, v.String()...)
		}
		return quote(out, v.String())
	case reflect.Float32, reflect.Float64:
		return append(out, number(v.Float(), v.Type().Bits())...)
	case reflect.Slice, reflect.Array:
		out = append(out, '[')
		for i := range v.Len() {
			if i > 0 {
				out = append(out, ',')
			}
			out = write(out, v.Index(i))
		}
		return append(out, ']')
	case reflect.Map:
		return v.Interface().(Object).write(out)
	}
	if v.CanInt() {
		return strconv.AppendInt(out, v.Int(), 10)
	}
	return strconv.AppendUint(out, v.Uint(), 10)
}

func (o Object) write(out []byte) []byte {
	out = append(out, '{')
	empty := len(out)
	for _, key := range slices.Sorted(maps.Keys(o)) {
		v := reflect.ValueOf(o[key])
		if !v.IsValid() || v.IsZero() || v.Kind() == reflect.Slice && v.Len() == 0 {
			continue
		}
		if len(out) > empty {
			out = append(out, ',')
		}
		out = write(append(quote(out, key), ':'), v)
	}
	return append(out, '}')
}

func number(x float64, bits int) string {
	switch {
	case math.IsNaN(x):
		return `"NaN"`
	case math.IsInf(x, 1):
		return `"inf"`
	case math.IsInf(x, -1):
		return `"-inf"`
	}
	text := strconv.FormatFloat(x, 'g', -1, bits)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

func quote(out []byte, text string) []byte {
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r < ' ':
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, string(r)...)
		}
	}
	return append(out, '"')
}
