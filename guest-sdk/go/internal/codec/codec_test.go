package codec

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"tickhost/internal/json"
)

type team int

func (team) Cases() []string { return []string{"red", "blue"} }

type item struct {
	Name  string `tickhost:"was=title"`
	count uint16
}

type tree struct{ Children []tree }

func typeFor[V any](t *testing.T) *Type {
	t.Helper()
	found, err := Of(reflect.TypeFor[V]())
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func encodes[V any](t *testing.T, value V, want ...byte) {
	t.Helper()
	var back V
	sort := typeFor[V](t)
	if got := sort.Append(nil, unsafe.Pointer(&value)); !bytes.Equal(got, want) {
		t.Errorf("%#v is encoded as %v, want %v", value, got, want)
	}
	if sort.Decode(want, unsafe.Pointer(&back)); !reflect.DeepEqual(back, value) {
		t.Errorf("%v is decoded as %#v, want %#v", want, back, value)
	}
}

func TestValuesHaveTheProtocolsEncoding(t *testing.T) {
	encodes(t, true, 1)
	encodes(t, int8(-1), 255)
	encodes(t, uint16(300), 0xac, 2)
	encodes(t, int16(-2), 3)
	encodes(t, int64(math.MinInt64), 255, 255, 255, 255, 255, 255, 255, 255, 255, 1)
	encodes(t, float32(1), 0, 0, 0x80, 0x3f)
	encodes(t, "ø", 2, 0xc3, 0xb8)
	encodes(t, []byte{7}, 1, 7)
	encodes(t, team(1), 1)
	encodes(t, (*item)(nil), 0)
	encodes(t, &item{"a", 2}, 1, 1, 'a', 2)
	encodes(t, []int32{1, -1}, 2, 2, 1)
	encodes(t, map[int8]bool{1: true, -1: false, 0: true}, 3, 255, 0, 0, 1, 1, 1)
}

func TestAStructHasItsMembersInSnakeCase(t *testing.T) {
	type sample struct {
		MaxHP     int
		TargetIDs []team
		HTTPPort  *item
	}
	want := `{"struct":[{"name":"max_hp","type":"i64"},{"name":"target_ids","type":{"list":{"enum":["red","blue"]}}},` +
		`{"name":"http_port","type":{"option":{"struct":[{"name":"name","type":"string","was":["title"]},` +
		`{"name":"count","type":"u16"}]}}}]}`
	if got := json.Text(typeFor[sample](t).Schema()); got != want {
		t.Errorf("got %s", got)
	}
}

func TestATypeThatCannotBeStoredNamesTheFix(t *testing.T) {
	type misspelt struct {
		X int `tickhost:"synch=once"`
	}
	for goType, want := range map[reflect.Type]string{
		reflect.TypeFor[[3]int]():           "use a slice",
		reflect.TypeFor[tree]():             "holds itself",
		reflect.TypeFor[**int]():            "remove a *",
		reflect.TypeFor[map[float32]bool](): "can't be a map's key",
		reflect.TypeFor[[]struct{}]():       "use bool",
		reflect.TypeFor[chan int]():         "use numbers",
		reflect.TypeFor[misspelt]():         `field X: its tag has the unknown option "synch=once"`,
	} {
		if _, err := Of(goType); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", goType, err, want)
		}
	}
}

func TestAnEnumOutOfRangeStaysOutOfRange(t *testing.T) {
	values, buffer := []team{1, -1, 1 << 32}, []byte{}
	cells := Column{typeFor[team](t), unsafe.Pointer(&values[0]), 8}.Gather(&buffer, 0, 3)
	if want := []byte{1, 0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 255}; !bytes.Equal(cells, want) {
		t.Errorf("got %v", cells)
	}
}

// follows changes rows at random, and has a second column take only what Changes sends.
func follows[V any](t *testing.T, change func(value *V, others []V, random *rand.Rand)) {
	t.Helper()
	const count = 700
	sort, random := typeFor[V](t), rand.New(rand.NewPCG(1, 2))
	rows, host := make([]V, count), make([]V, count)
	column := func(values []V) Column { return Column{sort, unsafe.Pointer(&values[0]), sort.Size} }
	cells := func(values Column, start, end int) []byte {
		return slices.Clone(values.Gather(new([]byte), start, end))
	}
	var tracked Tracked
	tracked.Move(column(rows), count)
	tracked.Load(cells(column(host), 0, count), 0, count)
	for _, share := range []float64{1, 0, 0.003, 0.02, 0.5, 0, 0.1, 0.01} {
		want, sent := make([][]byte, count), 0
		for row := range rows {
			if random.Float64() < share {
				change(&rows[row], rows[:row], random)
			}
			if want[row] = sort.Append(nil, unsafe.Pointer(&rows[row])); sort.Deep {
				tracked.Settle(row)
			}
		}
		tracked.Changes(0, count, func(values Column, start, end int) {
			column(host).Scatter(cells(values, start, end), start, end)
			sent += end - start
		})
		for row := range rows {
			has, kept := sort.Append(nil, unsafe.Pointer(&host[row])), sort.Append(nil, unsafe.Pointer(&rows[row]))
			if !bytes.Equal(has, want[row]) || !bytes.Equal(kept, want[row]) {
				t.Fatalf("%v, row %d: the host has %v and the copy %v, want %v", sort.Go, row, has, kept, want[row])
			}
		}
		if share == 0 && sent > 0 {
			t.Errorf("%v: %d rows were sent though none changed", sort.Go, sent)
		}
	}
}

func TestEveryChangeIsSent(t *testing.T) {
	follows(t, func(v *int8, _ []int8, r *rand.Rand) { *v = int8(r.Uint32()) })
	follows(t, func(v *float32, _ []float32, r *rand.Rand) { *v = math.Float32frombits(r.Uint32()) })
	follows(t, func(v *uint64, _ []uint64, _ *rand.Rand) { *v += 1 << 40 })
	follows(t, func(v *string, _ []string, _ *rand.Rand) { *v += "a" })
	follows(t, func(v *item, _ []item, _ *rand.Rand) { v.count++ })
	follows(t, func(v *map[uint8]bool, _ []map[uint8]bool, r *rand.Rand) { (*v)[uint8(r.Uint32())] = true })
}

func TestRowsThatShareASliceChangeApart(t *testing.T) {
	follows(t, func(v *[]int32, others [][]int32, r *rand.Rand) {
		switch {
		case len(*v) == 0:
			*v = append(*v, r.Int32())
		case len(others) > 0 && r.IntN(2) == 0:
			*v = others[r.IntN(len(others))]
		default:
			(*v)[0]++
		}
	})
}
