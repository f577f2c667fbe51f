package gpumem

// #include "allocation.h"
import "C"

import (
	"errors"
	"fmt"
	"math"

	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/link"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

var errNoDevice = errors.New("the element has no device: set it to READY first")

func isVideo(caps ref.Caps) bool { return caps != nil && C.gstgpu_is_video((*C.GstCaps)(caps)) != 0 }

// kindOfCaps gives the kind of memory that fixed caps ask for.
func kindOfCaps(caps *C.GstCaps) kind {
	switch gstcaps.Entries(ref.Caps(caps))[0].Memory {
	case Feature:
		return blockKind{}
	case featureCUDA:
		return &peerKind{link.CUDA}
	case featureHIP:
		return &peerKind{link.HIP}
	case featureGL:
		return glKind{}
	}
	return hostKind{}
}

// poolRequest is what a pool is configured with.
type poolRequest struct {
	caps              *C.GstCaps
	size, min, max    C.guint
	videoMeta, glSync bool
}

// configuredPool gives a reference to a pool, and updates the request's size to that of its buffers.
func (p *user) configuredPool(k kind, offered *C.GstBufferPool, r *poolRequest) (*C.GstBufferPool, error) {
	pool, err := k.pool(p, offered)
	if err != nil {
		return nil, err
	}
	config := C.gstgpu_new_config(pool, r.caps, r.size, r.min, r.max, gboolean(r.videoMeta), gboolean(r.glSync))
	if peer, ok := k.(*peerKind); ok {
		peer.peer.Configure(ref.Pool(pool), link.Structure(config))
	}
	if size := C.gstgpu_apply_config(pool, config, r.caps, r.size, r.min, r.max); size > 0 {
		r.size = size
		return pool, nil
	}
	C.gst_object_unref(C.gpointer(pool))
	if pool == offered {
		return p.configuredPool(k, nil, r)
	}
	return nil, report.Format.Wrap(fmt.Errorf("no pool can hold %s: ask for another format, size or kind of memory",
		gstcaps.String(ref.Caps(r.caps))))
}

// request reads an allocation query's caps.
func request(q *C.GstQuery) (r poolRequest, needPool bool, err error) {
	var need C.gboolean
	C.gst_query_parse_allocation(q, &r.caps, &need)
	caps := ref.Caps(r.caps)
	if caps == nil || C.gst_caps_is_fixed(r.caps) == 0 {
		return r, false, report.Format.Wrap(fmt.Errorf("the allocation query has no fixed caps, but %s", gstcaps.String(caps)))
	}
	_, layout, err := describeLayout(caps)
	if err != nil {
		return r, false, err
	}
	if layout.Size > math.MaxUint32 {
		return r, false, report.Format.Wrap(fmt.Errorf("a buffer of %d bytes is past GStreamer's limit of 4 GiB", layout.Size))
	}
	r.size = C.guint(layout.Size)
	return r, need != 0, nil
}

// Propose answers the allocation query that came to a sink pad with a pool that the device reaches cheaply. If crops is
// set, it also tells upstream that the crop meta is supported.
func Propose(el ref.Element, h *link.Holder, sink ref.Pad, query ref.Query, crops bool) error {
	links, q := h.Links(), (*C.GstQuery)(query)
	if links == nil {
		return errNoDevice
	}
	p := &user{el: el, holder: h, dev: links.Device()}
	if crops {
		C.gst_query_add_allocation_meta(q, C.gst_video_crop_meta_api_get_type(), nil)
	}
	r, needPool, err := request(q)
	if err != nil {
		return err
	}
	k := kindOfCaps(r.caps)
	if isVideo(ref.Caps(r.caps)) {
		C.gst_query_add_allocation_meta(q, C.gst_video_meta_api_get_type(), nil)
	}
	if k == (glKind{}) {
		C.gst_query_add_allocation_meta(q, C.gst_gl_sync_meta_api_get_type(), nil)
	}
	if !needPool || r.size == 0 {
		return nil
	}
	if peer, ok := k.(*peerKind); ok {
		// NVDEC would run its own work on our pool's stream, without checking which CUDA context the stream belongs to.
		if peer.peer.WorksElsewhere(sink, p.dev) {
			report.Infof(el, "offering no pool: upstream works on another device or in another context")
			return nil
		}
		r.videoMeta = true
	}
	pool, err := p.configuredPool(k, nil, &r)
	if err != nil {
		// Upstream can use a pool of its own, whose memory is then mapped for the host.
		report.Infof(p.el, "offering no pool: %v", err)
		return nil
	}
	C.gst_query_add_allocation_pool(q, pool, r.size, 0, 0)
	C.gst_object_unref(C.gpointer(pool))
	return nil
}

// Decide puts a configured pool first in downstream's answer to the allocation query. If promises is set, system memory
// comes from our own allocator even on the CPU device, because only our memory can hold a promised frame (see promise.go).
func Decide(el ref.Element, h *link.Holder, query ref.Query, promises bool) error {
	links, q := h.Links(), (*C.GstQuery)(query)
	if links == nil {
		return errNoDevice
	}
	p := &user{el, h, links.Device(), promises}
	r, _, err := request(q)
	if err != nil {
		return err
	}
	var offered *C.GstBufferPool
	hasEntry := C.gst_query_get_n_allocation_pools(q) > 0
	if hasEntry {
		C.gst_query_parse_nth_allocation_pool(q, 0, &offered, nil, &r.min, &r.max)
		if r.max != 0 {
			r.max = max(r.max, r.min)
		}
	}
	if offered != nil {
		defer C.gst_object_unref(C.gpointer(offered))
	}
	k := kindOfCaps(r.caps)
	_, alwaysPitched := k.(*peerKind)
	r.videoMeta = isVideo(ref.Caps(r.caps)) &&
		(alwaysPitched || k == glKind{} || C.gst_query_find_allocation_meta(q, C.gst_video_meta_api_get_type(), nil) != 0)
	r.glSync = k == glKind{} && C.gst_query_find_allocation_meta(q, C.gst_gl_sync_meta_api_get_type(), nil) != 0
	pool, err := p.configuredPool(k, offered, &r)
	if err != nil {
		return err
	}
	defer C.gst_object_unref(C.gpointer(pool))
	if hasEntry {
		C.gst_query_set_nth_allocation_pool(q, 0, pool, r.size, r.min, r.max)
	} else {
		C.gst_query_add_allocation_pool(q, pool, r.size, r.min, r.max)
	}
	return nil
}
