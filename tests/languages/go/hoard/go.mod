module game

go 1.26

require tickhost v0.0.0

// `tickhost build` puts the SDK here.
replace tickhost => ./.tickhost/go
