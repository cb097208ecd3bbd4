package tickhost

import (
	"math"

	"tickhost/raw/random"
)

// Rand is a SplitMix64 generator, which gives the same numbers in every SDK. It is not for secrets. It is a
// source for math/rand/v2, as in rand.New(Random()).Shuffle.
type Rand struct{ state uint64 }

var hookRand Rand

// Random returns this hook's generator; don't keep it for another. The room seeds it at its first use in a
// hook, so the numbers follow from the room's seed, and don't depend on how old the instance is.
func Random() *Rand {
	if !hook.seeded {
		// It takes 53 bits, which every language can hold.
		hook.seeded, hookRand.state = true, random.NextU64()>>11
	}
	return &hookRand
}

// NewRand returns a generator of your own, such as for a level that must come out the same each time.
func NewRand(seed uint64) *Rand { return &Rand{seed} }

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 {
	r.state += 0x9e3779b97f4a7c15
	bits := (r.state ^ r.state>>30) * 0xbf58476d1ce4e5b9
	bits = (bits ^ bits>>27) * 0x94d049bb133111eb
	return bits ^ bits>>31
}

// Float32 is from 0 up to but not including 1.
func (r *Rand) Float32() float32 { return float32(int32(r.Uint64()>>40)) / (1 << 24) }

// Float64 is from 0 up to but not including 1.
func (r *Rand) Float64() float64 { return float64(int64(r.Uint64()>>11)) / (1 << 53) }

// Range is uniform from low to high. Rounding can give high.
func (r *Rand) Range(low, high float32) float32 { return low + r.Float32()*(high-low) }

// Below is from 0 up to but not including count, or 0 if that is 0.
func (r *Rand) Below(count uint32) uint32 { return uint32(r.Uint64() >> 32 * uint64(count) >> 32) }

// Chance is true with the given probability.
func (r *Rand) Chance(probability float32) bool {
	return float64(r.Uint64()>>32) < math.Floor(float64(probability)*(1<<32))
}

// Direction returns a vector of length 1.
func (r *Rand) Direction() Vec2 { return FromAngle(r.Float32() * (2 * math.Pi)) }
