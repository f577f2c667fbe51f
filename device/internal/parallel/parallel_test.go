package parallel

import (
	"runtime"
	"sync"
	"testing"
)

type tally []int

func (t tally) Do(item int) {
	runtime.Gosched()
	t[item]++
}

func TestConcurrentRunsDoEachItemOnce(t *testing.T) {
	const threads = 4
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for items := range 200 {
				counts := make(tally, items)
				Run(counts, items, threads)
				for item, count := range counts {
					if count != 1 {
						t.Errorf("item %d of %d was done %d times", item, items, count)
					}
				}
			}
		})
	}
	group.Wait()
	if n := hired.Load(); n < 1 || n >= threads {
		t.Errorf("%d helpers", n)
	}
}
