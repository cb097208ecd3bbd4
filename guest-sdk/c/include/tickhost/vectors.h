// Vectors are clang's own, so they have operators and swizzles: `at += velocity * dt`, `normal.xy`.
#pragma once

#include "base.h"

typedef float th_vec2 __attribute__((ext_vector_type(2)));
typedef float th_vec3 __attribute__((ext_vector_type(3)));
// In a new entity and in defaults, one that is left zero is the identity.
typedef float th_quat __attribute__((ext_vector_type(4)));

#define th_v2(x, y) ((th_vec2){(x), (y)})
#define th_v3(x, y, z) ((th_vec3){(x), (y), (z)})

TH_INLINE th_vec3 th_extend(th_vec2 v) { return th_v3(v.x, v.y, 0); }

TH_OVERLOAD TH_INLINE float th_dot(th_vec2 a, th_vec2 b) { return a.x * b.x + a.y * b.y; }
TH_OVERLOAD TH_INLINE float th_dot(th_vec3 a, th_vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
TH_OVERLOAD TH_INLINE bool th_equal(th_vec2 a, th_vec2 b) { return a.x == b.x && a.y == b.y; }
TH_OVERLOAD TH_INLINE bool th_equal(th_vec3 a, th_vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }
TH_INLINE th_vec3 th_cross(th_vec3 a, th_vec3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }

TH_OVERLOAD TH_INLINE float th_clamp(float x, float least, float most) {
    return __builtin_fminf(__builtin_fmaxf(x, least), most);
}

#define TH_VECTOR_FUNCTIONS(V)                                                           \
    TH_OVERLOAD TH_INLINE float th_length(V v) { return __builtin_sqrtf(th_dot(v, v)); } \
    TH_OVERLOAD TH_INLINE float th_distance(V a, V b) { return th_length(a - b); }       \
    /* Zero stays zero. */                                                               \
    TH_OVERLOAD TH_INLINE V th_normalize(V v) {                                          \
        float length = th_length(v);                                                     \
        return length > 0 ? v / length : (V){};                                          \
    }                                                                                    \
    TH_OVERLOAD TH_INLINE V th_clamp_length(V v, float most) {                           \
        return th_dot(v, v) > most * most ? most * (v / th_length(v)) : v;               \
    }                                                                                    \
    TH_OVERLOAD TH_INLINE V th_clamp(V v, V least, V most) {                             \
        return __builtin_elementwise_min(__builtin_elementwise_max(v, least), most);     \
    }                                                                                    \
    TH_OVERLOAD TH_INLINE V th_move_towards(V from, V to, float reach) {                 \
        float way = th_distance(to, from);                                               \
        return way <= reach || way <= 1e-4F ? to : from + (to - from) / way * reach;     \
    }

TH_VECTOR_FUNCTIONS(th_vec2)
TH_VECTOR_FUNCTIONS(th_vec3)
#undef TH_VECTOR_FUNCTIONS
