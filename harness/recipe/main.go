package main

import (
	"errors"
	"log"
	"os"

	"skillslate/results/store"
)

func main() {
	c, err := gather(6)
	if err == nil {
		err = c.writeBlank(os.Args[1] + "/blank")
	}
	if err == nil {
		err = store.WriteDir(os.Args[1]+"/lessons", func(create store.Create) error {
			return errors.Join(writeLessons(create, "drills.jsonl", 48000, c.drill), writeLessons(create, "demonstrations.jsonl", 10000, c.demonstration))
		})
	}
	if err != nil {
		log.Fatal(err)
	}
}
