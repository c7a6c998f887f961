package shell

import (
	"fmt"
	"slices"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

func (sh *shell) list(stmts []*syntax.Stmt) {
	for _, stmt := range stmts {
		sh.statement(stmt)
	}
}

func (sh *shell) statement(stmt *syntax.Stmt) {
	if sh.jump != noJump || sh.has(noExec) {
		return
	}
	if stmt.Background {
		sh.startJob(stmt)
	} else {
		sh.foreground(stmt)
	}
	sh.checkpoint()
}

// testing runs body, whose failure is an answer rather than an error.
func (sh *shell) testing(body func()) {
	outer := sh.tested
	sh.tested = true
	body()
	sh.tested = outer
}

func (sh *shell) foreground(stmt *syntax.Stmt) {
	if stmt.Negated {
		sh.testing(func() { sh.redirected(stmt) })
		if sh.jump == noJump {
			sh.status = statusOf(sh.status != 0)
		}
		return
	}
	line := stmt.Pos()
	if decisive := sh.redirected(stmt); !decisive || sh.status == 0 || sh.tested || sh.jump != noJump {
		return
	}
	if sh.has(errTrace) || sh.depth == 0 || sh.errorTrapFrame == sh.frame {
		sh.locate(line)
		sh.runTrap(onError)
	}
	if sh.has(errExit) {
		sh.jump = exiting
	}
}

// redirected runs a statement's command with its redirections. It reports whether the status is the command's own,
// for set -e to judge, rather than that of a command inside it.
func (sh *shell) redirected(stmt *syntax.Stmt) (decisive bool) {
	sh.locate(stmt.Pos())
	mark := len(sh.saved)
	sh.substatus, sh.pipeline = 0, nil
	if simple, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		sh.simpleCommand(simple, stmt.Redirs)
		decisive = true
	} else if sh.redirect(stmt.Redirs) {
		decisive = sh.compound(stmt.Cmd)
	} else {
		sh.conclude(1)
		decisive = true
	}
	sh.restoreFiles(mark)
	if decisive {
		if sh.pipeStatus = append(sh.pipeStatus[:0], sh.pipeline...); sh.pipeline == nil {
			sh.pipeStatus = append(sh.pipeStatus, sh.status)
		}
		sh.pipeline = nil
	}
	return decisive
}

// conclude sets the status of a command, unless an error has cut it short and set another.
func (sh *shell) conclude(status int) {
	if sh.jump == noJump {
		sh.status = status
	}
}

func (sh *shell) compound(command syntax.Command) (decisive bool) {
	switch command := command.(type) {
	case nil:
		sh.status = 0
	case *syntax.Block:
		sh.list(command.Stmts)
	case *syntax.IfClause:
		sh.ifClause(command)
	case *syntax.WhileClause:
		sh.loop(command.Do, func() bool { return sh.succeeds(command.Cond...) != command.Until })
	case *syntax.ForClause:
		sh.forClause(command)
	case *syntax.CaseClause:
		sh.caseClause(command)
	case *syntax.FuncDecl:
		sh.status = sh.report("syntax error", sh.define(command))
	case *syntax.TimeClause:
		sh.timeClause(command)
	case *syntax.BinaryCmd:
		if isPipeline(command) {
			sh.runPipeline(command)
			return true
		}
		if sh.succeeds(command.X) == (command.Op == syntax.AndStmt) {
			sh.statement(command.Y)
		}
	default:
		sh.conclude(sh.leaf(command))
		return true
	}
	return false
}

// leaf runs a command that has a status of its own.
func (sh *shell) leaf(command syntax.Command) (status int) {
	switch command := command.(type) {
	case *syntax.Subshell:
		sub := sh.fork()
		return sub.live(func() { sub.list(command.Stmts) })
	case *syntax.DeclClause:
		return sh.report(command.Variant.Value, sh.declare(command))
	case *syntax.TestClause:
		sh.traceSource(command)
		return sh.report("[[", verdict(sh.conditional(command.X)))
	case *syntax.ArithmCmd:
		sh.traceSource(command)
		nonzero, _ := sh.holds(sh.expression(command.X))
		return statusOf(nonzero)
	case *syntax.LetClause:
		sh.traceSource(command)
		var args []string
		for _, expr := range command.Exprs {
			args = append(args, sh.expression(expr))
		}
		return sh.report("let", sh.let(args))
	}
	sh.warnf("coproc: not supported")
	return 2
}

