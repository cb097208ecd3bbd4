package codec

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Tag is what a field's `tickhost:".."` says.
type Tag struct {
	Name string
	Was  []string
	Options
}

// Options are the parts of a tag that only a kind's field may have.
type Options struct {
	Position, Rotation bool
	Step               float64
	Sync, Audience     string
}

// ParseTag also names a field whose tag doesn't.
func ParseTag(field reflect.StructField) (Tag, error) {
	tag := Tag{Name: snakeCase(field.Name)}
	text, found := field.Tag.Lookup("tickhost")
	if !found && strings.Contains(string(field.Tag), "tickhost") {
		return tag, errors.New("its tag is malformed; write the like of `tickhost:\"position,step=0.01\"`")
	}
	for option := range strings.SplitSeq(text, ",") {
		if err := tag.add(strings.TrimSpace(option)); err != nil {
			return tag, err
		}
	}
	return tag, nil
}

func (tag *Tag) add(option string) (err error) {
	key, value, _ := strings.Cut(option, "=")
	switch {
	case option == "":
	case option == "position":
		tag.Position = true
	case option == "rotation":
		tag.Rotation = true
	case key == "name" && value != "":
		tag.Name = value
	case key == "was" && value != "":
		tag.Was = append(tag.Was, value)
	case key == "sync":
		tag.Sync, err = value, oneOf(key, value, "tick", "once", "never")
	case key == "audience":
		tag.Audience, err = value, oneOf(key, value, "everyone", "owner")
	case key == "step":
		if tag.Step, err = strconv.ParseFloat(value, 64); err != nil || !(tag.Step > 0) || math.IsInf(tag.Step, 0) {
			return fmt.Errorf("step can't be %q; use a positive number, as in step=0.01", value)
		}
	default:
		const known = "position, rotation, step=, sync=, audience=, name= or was="
		return fmt.Errorf("its tag has the unknown option %q; use %s", option, known)
	}
	return err
}

func oneOf(key, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return fmt.Errorf("%s can't be %q; use one of %s", key, value, strings.Join(choices, ", "))
}

// snakeCase turns MaxHP into max_hp, HTTPPort into http_port, and TargetIDs into target_ids.
func snakeCase(name string) string {
	var out strings.Builder
	runes := []rune(name)
	isLower := func(i int) bool { return i < len(runes) && unicode.IsLower(runes[i]) }
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && runes[i-1] != '_' {
			isPlural := isLower(i+1) && runes[i+1] == 's' && !isLower(i+2)
			if !unicode.IsUpper(runes[i-1]) || isLower(i+1) && !isPlural {
				out.WriteByte('_')
			}
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}
