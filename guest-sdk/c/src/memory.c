// The memory of one hook: a stack of chunks, of which the first is kept.

#include "core.h"

enum { ALIGNMENT = 16, CHUNK_BYTES = 64 << 10 };

struct th_chunk {
    struct th_chunk *below;
    size_t size;
    alignas(ALIGNMENT) uint8_t bytes[];
};

struct litter {
    struct litter *next;
    void *block;
};

struct th_hook th_hook;

static th_mark top;
static struct litter *litter;

static size_t product(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        th_panic("can't allocate %zu items of %zu bytes", count, size);
    }
    return bytes;
}

void *th_resize(void *block, size_t count, size_t size) {
    size_t bytes = product(count, size);
    void *resized = realloc(block, bytes ? bytes : 1);
    if (!resized) th_panic("out of memory for %zu more bytes", bytes);
    return resized;
}

static void add_chunk(size_t size) {
    struct th_chunk *chunk = th_resize(nullptr, 1, sizeof *chunk + size);
    chunk->below = top.chunk;
    chunk->size = size;
    top = (th_mark){chunk, 0};
}

void *th_reserve(size_t count, size_t size) {
    size_t bytes = (product(count, size) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!top.chunk) add_chunk(CHUNK_BYTES);
    if (bytes > top.chunk->size - top.used) add_chunk(bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES);
    th_hook.needs_care = true;
    top.used += bytes;
    return top.chunk->bytes + top.used - bytes;
}

void *th_alloc(size_t count, size_t size) { return memset(th_reserve(count, size), 0, count * size); }

void *th_copy(const void *bytes, size_t size) {
    void *copy = th_reserve(1, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

th_mark th_mark_memory(void) { return top; }

void th_release(th_mark mark) {
    for (; litter; litter = litter->next) free(litter->block);
    while (top.chunk != mark.chunk && top.chunk->below) {
        struct th_chunk *below = top.chunk->below;
        free(top.chunk);
        top.chunk = below;
    }
    top.used = mark.used;
}

void th_free_later(void *block) { litter = th_copy(&(struct litter){litter, block}, sizeof *litter); }

void *th_grow(void *items, size_t count, size_t more, size_t size, size_t *capacity) {
    if (count + more <= *capacity) return items;
    *capacity = count + (more > count + 16 ? more : count + 16);
    void *larger = th_reserve(*capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void th_append(th_bytes *out, const void *bytes, size_t count) {
    if (count == 0) return;
    out->items = th_grow(out->items, out->count, count, 1, &out->capacity);
    memcpy(out->items + out->count, bytes, count);
    out->count += count;
}
