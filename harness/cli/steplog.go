package cli

import (
	"fmt"
	"time"

	"skillslate/results/record"
)

// A stepLog tells how training goes: each step of GRPO, and those of a quicker objective now and then.
type stepLog struct {
	steps          int
	count          int
	seconds        float64
	logged         time.Time
	loss           float64 // summed since the last line
	stepsSinceLine int
}

func (l *stepLog) add(step record.Step) {
	l.count, l.seconds, l.loss, l.stepsSinceLine = l.count+1, l.seconds+step.Seconds, l.loss+step.Loss, l.stepsSinceLine+1
	line := fmt.Sprintf("loss %.4f", l.loss/float64(l.stepsSinceLine))
	if step.Reinforced != nil {
		line = fmt.Sprintf("%s, kl %.4f", describeBehaviour(step.Behaviour), step.KL)
	} else if time.Since(l.logged) < logInterval/3 && step.Step < l.steps && step.Skipped == "" {
		return
	}
	if step.Curriculum != nil {
		line = fmt.Sprintf("reward %.3f, %d skills of a budget of %d", step.Reward, len(step.Active), step.Budget)
	}
	if step.Skipped != "" {
		line += ", no update: " + step.Skipped
	}
	left := time.Duration(l.seconds / float64(l.count) * float64(l.steps-step.Step) * float64(time.Second))
	logf("step %d/%d: %s, %s left", step.Step, l.steps, line, left.Round(time.Second))
	if step.Reinforced != nil && step.Validation != nil {
		logf("validation after step %d: %s", step.Step, describeBehaviour(*step.Validation))
	}
	logChecks(step.Curriculum)
	l.logged, l.loss, l.stepsSinceLine = time.Now(), 0, 0
}

func describeBehaviour(b record.Behaviour) string {
	text := fmt.Sprintf("reward %.3f, oracle %.0f%%, misleading %.0f%%, clean %.0f%%", b.Reward, 100*b.OracleExposure, 100*b.MisleadingExposure, 100*b.CleanSingleOracle)
	if b.NeedlessReads != nil {
		text += fmt.Sprintf(", needless %.0f%%", 100**b.NeedlessReads)
	}
	if b.Errors > 0 {
		text += fmt.Sprintf(", %d errors", b.Errors)
	}
	return text
}
