// Package bench times real pipelines of our elements beside their peers. docs/benchmark.md gives the method.
package bench

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
)

// Workers says where the benchmark's other parts are.
type Workers struct {
	// Ours and Peer are commands that call worker.Serve, with and without our elements.
	Ours, Peer []string
	// Baseline is a folder with the distribution's videoconvertscale in plugins/, and its libraries and swscale in lib/.
	Baseline string
	// Kernels is the folder of the shipped kernels.
	Kernels string
	// Python is the folder of the Python examples.
	Python string
}

// AsWorker is the argument that makes the benchmark's program a worker with our elements.
const AsWorker = "-as-worker"

// Main runs the benchmark as a command. A missed target is a result; only a row of ours that did not run is an error.
func Main(w Workers, args []string, out io.Writer) error {
	s := &session{ours: w.Ours, peer: w.Peer, baseline: w.Baseline, kernels: w.Kernels, python: w.Python, hosts: map[string]*host{}}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	dir := flags.String("o", "", "write bench.json, bench.md and bench.svg into `DIR`")
	render := flags.String("render", "", "time nothing: print the table of an earlier run's JSON `FILE`")
	budget := flags.Duration("budget", 0, "start no row after this long")
	flags.DurationVar(&s.patience, "patience", 30*time.Second, "give up on a contender that takes this long over one step")
	flags.BoolVar(&s.quick, "quick", false, "only try the rows: the figures mean nothing")
	flags.StringVar(&s.without, "without", "", "leave out these `PEERS`: cuda, hip or cuda,hip")
	flags.StringVar(&s.against, "against", "", "also time the elements of a release, given its own build of this `PROGRAM`")
	flags.Func("only", "sweep only the neighbourhoods whose names match this `REGEXP`", func(text string) (err error) {
		s.only, err = regexp.Compile(text)
		return err
	})
	flags.StringVar(&s.h264, "h264", "", "the rows decoded and resnet play this `FILE` of 1080p H.264, with no container")
	flags.Usage = func() { usage(flags) }
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return nil
	} else if err != nil {
		return err
	}
	var r report
	if *render != "" {
		data, err := os.ReadFile(*render)
		if err == nil {
			err = json.Unmarshal(data, &r)
		}
		if err != nil {
			return err
		}
		fmt.Fprint(out, r.markdown())
		return r.write(*dir)
	}

	var err error
	if s.device, err = device.Open(device.Auto, -1); err != nil {
		return err
	}
	defer s.device.Close()
	defer s.close()
	onGPU := s.device.Info().Vendor != device.CPU
	chosen, err := choose(flags.Args(), onGPU)
	if err != nil {
		return err
	}
	command := []string{"./dev bench"}
	flags.Visit(func(f *flag.Flag) {
		switch f.Name {
		case "quick", "without":
			command = append(command, fmt.Sprintf("-%s=%v", f.Name, f.Value))
		case "only":
			command = append(command, fmt.Sprintf("-only=%q", s.only))
		case "h264":
			command = append(command, "-h264 FILE")
		case "against":
			command = append(command, "-against RELEASE")
		}
	})
	r.Command, r.Processor = strings.Join(append(command, flags.Args()...), " "), processor()
	start := time.Now()
	if *budget > 0 {
		s.deadline = start.Add(*budget)
	}
	if onGPU {
		r.Device = s.device.Info().Name
		if s.ceilings, err = measureCeilings(s.device); err != nil {
			fmt.Fprintln(out, "No floors:", err)
		}
		r.Ceilings = s.ceilings
	} else if flags.NArg() == 0 {
		fmt.Fprintln(out, "There is no GPU, so only the CPU rows run.")
	}
	fmt.Fprintln(out, r.hardware())

	var broken []string
	var unsaved error
	s.record = func(line result) {
		if !line.Ours.ok() {
			broken = append(broken, line.ID)
		}
		fmt.Fprintf(out, "%5.1fs ", time.Since(start).Seconds())
		printLine(out, line)
		// Written every time, so that a run that is cut short leaves what it has.
		r.Results = append(r.Results, line)
		unsaved = r.write(*dir)
	}
	for _, row := range chosen {
		if s.isLate() {
			fmt.Fprintln(out, row.id, "was not started: the time is up")
			continue
		}
		for _, line := range row.run(s, row.id) {
			line.Work = cmp.Or(line.Work, row.about)
			s.record(line)
		}
	}
	if len(broken) > 0 {
		return errors.Join(fmt.Errorf("these did not run: %s", strings.Join(broken, " ")), unsaved)
	}
	return unsaved
}

func usage(flags *flag.FlagSet) {
	w := flags.Output()
	fmt.Fprintln(w, "usage: ./dev bench [FLAG...] [ROW...]")
	flags.PrintDefaults()
	fmt.Fprintln(w, "\nA ROW is a name, a group, or a conversion such as NV12:3840x2160:RGBA:1280x720[:method=lanczos]. With none, all run but the sweeps.")
	for _, r := range slices.Concat(rows, sweeps) {
		fmt.Fprintf(w, "  %-13s %-5s %s\n", r.id, r.group, r.about)
	}
}

var spelledOut = regexp.MustCompile(`^(\w+):(\d+)x(\d+):(\w+):(\d+)x(\d+)(?::(.*))?$`)

func choose(names []string, onGPU bool) ([]row, error) {
	if len(names) == 0 && onGPU {
		return rows, nil
	} else if len(names) == 0 {
		names = []string{cpuGroup}
	}
	var chosen []row
	for _, name := range names {
		found := slices.DeleteFunc(slices.Concat(rows, sweeps), func(r row) bool { return !strings.EqualFold(name, r.id) && (name != r.group || name == "") })
		if m := spelledOut.FindStringSubmatch(name); m != nil {
			size := func(i int) int { n, _ := strconv.Atoi(m[i]); return n }
			c := from(frame(convert.Format(m[1]), size(2), size(3)), frame(convert.Format(m[4]), size(5), size(6))).with(m[7])
			if c.in.Bytes() > 0 && c.out.Bytes() > 0 {
				found = []row{{id: "custom", about: c.String(), run: converting(c, target{})}}
			}
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%q is not a row, a group or a conversion between known formats: -help lists them", name)
		}
		chosen = append(chosen, found...)
	}
	return chosen, nil
}

func processor() string {
	name := "a CPU"
	info, _ := os.ReadFile("/proc/cpuinfo")
	if m := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); m != nil {
		name = string(m[1])
	}
	return fmt.Sprintf("%s, %d threads", name, runtime.NumCPU())
}

func (r report) write(dir string) error {
	if dir == "" {
		return nil
	}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(dir, 0o777),
		os.WriteFile(filepath.Join(dir, "bench.json"), append(data, '\n'), 0o666),
		os.WriteFile(filepath.Join(dir, "bench.md"), []byte(r.markdown()), 0o666),
		os.WriteFile(filepath.Join(dir, "bench.svg"), []byte(r.chart()), 0o666))
}
