package convert

import (
	"errors"
	"slices"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/rtc"
)

// keptPrograms is how many programs a runner holds loaded, so that going back to one is free.
const keptPrograms = 16

type loaded struct {
	code    code
	module  *device.Module
	kernels map[string]*device.Kernel
}

// programs is the modules that a runner has loaded, the last used last.
type programs struct {
	load  func(rtc.Program) (*device.Module, error)
	drain func() error // waits until no kernel is running
	all   []*loaded
}

func (p *programs) index(c code) int {
	return slices.IndexFunc(p.all, func(l *loaded) bool { return l.code.equal(c) })
}

func (p *programs) holds(c code) bool { return p.index(c) >= 0 }

// kernel gives a kernel of a program, loading the program if need be.
func (p *programs) kernel(c code, name string) (*device.Kernel, error) {
	i := p.index(c)
	if i < 0 {
		if err := p.makeRoom(); err != nil {
			return nil, err
		}
		module, err := p.load(c.program())
		if err != nil {
			return nil, err
		}
		// It goes first until it is known to work, so that it cannot push out those in use.
		i, p.all = 0, slices.Insert(p.all, 0, &loaded{c, module, map[string]*device.Kernel{}})
	}
	l := p.all[i]
	if l.kernels[name] == nil {
		kernel, err := l.module.Kernel(name)
		if err != nil {
			return nil, err
		}
		l.kernels[name] = kernel
	}
	p.all = append(slices.Delete(p.all, i, i+1), l)
	return l.kernels[name], nil
}

func (p *programs) makeRoom() error {
	if len(p.all) < keptPrograms {
		return nil
	}
	oldest := p.all[0]
	p.all = slices.Delete(p.all, 0, 1)
	return errors.Join(p.drain(), oldest.module.Close())
}

func (p *programs) close() error {
	var errs []error
	for _, l := range p.all {
		errs = append(errs, l.module.Close())
	}
	p.all = nil
	return errors.Join(errs...)
}
