// Package batch shares one loaded model among the streams of a process, and makes batches of their frames.
//
// A batch goes through three goroutines, so that three batches can be on their way at once:
//
//	gather   takes requests from the queue, and has one launch make their tensors      gather.go
//	run      calls the model, and queues the work that thresholds its outputs          run.go
//	collect  waits for the device, and gives each request its answers                  run.go
//
// None of them ever waits for a video stream: a request's frame is already on the device, and the request's owner fetches
// the answers itself.
package batch

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/infer/model"
)

// inFlight is how many batches can be on their way.
const inFlight = 3

// Source names a model and loads it.
type Source struct {
	// Identity is equal for sources that can share one loaded copy.
	Identity string
	Load     func(*device.Stream) (model.Model, error)
}

type key struct {
	identity string
	device   *device.Device
}

// batchers is locked before any batcher.
var batchers = struct {
	sync.Mutex
	all map[key]*batcher
}{all: map[key]*batcher{}}

type batcher struct {
	key
	// loaded is closed when the fields after it may be read, and stopped when everything has been freed.
	loaded, stopped   chan struct{}
	model             model.Model
	pictures          model.Pictures
	loadErr, closeErr error

	free, prepared, running chan *batch
	wake                    chan struct{} // tells gather to look at the queue again

	mu      sync.Mutex
	clients []*Client
	queue   []*Request // in the order of their coming
	busy    int        // batches that have been taken from the queue and not yet answered
	read    sync.Cond  // signalled when gather has finished reading some requests' frames
}

// Client is one stream's share of a model.
type Client struct {
	b *batcher
	// sends is the plan of the client's latest request, without its regions. It tells which kind of picture the client
	// sends. The batcher's mutex guards it.
	sends convert.TensorPlan
}

// Join gives a share of the model on a device, and waits for it to load if nobody has it yet.
func Join(d *device.Device, source Source) (*Client, error) {
	batchers.Lock()
	k := key{source.Identity, d}
	b := batchers.all[k]
	if b == nil {
		b = &batcher{
			key: k, loaded: make(chan struct{}), stopped: make(chan struct{}), wake: make(chan struct{}, 1),
			free: make(chan *batch, inFlight), prepared: make(chan *batch, inFlight), running: make(chan *batch, inFlight),
		}
		b.read.L = &b.mu
		batchers.all[k] = b
	}
	c := &Client{b: b}
	b.mu.Lock()
	if b.clients = append(b.clients, c); len(b.clients) == 1 {
		go b.serve(source)
	}
	b.mu.Unlock()
	batchers.Unlock()
	if <-b.loaded; b.loadErr != nil {
		return nil, errors.Join(b.loadErr, c.Leave())
	}
	return c, nil
}

// Leave gives the share up. The client's requests must be done or cancelled. The last to leave waits until the model is closed.
func (c *Client) Leave() error {
	b := c.b
	batchers.Lock()
	b.mu.Lock()
	b.clients = slices.DeleteFunc(b.clients, func(other *Client) bool { return other == c })
	last := len(b.clients) == 0
	b.mu.Unlock()
	if last {
		delete(batchers.all, b.key)
	}
	batchers.Unlock()
	if b.poke(); !last {
		return nil
	}
	<-b.stopped
	return b.closeErr
}

// Model is the loaded model, which only the batcher may run.
func (c *Client) Model() model.Model { return c.b.model }

// Pictures describes the model's input.
func (c *Client) Pictures() model.Pictures { return c.b.pictures }

// Share is how many pictures the client should keep in flight, to fill batches of this size and keep the model busy.
func (c *Client) Share(size int) int {
	c.b.mu.Lock()
	defer c.b.mu.Unlock()
	return max(inFlight*size/len(c.b.clients), size, 2)
}

// Submit queues a request, whose fields must not change from now on.
func (c *Client) Submit(r *Request) {
	b := c.b
	r.client, r.done, r.due = c, make(chan struct{}), time.Now().Add(r.Timeout)
	r.Answers = make([]Answer, r.pictures())
	b.mu.Lock()
	if c.sends = r.Plan; r.Blank {
		c.sends = convert.TensorPlan{}
	}
	c.sends.Regions = nil
	b.queue = append(b.queue, r)
	b.mu.Unlock()
	b.poke()
}

func (b *batcher) poke() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// serve loads the model, runs batches until the last client has left, and closes the model. Inference libraries keep state
// for each thread, so all of this happens on one OS thread.
func (b *batcher) serve(source Source) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(b.stopped)
	var preparing, running, collecting *device.Stream
	b.loadErr = guarded(func() (err error) {
		for _, s := range []**device.Stream{&preparing, &running, &collecting} {
			if *s, err = b.device.NewStream(); err != nil {
				return err
			}
		}
		if b.model, err = source.Load(running); err == nil {
			b.pictures, err = model.PicturesOf(b.model.Input())
		}
		return err
	})
	if close(b.loaded); b.loadErr == nil {
		b.closeErr = b.work(preparing, running, collecting)
	}
	if b.model != nil {
		b.closeErr = errors.Join(b.closeErr, guarded(b.model.Close))
	}
	for _, s := range []*device.Stream{preparing, running, collecting} {
		if s != nil {
			b.closeErr = errors.Join(b.closeErr, s.Close())
		}
	}
}

// work runs the three stages until the last client has left.
func (b *batcher) work(preparing, running, collecting *device.Stream) (err error) {
	for range inFlight {
		b.free <- &batch{}
	}
	var others sync.WaitGroup
	others.Go(func() { err = b.gather(preparing) })
	others.Go(func() { b.collect(collecting) })
	b.run(running)
	others.Wait()
	for range inFlight {
		err = errors.Join(err, (<-b.free).close())
	}
	return err
}
