// Bench is the benchmark that ./dev bench runs. It finds peer, baseline/, kernels/ and python/ beside itself.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gstgpu/gstgpu/bench"
	"github.com/gstgpu/gstgpu/bench/worker"
	"github.com/gstgpu/gstgpu/plugin"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 1 && args[0] == bench.AsWorker {
		// Registered statically, the elements share the worker's Go runtime, which can then count their allocations.
		if err := plugin.Register(); err != nil {
			return err
		}
		return worker.Serve()
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir := filepath.Dir(self)
	return bench.Main(bench.Workers{
		Ours: []string{self, bench.AsWorker}, Peer: []string{filepath.Join(dir, "peer")},
		Baseline: filepath.Join(dir, "baseline"), Kernels: filepath.Join(dir, "kernels"), Python: filepath.Join(dir, "python"),
	}, args, os.Stdout)
}
