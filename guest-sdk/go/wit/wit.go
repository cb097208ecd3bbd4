// Package wit has the WIT's options, results and tuples, as the packages under tickhost/raw take and
// return them. The bindings generator dictates these names.
package wit

// The tags of an [Option] and of a [Result].
const (
	OptionNone, OptionSome = 0, 1
	ResultOk, ResultErr    = 0, 1
)

// Unit is the value of a [Result] that has none.
type Unit struct{}

// Tuple2 is a pair.
type Tuple2[A, B any] struct {
	F0 A
	F1 B
}

// Option is a T or nothing. Its zero value is nothing.
type Option[T any] struct {
	value T
	tag   uint8
}

// Some returns an option that has the value.
func Some[T any](value T) Option[T] { return Option[T]{value, OptionSome} }

// None returns an option that has nothing.
func None[T any]() Option[T] { return Option[T]{} }

// Tag returns [OptionNone] or [OptionSome].
func (o Option[T]) Tag() uint8 { return o.tag }

// Some returns the value, or zero if there is none.
func (o Option[T]) Some() T { return o.value }

// Get returns the value, and whether there is one.
func (o Option[T]) Get() (T, bool) { return o.value, o.tag == OptionSome }

// Result is a T or an error of type E. It holds both in place, so that a call allocates nothing for it.
type Result[T, E any] struct {
	value   T
	failure E
	tag     uint8
}

// Ok returns a success.
func Ok[T, E any](value T) Result[T, E] { return Result[T, E]{value: value} }

// Err returns a failure.
func Err[T, E any](failure E) Result[T, E] { return Result[T, E]{failure: failure, tag: ResultErr} }

// Tag returns [ResultOk] or [ResultErr].
func (r Result[T, E]) Tag() uint8 { return r.tag }

// Ok returns the value, or zero after a failure.
func (r Result[T, E]) Ok() T { return r.value }

// Err returns the error, or zero after a success.
func (r Result[T, E]) Err() E { return r.failure }
