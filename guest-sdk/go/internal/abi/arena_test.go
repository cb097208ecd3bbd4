package abi

import "testing"

func TestTheArenaGrowsOnceAndIsUsedAgain(t *testing.T) {
	reserved := uintptr(Reserve(16, 8))
	call := func() [3]uintptr {
		defer Unpin()
		return [3]uintptr{take(3, 1), take(1<<20, 8), take(8, 8)}
	}
	one, two := call(), call()
	if one != two {
		t.Errorf("the second call got %v, and the first %v", two, one)
	}
	if one[0] < reserved+16 || one[1]%8 != 0 || one[2]-one[1] < 1<<20 {
		t.Errorf("%v overlap or are misaligned", one)
	}
}

func TestOnlyABorrowedListSharesTheArena(t *testing.T) {
	numbers := []uint32{1, 2}
	Borrow()
	shared := Slice(&numbers[0], 2)
	Unpin()
	copied := Slice(&numbers[0], 2)
	if numbers[0] = 9; shared[0] != 9 || copied[0] != 1 {
		t.Errorf("got %v and %v", shared, copied)
	}
}
