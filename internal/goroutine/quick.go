//go:build !purego

package goroutine

import "github.com/petermattis/goid"

const haveQuickID = true

func quickID() int64 { return goid.Get() }
