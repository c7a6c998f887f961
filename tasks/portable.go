package tasks

import "skillslate/sandbox"

// Portable is a [Grader] that can also do its work in a Debian container, with no help from the host.
type Portable interface{ Scripts() Scripts }

// Scripts stand in for a grader.
type Scripts struct {
	Test string // for bash; it succeeds if the task is done
	// Service, if the task has one, is the files of ServiceDir. ServiceScript runs it there, and Ready succeeds once it answers.
	Service sandbox.Tree
	Ready   string
	Secret  bool // the service knows answers, so it has a container of its own, on the agent's network
}

// Where a container has the service of its [Scripts].
const (
	ServiceDir    = "/opt/service"
	ServiceScript = "start"
)
