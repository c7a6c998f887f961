package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"skillslate/harness/render"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

var imageNote = fmt.Sprintf("\n\nYour earlier turns are drawn in the image, oldest first; it is blank at the start. "+
	"In each reply, write <compression>C</compression> with a number from 1 to %d, by which the next image's area is divided. "+
	"A smaller image costs less, and is harder to read.", render.MaxCompression)

// searchFamily is the tasks whose history is of queries and their results.
const searchFamily = "search"

// A history is a conversation's past, sorted into what is drawn and what stays text.
type history struct {
	searches bool
	drawn    strings.Builder
	kept     []string // instructions and skills
	current  []string // what has come since the last reply
	observed []string // the same, as it will be drawn
}

// Fold returns the two messages that stand for a conversation whose history is drawn.
// The task, any skill that was read and the latest observation stay text.
func Fold(task *tasks.Task, messages []record.Message) []record.Message {
	return fold(messages, task != nil && task.Family == searchFamily)
}

func fold(messages []record.Message, searches bool) []record.Message {
	h, last := history{searches: searches}, record.Message{}
	for _, message := range messages[1:] {
		switch {
		case message.Role == record.Assistant:
			h.drawTurn(message)
			last = message
		case message.Role == record.Tool:
			h.addResult(last, message)
		case message.Content == lastCheck || message.Content == TerseLastCheck:
			h.observe(message.Content, message.Content)
		default:
			h.kept = append(h.kept, message.Content)
		}
	}
	if h.current != nil {
		h.kept = append(h.kept, render.Observation+": "+strings.Join(h.current, "\n"))
	}
	return []record.Message{
		{Role: record.System, Content: messages[0].Content + imageNote},
		{Role: record.User, Content: strings.Join(h.kept, "\n\n"), Image: h.image(render.Compression(last.Content))},
	}
}

func (h *history) image(compression float64) *record.Image {
	style := render.Small
	if h.searches {
		style = render.Large
	}
	image := style.Image(h.drawn.String(), compression)
	image.Searches = h.searches
	return image
}

func (h *history) observe(current, drawn string) {
	h.current, h.observed = append(h.current, current), append(h.observed, drawn)
}

func (h *history) addResult(reply, result record.Message) {
	text := resultText(result.Content)
	at := slices.IndexFunc(reply.Calls, func(call record.Call) bool { return call.ID == result.CallID })
	if at < 0 || !namesSkill(reply.Calls[at]) {
		h.observe(text, text)
		return
	}
	h.kept = append(h.kept, "From "+callText(reply.Calls[at])+":\n"+text)
	h.observe("(the skill's text is above)", "(the skill's text is in the message)")
}

func namesSkill(call record.Call) bool {
	return strings.Contains(call.Arguments, skill.FileName) || strings.Contains(call.Arguments, strings.TrimPrefix(tasks.SkillsRoot, "/root/"))
}

// drawTurn adds a reply, after what it answered.
func (h *history) drawTurn(reply record.Message) {
	var calls []string
	for _, call := range reply.Calls {
		calls = append(calls, callText(call))
	}
	observed, action := strings.Join(h.observed, "\n"), cmp.Or(strings.Join(calls, "\n"), strings.TrimSpace(render.WithoutCompression(reply.Content)))
	switch {
	case h.observed == nil:
	case h.searches:
		h.drawn.WriteString(render.InformationOpen + observed + render.InformationClose + "\n")
	default:
		h.drawn.WriteString(render.Observation + ": " + observed + " ")
	}
	if query, isSearch := strings.CutPrefix(action, "search "); isSearch && h.searches {
		h.drawn.WriteString(render.SearchOpen + strings.Trim(query, `"'`) + render.SearchClose + "\n")
	} else {
		h.drawn.WriteString(render.Action + ": " + action + "\n")
	}
	h.current, h.observed = nil, nil
}

// callText is a plain command as it stands, and any other call by its name and arguments.
func callText(call record.Call) string {
	var args map[string]string
	if json.Unmarshal([]byte(call.Arguments), &args) == nil && call.Name == "exec" && len(args) == 1 && args["command"] != "" {
		return args["command"]
	}
	return call.Name + " " + call.Arguments
}

// resultText takes a file's or a command's text out of its JSON, whose escapes would waste the page. Other fields follow it.
func resultText(content string) string {
	var fields result
	if json.Unmarshal([]byte(content), &fields) != nil {
		return content
	}
	output, _ := fields["output"].(string)
	file, _ := fields["content"].(string)
	delete(fields, "output")
	delete(fields, "content")
	if fields["exit_code"] == 0.0 && output != "" {
		delete(fields, "exit_code")
	}
	text := output + file
	if len(fields) > 0 {
		text = strings.TrimSuffix(text, "\n") + "\n" + record.JSON(fields)
	}
	return strings.Trim(text, "\n")
}

// Images draws again what each turn of a trial was shown, if its history was drawn.
func Images(trial record.Trial) (images []*record.Image) {
	for i, message := range trial.Messages {
		if message.Image != nil && i > 0 {
			images = append(images, fold(visible(trial.Messages[:i]), message.Image.Searches)[1].Image)
		}
	}
	return images
}

// rendered sums up the images of a graded trial. It is nil if there were none.
func rendered(trial record.Trial) *record.Rendered {
	var asked []float64 // by each turn, which the next one's image shows
	sums := &record.Rendered{}
	for _, message := range trial.Messages {
		if message.Image != nil {
			asked, sums.ImageTokens = append(asked, message.Image.Compression), sums.ImageTokens+message.Image.Tokens
		}
	}
	if asked == nil {
		return nil
	}
	for _, compression := range append(asked[1:], 1) {
		sums.Rewards = append(sums.Rewards, render.Reward(*trial.Reward, trial.Status == record.Passed, compression))
	}
	return sums
}
