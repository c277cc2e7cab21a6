package user

import "example.test/facts/logs"

func Greet(mu logs.Mutex, name string) {
	logs.Say("hello %d", name)
	name = name
}
