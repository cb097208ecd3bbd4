package tickhost

import (
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"tickhost/internal/abi"
)

type frame struct{ function, place string }

// gameFrames returns the calls on the stack that aren't the SDK's or the runtime's, the innermost first.
func gameFrames() (found []frame) {
	var counters [64]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(1, counters[:])])
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		// The build trims each file's path to that of its package.
		isIn := func(prefix string) bool { return strings.HasPrefix(f.File, prefix) }
		if slices.ContainsFunc([]string{"tickhost@", "tickhost/", "runtime/", "internal/", "<"}, isIn) || f.File == "" {
			continue
		}
		if strings.HasPrefix(f.Function, "main.") {
			f.File = path.Base(f.File)
		}
		found = append(found, frame{f.Function, fmt.Sprintf("%s:%d", f.File, f.Line)})
	}
	return found
}

// trapOnPanic must be deferred, so that the frames of the panic are still on the stack.
func trapOnPanic() {
	if cause := recover(); cause != nil {
		report := fmt.Sprint("panic: ", cause)
		for _, f := range gameFrames() {
			report += fmt.Sprintf("\n  at %s (%s)", f.function, f.place)
		}
		trap(report)
	}
}

// trap fails the tick. The form feed has the host log the report in place of its own backtrace.
func trap(report string) {
	fmt.Fprint(os.Stderr, report, "\f")
	abi.Trap()
}