func (sh *shell) succeeds(condition ...*syntax.Stmt) bool {
	sh.testing(func() { sh.list(condition) })
	return sh.status == 0
}

func (sh *shell) ifClause(clause *syntax.IfClause) {
	for ; clause != nil; clause = clause.Else {
		if len(clause.Cond) == 0 || sh.succeeds(clause.Cond...) {
			sh.list(clause.Then)
			return
		}
	}
	sh.conclude(0)
}

// loop runs body for as long as next is true.
func (sh *shell) loop(body []*syntax.Stmt, next func() bool) {
	sh.loops++
	status := 0
	for {
		more := next()
		if !more && sh.jump == noJump {
			sh.status = status
			break
		}
		sh.list(body)
		status = sh.status
		if sh.leavesLoop() {
			break
		}
	}
	sh.loops--
}

// leavesLoop lands a break or continue that is meant for the innermost loop, and reports whether that loop ends.
func (sh *shell) leavesLoop() bool {
	if sh.jump != breaking && sh.jump != continuing {
		return sh.jump != noJump || sh.has(noExec)
	}
	if sh.jumpLoops--; sh.jumpLoops > 0 {
		return true
	}
	leaves := sh.jump == breaking
	sh.jump = noJump
	return leaves
}

func (sh *shell) forClause(clause *syntax.ForClause) {
	if clause.Select {
		sh.failf("select: not supported")
		return
	}
	switch header := clause.Loop.(type) {
	case *syntax.WordIter:
		items := sh.args
		if header.InPos.IsValid() {
			items = sh.fields(header.Items...)
		}
		sh.loop(clause.Do, func() bool {
			if len(items) == 0 {
				return false
			}
			sh.check(sh.iterate(header.Name.Value, items[0]))
			items = items[1:]
			return true
		})
	case *syntax.CStyleLoop:
		step := header.Init
		sh.loop(clause.Do, func() bool {
			sh.continues(step)
			step = header.Post
			return sh.continues(header.Cond)
		})
	}
}

// iterate sets the variable of a loop. A name reference is pointed at the item.
func (sh *shell) iterate(name, item string) error {
	if v := sh.vars[name]; v.is(nameRef) {
		return sh.store(place{name: name}, v, item, false)
	}
	return sh.assign(name, item)
}

// continues evaluates one of the three expressions of for ((;;)).
func (sh *shell) continues(expr syntax.ArithmExpr) bool {
	if expr == nil {
		return true
	}
	nonzero, ok := sh.holds(sh.expression(expr))
	if !ok && sh.jump == noJump {
		sh.status, sh.jump, sh.jumpLoops = 1, breaking, 1
	}
	return nonzero
}

func (sh *shell) caseClause(clause *syntax.CaseClause) {
	subject := sh.literal(clause.Word)
	matches := func(pattern *syntax.Word) bool { return sh.matches(pattern, subject) }
	status, fallsThrough := 0, false
	for _, item := range clause.Items {
		if !fallsThrough && !slices.ContainsFunc(item.Patterns, matches) {
			continue
		}
		if status = 0; len(item.Stmts) > 0 {
			sh.list(item.Stmts)
			status = sh.status
		}
		if fallsThrough = item.Op == syntax.Fallthrough; item.Op == syntax.Break {
			break
		}
	}
	sh.conclude(status)
}

// timeClause gives all of the time as real, since the guest keeps no account of processor time.
func (sh *shell) timeClause(clause *syntax.TimeClause) {
	start := time.Now()
	if clause.Stmt != nil {
		sh.statement(clause.Stmt)
	}
	elapsed := time.Since(start)
	if clause.PosixFormat {
		sh.eprint(fmt.Sprintf("real %.2f\nuser 0.00\nsys 0.00\n", elapsed.Seconds()))
		return
	}
	sh.eprint(fmt.Sprintf("\nreal\t%dm%.3fs\nuser\t0m0.000s\nsys\t0m0.000s\n", elapsed/time.Minute, (elapsed % time.Minute).Seconds()))
}
