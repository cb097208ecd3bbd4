package tickhost

import (
	"errors"
	"fmt"
	"strings"

	"tickhost/raw/types"
	"tickhost/wit"
)

// ErrorCode is the sort of an [Error], to test for as in errors.Is(err, NotFound). A game may use any from 100 up.
type ErrorCode uint32

const (
	// NotFound is no such entity or session, or one that is gone.
	NotFound ErrorCode = iota + 1
	// WrongType is a value of another type than was declared, or an entity of another kind.
	WrongType
	// Invalid is a value of the right type that isn't allowed.
	Invalid
	// Quota is a limit that is reached. The message names it.
	Quota
	// Denied is something that the caller may not do.
	Denied
	// Undeclared is a name, an id or a type that the schema doesn't have.
	Undeclared
	// Failed is another room whose game trapped or is paused.
	Failed
	// Conflict is a key with another version, a name that is taken, or a session that is moving already.
	Conflict
	// Unavailable is a service, a room or the store that can't be reached.
	Unavailable
	// TimedOut is a service that took too long, and may have done the work.
	TimedOut
	// Unknown is a request from an older save, whose outcome isn't known.
	Unknown
	// Refused is the game's own refusal, and the code of every error that isn't an [Error].
	Refused ErrorCode = 100
)

func (c ErrorCode) Error() string { return fmt.Sprintf("error %d", uint32(c)) }

// Error is a mistake that the game can handle. A call that returns one has changed nothing.
type Error struct {
	Code    ErrorCode
	Message string
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }

// Errorf returns an [Error], for a handler whose sender should get a code.
func Errorf(code ErrorCode, format string, arguments ...any) error {
	return &Error{code, fmt.Sprintf(format, arguments...)}
}

// CodeOf returns the code that a client would get for the error, or 0 for nil.
func CodeOf(err error) ErrorCode {
	code, found := errors.AsType[ErrorCode](err)
	if err != nil && !found {
		return Refused
	}
	return code
}

func toHost(err error) types.Error {
	return types.Error{Code: uint32(CodeOf(err)), Message: valid(err.Error())}
}

// What the host's calls return.
type (
	result[T any] = wit.Result[T, types.Error]
	done          = result[wit.Unit]
)

func unwrap[T any](r result[T]) (T, error) {
	if r.Tag() == wit.ResultOk {
		return r.Ok(), nil
	}
	return r.Ok(), &Error{ErrorCode(r.Err().Code), r.Err().Message}
}

func check(r done) error {
	_, err := unwrap(r)
	return err
}

// valid is for each string that goes to the host as one: a Go string may be any bytes, and the host traps
// on what isn't UTF-8.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
