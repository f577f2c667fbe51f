package kernel

import (
	"fmt"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/picturefile"
	"github.com/gstgpu/gstgpu/internal/report"
)

// picture is the contents of a picture file, or why there are none.
type picture struct {
	table *convert.Table
	err   error
}

// loadPicture gives nil for no path.
func loadPicture(path string) *picture {
	if path == "" {
		return nil
	}
	table, err := picturefile.Load(path)
	return &picture{table, err}
}

// members gives the kernel's picture files. chosen, unless nil, takes the place of the first.
func (p *program) members(chosen *picture) (members []convert.Member, _ error) {
	for i, from := range p.pictures {
		if i == 0 && chosen != nil {
			from = chosen
		}
		switch name := p.Files[i].Name; {
		case from == nil:
			return nil, report.Settings.Wrap(fmt.Errorf("%s has no file for the picture %s: name one in its declaration, or for the first, set picture", p.Name, name))
		case from.err != nil:
			return nil, report.NotFound.Wrap(fmt.Errorf("cannot read the picture %s: %w", name, from.err))
		default:
			members = append(members, convert.Member{Name: name, Value: from.table})
		}
	}
	return members, nil
}
