package main

import (
	"reflect"

	th "tickhost"
)

// Note is one observation. Its label names the imports and the hooks that it stands for.
type Note struct {
	Label, Text string
	Numbers     []float64
}

// note takes anything that counts: numbers, truths, ids and sessions.
func note(label, text string, values ...any) {
	numbers := make([]float64, len(values))
	for i, value := range values {
		if truth, isBool := value.(bool); !isBool {
			numbers[i] = reflect.ValueOf(value).Convert(reflect.TypeFor[float64]()).Float()
		} else if truth {
			numbers[i] = 1
		}
	}
	must(th.Create(Note{label, text, numbers}))
}

// check is for the calls that the script never has fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// code returns an error's code, or 0.
func code[T any](_ T, err error) th.ErrorCode { return th.CodeOf(err) }

func orNone(text string, exists bool) string {
	if !exists {
		return "none"
	}
	return text
}
