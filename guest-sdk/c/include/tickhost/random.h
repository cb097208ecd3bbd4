// SplitMix64, seeded from the room's generator for each hook: one `--seed` gives one game. Not for secrets.
#pragma once

#include "vectors.h"

// The first use in a hook does this.
void th_seed_random(void);

// A generator of your own, such as for a level that must come out the same each time.
TH_INLINE uint64_t th_split_mix(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

TH_INLINE uint64_t th_random_u64(void) {
    if (!th_hook.is_seeded) th_seed_random();
    return th_split_mix(&th_hook.random);
}

// From 0 up to but not including 1.
TH_INLINE float th_random_float(void) { return (float)(int32_t)(th_random_u64() >> 40) * 0x1p-24F; }
TH_INLINE double th_random_double(void) { return (double)(int64_t)(th_random_u64() >> 11) * 0x1p-53; }

// Rounding can give `to`.
TH_INLINE float th_random_range(float from, float to) { return from + th_random_float() * (to - from); }

// From 0 up to but not including `count`, or 0 if that is 0.
TH_INLINE uint32_t th_random_below(uint32_t count) { return ((th_random_u64() >> 32) * count) >> 32; }

TH_INLINE bool th_chance(float probability) {
    return (double)(uint32_t)(th_random_u64() >> 32) + 1 <= probability * 0x1p32;
}

// A vector of length 1.
TH_INLINE th_vec2 th_random_direction(void) {
    float angle = th_random_float() * 6.28318530717958647692F;
    return th_v2(__builtin_cosf(angle), __builtin_sinf(angle));
}
