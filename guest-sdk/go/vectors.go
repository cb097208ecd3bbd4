package tickhost

import (
	"math"

	"tickhost/raw/types"
)

// Vec2 is a point or a direction in 2D.
type Vec2 struct {
	X float32 `vector:"vec2"`
	Y float32
}

// Vec3 is a point or a direction in 3D.
type Vec3 struct {
	X    float32 `vector:"vec3"`
	Y, Z float32
}

// Quat is a rotation in 3D. Its zero value isn't one: start from [QuatIdentity].
type Quat struct {
	X       float32 `vector:"quat"`
	Y, Z, W float32
}

// Vector is a [Vec2] or a [Vec3], as a parameter.
type Vector interface {
	raw() types.Vec3
	value() types.Value
	numbers() []float32
}

// Position is [Vec2] or [Vec3], as a type parameter.
type Position interface {
	Vec2 | Vec3
	Vector
}

func (v Vec2) raw() types.Vec3    { return types.Vec3{X: v.X, Y: v.Y} }
func (v Vec3) raw() types.Vec3    { return types.Vec3(v) }
func (v Vec2) value() types.Value { return types.MakeValueVec2(types.Vec2(v)) }
func (v Vec3) value() types.Value { return types.MakeValueVec3(types.Vec3(v)) }
func (v Vec2) numbers() []float32 { return []float32{v.X, v.Y} }
func (v Vec3) numbers() []float32 { return []float32{v.X, v.Y, v.Z} }

func numbersOf(v Vector) []float32 {
	if v == nil {
		return nil
	}
	return v.numbers()
}

func positionOf[V Position](from types.Vec3) (v V) {
	switch to := any(&v).(type) {
	case *Vec2:
		*to = Vec2{from.X, from.Y}
	case *Vec3:
		*to = Vec3(from)
	}
	return v
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func sincos(radians float32) (sin, cos float32) {
	s, c := math.Sincos(float64(radians))
	return float32(s), float32(c)
}

// V2 is short for a Vec2 with these fields.
func V2(x, y float32) Vec2 { return Vec2{x, y} }

// V3 is short for a Vec3 with these fields.
func V3(x, y, z float32) Vec3 { return Vec3{x, y, z} }

// FromAngle returns the vector of length 1 that is this many radians from X towards Y.
func FromAngle(radians float32) Vec2 {
	sin, cos := sincos(radians)
	return Vec2{cos, sin}
}

// Angle is the reverse of [FromAngle].
func (v Vec2) Angle() float32 { return float32(math.Atan2(float64(v.Y), float64(v.X))) }

// Add returns the sum.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{v.X + w.X, v.Y + w.Y} }

// Sub returns the way from w to v.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{v.X - w.X, v.Y - w.Y} }

// Scale multiplies each axis.
func (v Vec2) Scale(by float32) Vec2 { return Vec2{v.X * by, v.Y * by} }

// Div divides each axis.
func (v Vec2) Div(by float32) Vec2 { return Vec2{v.X / by, v.Y / by} }

// Dot returns the dot product.
func (v Vec2) Dot(w Vec2) float32 { return v.X*w.X + v.Y*w.Y }

// Length returns the distance from the origin.
func (v Vec2) Length() float32 { return sqrt(v.Dot(v)) }

// Distance returns the length of the way to w.
func (v Vec2) Distance(w Vec2) float32 { return v.Sub(w).Length() }

// Normalize returns the direction with a length of 1, or zero if there is none.
func (v Vec2) Normalize() Vec2 {
	if length := v.Length(); length > 0 {
		return v.Div(length)
	}
	return Vec2{}
}

// Clamp keeps each axis within bounds.
func (v Vec2) Clamp(low, high Vec2) Vec2 {
	return Vec2{min(max(v.X, low.X), high.X), min(max(v.Y, low.Y), high.Y)}
}

// ClampLength shortens a vector that is longer than the limit.
func (v Vec2) ClampLength(limit float32) Vec2 {
	if v.Dot(v) > limit*limit {
		return v.Normalize().Scale(limit)
	}
	return v
}

// MoveTowards goes up to this far towards the goal.
func (v Vec2) MoveTowards(goal Vec2, reach float32) Vec2 {
	way := goal.Sub(v)
	if length := way.Length(); length > reach && length > 1e-4 {
		return v.Add(way.Div(length).Scale(reach))
	}
	return goal
}

// Add returns the sum.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns the way from w to v.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Scale multiplies each axis.
func (v Vec3) Scale(by float32) Vec3 { return Vec3{v.X * by, v.Y * by, v.Z * by} }

// Div divides each axis.
func (v Vec3) Div(by float32) Vec3 { return Vec3{v.X / by, v.Y / by, v.Z / by} }

// Dot returns the dot product.
func (v Vec3) Dot(w Vec3) float32 { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }

// Length returns the distance from the origin.
func (v Vec3) Length() float32 { return sqrt(v.Dot(v)) }

// Distance returns the length of the way to w.
func (v Vec3) Distance(w Vec3) float32 { return v.Sub(w).Length() }

// Normalize returns the direction with a length of 1, or zero if there is none.
func (v Vec3) Normalize() Vec3 {
	if length := v.Length(); length > 0 {
		return v.Div(length)
	}
	return Vec3{}
}

// Clamp keeps each axis within bounds.
func (v Vec3) Clamp(low, high Vec3) Vec3 {
	return Vec3{min(max(v.X, low.X), high.X), min(max(v.Y, low.Y), high.Y), min(max(v.Z, low.Z), high.Z)}
}

// ClampLength shortens a vector that is longer than the limit.
func (v Vec3) ClampLength(limit float32) Vec3 {
	if v.Dot(v) > limit*limit {
		return v.Normalize().Scale(limit)
	}
	return v
}

// MoveTowards goes up to this far towards the goal.
func (v Vec3) MoveTowards(goal Vec3, reach float32) Vec3 {
	way := goal.Sub(v)
	if length := way.Length(); length > reach && length > 1e-4 {
		return v.Add(way.Div(length).Scale(reach))
	}
	return goal
}

// Cross returns the cross product.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{v.Y*w.Z - v.Z*w.Y, v.Z*w.X - v.X*w.Z, v.X*w.Y - v.Y*w.X}
}

// QuatIdentity returns the rotation that turns nothing.
func QuatIdentity() Quat { return Quat{W: 1} }

// QuatAround returns the rotation around an axis of length 1.
func QuatAround(axis Vec3, radians float32) Quat {
	sin, cos := sincos(radians / 2)
	return Quat{axis.X * sin, axis.Y * sin, axis.Z * sin, cos}
}

// Mul returns the rotation by r and then by q.
func (q Quat) Mul(r Quat) Quat {
	a, b := Vec3{q.X, q.Y, q.Z}, Vec3{r.X, r.Y, r.Z}
	axis := b.Scale(q.W).Add(a.Scale(r.W)).Add(a.Cross(b))
	return Quat{axis.X, axis.Y, axis.Z, q.W*r.W - a.Dot(b)}
}

// Rotate turns a vector.
func (q Quat) Rotate(v Vec3) Vec3 {
	axis := Vec3{q.X, q.Y, q.Z}
	twice := axis.Cross(v).Scale(2)
	return v.Add(twice.Scale(q.W)).Add(axis.Cross(twice))
}
