// Command gstgpu checks kernels and compiles them ahead of time, lists devices and checks an installation. Compiling needs no GPU.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
)

// command is a subcommand. define declares its flags and gives what to run once they are parsed.
type command struct {
	name, synopsis, summary string
	define                  func(*flag.FlagSet) action
}

type action func(args []string, stdout, stderr io.Writer) error

var commands = []command{
	{"check", "[flags] FILE...", "compile a file for gpukernel with every compiler present, and report each", check},
	{"compile", "--target TARGET [flags] -o OUT FILE", "compile a kernel to a CUBIN, PTX, an AMD code object or bitcode", compile},
	{"precompile", "[flags] [IN:OUT ...]", "fill the kernel cache, for a host with no compiler", precompile},
	{"devices", "", "list the devices", devices},
	{"doctor", "", "say what is installed and what is missing, and try each device", doctor},
	{"version", "", "print the version, as --version does", version},
}

// release is the plugin's version too.
const release = "0.1.0"

func version(*flag.FlagSet) action {
	return func(_ []string, stdout, _ io.Writer) error {
		_, err := fmt.Fprintln(stdout, "gstgpu", release)
		return err
	}
}

// usageError is a mistake on the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// run gives the exit status: 1 for a failure, and 2 for a mistake on the command line.
func run(args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		overview(stderr)
		return 2
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		overview(stdout)
		return 0
	}
	name := args[0]
	if name == "--version" || name == "-version" {
		name = "version"
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == name })
	if i < 0 {
		fmt.Fprintf(stderr, "gstgpu: unknown command %q\n", args[0])
		overview(stderr)
		return 2
	}
	c := commands[i]
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act := c.define(flags)
	operands, err := parse(flags, args[1:])
	if err == nil && c.synopsis == "" && len(operands) > 0 {
		err = usageError("it takes no arguments")
	}
	if err == nil {
		err = act(operands, stdout, stderr)
	}
	switch _, misused := errors.AsType[usageError](err); {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(stdout, "usage: gstgpu %s %s\n%s\n", c.name, c.synopsis, c.summary)
		flags.SetOutput(stdout)
		flags.PrintDefaults()
		return 0
	case misused:
		fmt.Fprintf(stderr, "gstgpu %s: %v\nusage: gstgpu %[1]s %[3]s (-h lists the flags)\n", c.name, err, c.synopsis)
		return 2
	default:
		fmt.Fprintf(stderr, "gstgpu %s: %v\n", c.name, err)
		return 1
	}
}

func overview(w io.Writer) {
	fmt.Fprintln(w, "usage: gstgpu COMMAND [-h]")
	for _, c := range commands {
		fmt.Fprintf(w, "  %-12s%s\n", c.name, c.summary)
	}
}

// parse takes flags anywhere among the operands, and -Idir and -Dname as compilers do.
func parse(flags *flag.FlagSet, args []string) (operands []string, err error) {
	args = slices.Clone(args)
	for i, arg := range args {
		if len(arg) > 2 && (arg[:2] == "-I" || arg[:2] == "-D") && arg[2] != '=' {
			args[i] = arg[:2] + "=" + arg[2:]
		}
	}
	for {
		switch err := flags.Parse(args); {
		case errors.Is(err, flag.ErrHelp):
			return nil, err
		case err != nil:
			return nil, usageError(err.Error())
		case flags.NArg() == 0:
			return operands, nil
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

// repeated declares a flag that may be given many times.
func repeated(flags *flag.FlagSet, values *[]string, name, usage string) {
	flags.Func(name, usage, func(value string) error {
		*values = append(*values, value)
		return nil
	})
}
