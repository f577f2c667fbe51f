//go:build !amd64

package staging

func fillRow(dst, src []byte) { copy(dst, src) }

func fence() {}
