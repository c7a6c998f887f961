package shell

import "skillslate/sandbox/wasm/guest/proc"

// A Session is a shell that runs one script after another, keeping its directory, variables, functions and jobs.
type Session struct{ shell *shell }

// NewSession starts a shell with the directory, environment and files of p.
func NewSession(p *proc.Proc) *Session { return &Session{newShell(p)} }

// Run runs a script. Once it reports that the shell exited, the session is of no more use.
func (s *Session) Run(script string) (status int, exited bool) {
	sh := s.shell
	signal := sh.guard(func() { sh.runScript(parse(script)) })
	if sh.jump != exiting {
		return sh.status, false
	}
	return sh.finish(signal), true
}
