package harbor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks/skill"
)

// Rewards are a verifier's scores, by name.
type Rewards map[string]float64

// mainReward names the score of a reward.txt.
const mainReward = "reward"

var errNoReward = errors.New("it wrote neither reward.json nor reward.txt in " + verifierLogs)

// readRewards takes reward.json, or failing that reward.txt. BenchFlow's reward.json adds to its reward.txt.
func readRewards(ctx context.Context, box sandbox.Sandbox, benchFlow bool) (Rewards, error) {
	var rewards Rewards
	for _, name := range []string{"reward.json", "reward.txt"} {
		files, err := box.Get(ctx, verifierLogs+"/"+name)
		if err != nil {
			return nil, err
		}
		file, exists := files["."]
		if !exists {
			continue
		}
		found, err := parseRewards(name, file.Data, benchFlow)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		maps.Copy(found, rewards)
		if rewards = found; !benchFlow {
			break
		}
	}
	if len(rewards) == 0 {
		return nil, errNoReward
	}
	return rewards, nil
}

// parseRewards reads a reward file. With remarks, a reward.json may also hold what is not a number.
func parseRewards(name, data string, remarks bool) (Rewards, error) {
	text, err := skill.DecodeText([]byte(data))
	if err != nil {
		return nil, err
	}
	if !strings.HasSuffix(name, ".json") {
		reward, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(reward) || math.IsInf(reward, 0) {
			return nil, fmt.Errorf("%.40q is not a finite number", text)
		}
		return Rewards{mainReward: reward}, nil
	}
	var fields map[string]any
	if err := json.Unmarshal([]byte(text), &fields); err != nil || len(fields) == 0 {
		return nil, fmt.Errorf("%.40q is not an object of names to numbers", text)
	}
	rewards := Rewards{}
	for key, value := range fields {
		switch value := value.(type) {
		case float64:
			rewards[key] = value
		case bool: // Python takes these for numbers
			rewards[key] = map[bool]float64{true: 1}[value]
		default:
			if !remarks || key == mainReward {
				return nil, fmt.Errorf("%.40q is not a number", key)
			}
		}
	}
	return rewards, nil
}

// single is the score named reward, or else the mean of all. Each that counts must be from 0 to 1.
func (r Rewards) single() (float64, error) {
	names := slices.Sorted(maps.Keys(r))
	if slices.Contains(names, mainReward) {
		names = []string{mainReward}
	}
	sum := 0.0
	for _, name := range names {
		if r[name] < 0 || r[name] > 1 {
			return 0, fmt.Errorf("its %.40q of %v is not from 0 to 1", name, r[name])
		}
		sum += r[name]
	}
	return sum / float64(len(names)), nil
}

// reach reports whether every one of the least scores is there and met.
func (r Rewards) reach(least Rewards) bool {
	for name, bar := range least {
		if score, has := r[name]; !has || score < bar {
			return false
		}
	}
	return true
}

// mean averages each score over the steps. A step without it counts as 0.
func mean(steps []Rewards) Rewards {
	means := Rewards{}
	for _, step := range steps {
		for name, score := range step {
			means[name] += score
		}
	}
	for name := range means {
		means[name] /= float64(len(steps))
	}
	return means
}
