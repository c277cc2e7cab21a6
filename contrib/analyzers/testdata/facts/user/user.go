package user

import (
	"sync"

	"example.test/facts/logs"
)

func Greet(mu sync.Mutex, name string) {
	logs.Say("hello %d", name)
	name = name
}
