// Go never asks a proxy for a path whose first element has no dot, so this name can't be squatted.
module tickhost

go 1.26
