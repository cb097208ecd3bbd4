// Bugs. WebAssembly has no way to walk its stack, so each check brings its own file and line.

#include <stdio.h>

#include "core.h"

void th_panic_at(const char *file, int line, const char *format, ...) {
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s:%d: ", file, line);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    // A form feed has the host log this alone. A panic of the SDK's needs the backtrace, to show who called.
    (void)fputs(strstr(file, ".tickhost/c/src/") ? "\n" : "\n\f", stderr);
    __builtin_trap();
}

// NOLINTBEGIN(bugprone-reserved-identifier): the C library and the compiler choose these names.

// The C library's `assert` calls this.
[[noreturn]] void __assert_fail(const char *claim, const char *file, int line, const char *function) {
    th_panic_at(file, line, "in %s, the assertion `%s` failed", function, claim);
}

// The start of what `-fsanitize` hands to each of the functions below.
struct place {
    const char *file;
    int line;
};

// Address 0 is ordinary memory here, so without this check the game would go on.
[[noreturn]] void __ubsan_handle_type_mismatch_v1_abort(const struct place *place, uintptr_t) {
    th_panic_at(place->file, place->line, "a null pointer was used");
}

[[noreturn]] void __ubsan_handle_out_of_bounds_abort(const struct place *place, uintptr_t) {
    th_panic_at(place->file, place->line, "an index is outside its array");
}

[[noreturn]] void __ubsan_handle_divrem_overflow_abort(const struct place *place, uintptr_t, uintptr_t) {
    th_panic_at(place->file, place->line, "an integer was divided by zero");
}

// NOLINTEND(bugprone-reserved-identifier)
