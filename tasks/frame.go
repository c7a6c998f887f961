package tasks

// A Frame is a system prompt that comes with a task, cut where the skills go. It replaces the harness's own.
type Frame struct {
	Before   string
	Guidance string // leads up to a list of skills, and is left out with it
	After    string
	Workdir  string // where it tells the agent that it starts, if it does
}
