package gstcaps_test

import (
	"fmt"
	"testing"

	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/plugin"
	"github.com/gstgpu/gstgpu/test/devtest"
)

func parse(t *testing.T, text string) ref.Caps {
	t.Helper()
	devtest.Check(t, plugin.Register())
	caps, err := gstcaps.Parse(text)
	devtest.Check(t, err)
	t.Cleanup(func() { gstcaps.Unref(caps) })
	return caps
}

// echo recalls a copy of the caps, and says whether it had to be computed.
func echo(t *testing.T, step, text string) (computed bool) {
	t.Helper()
	caps := parse(t, text)
	got := gstcaps.Recall(step, caps, nil, func() ref.Caps {
		computed = true
		return gstcaps.Copy(caps)
	})
	defer gstcaps.Unref(got)
	if gstcaps.String(got) != gstcaps.String(caps) {
		t.Errorf("asked about %s, got %s", gstcaps.String(caps), gstcaps.String(got))
	}
	return computed
}

func TestRecallTellsAlikeCapsApart(t *testing.T) {
	alike := []string{
		"ANY", "EMPTY", "a", "b", "a;b", "b;a", "a(ANY)", "a(memory:GPUMemory)", "a(memory:GPUMemory,meta:X)",
		"a,f={x,y}", "a,f={y,x}", "a,f=<x,y>", "a,f=xy", "a,g=xy", "a,f={xy,z}", "a,f={x,yz}", "a,f=x,g=y", "a,f=x;g",
		"a,f=(int)1", "a,f=(uint)1", "a,f=(string)1", "a,f=1/1", "a,f=[1,8]", "a,f=[1,9]", "a,f=[2,8,2]", "a,f={<1,2>,<3>}", "a,f={<1>,<2,3>}",
	}
	gstcaps.Forget()
	for _, first := range []bool{true, false} {
		for _, text := range alike {
			if echo(t, "echo", text) != first {
				t.Errorf("%s: computed is %v, want %v", text, !first, first)
			}
		}
	}
	if !echo(t, "another step", "a") {
		t.Error("one step got another's result")
	}
}

func TestRecallKeepsNoBuffers(t *testing.T) {
	for range 2 {
		if !echo(t, "echo", "a,codec_data=(buffer)0102") {
			t.Error("caps with a buffer were remembered")
		}
	}
}

func TestRecallIsBounded(t *testing.T) {
	echo(t, "echo", "first")
	for i := range 200 {
		echo(t, "echo", fmt.Sprint("a,n=", i))
	}
	if !echo(t, "echo", "first") {
		t.Error("the memo still holds its first result after 200 others")
	}
}

func TestRecallLeavesTheInputToItsOwner(t *testing.T) {
	caps := parse(t, "mine,n=1")
	gstcaps.Unref(gstcaps.Recall("same", caps, nil, func() ref.Caps { return gstcaps.Ref(caps) }))
	gstcaps.Entries(caps)[0].SetInt("n", 2)
	if echo(t, "same", "mine,n=1") || !echo(t, "same", gstcaps.String(caps)) {
		t.Error("changing the input changed what is remembered")
	}
}
