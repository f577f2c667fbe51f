package convert

import (
	"errors"
	"slices"

	"github.com/gstgpu/gstgpu/device"
)

// uploadedTable is a queue's copy of a table.
type uploadedTable struct {
	table  *Table
	buffer *device.Buffer
}

// bindTables points the launches at the tables' copies, uploading those that are new and releasing those that are no longer used.
// s must already be ordered after all of the queue's earlier work, which may still be reading a released copy.
func (q *queue) bindTables(s *device.Stream, bindings []tableBinding) (err error) {
	q.tables = slices.DeleteFunc(q.tables, func(u uploadedTable) bool {
		used := slices.ContainsFunc(bindings, func(b tableBinding) bool { return b.table == u.table })
		if !used {
			err = errors.Join(err, u.buffer.Release(s))
		}
		return !used
	})
	if err != nil {
		return err
	}
	for _, b := range bindings {
		i := slices.IndexFunc(q.tables, func(u uploadedTable) bool { return u.table == b.table })
		if i < 0 {
			if err := q.upload(s, b.table); err != nil {
				return err
			}
			i = len(q.tables) - 1
		}
		*b.address = q.tables[i].buffer.Pointer()
	}
	return nil
}

func (q *queue) upload(s *device.Stream, t *Table) error {
	buffer, err := q.device.Alloc(len(t.data))
	if err != nil {
		return err
	}
	if err := s.Upload(buffer.Pointer(), t.data, device.Rows{Bytes: len(t.data), Count: 1}); err != nil {
		return errors.Join(err, buffer.Release(s))
	}
	q.tables = append(q.tables, uploadedTable{t, buffer})
	return nil
}

func (q *queue) releaseTables() (err error) {
	for _, u := range q.tables {
		err = errors.Join(err, q.release(u.buffer))
	}
	q.tables = nil
	return err
}
