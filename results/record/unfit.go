package record

import "slices"

// NothingFits reports whether the agent had skills to choose from, and none was an oracle. Any read was then needless.
// A router's wrong pick does not count, since the choice was not the agent's.
func (t Trial) NothingFits() bool {
	return t.Routed == nil && len(t.Slate) > 0 && !slices.ContainsFunc(t.Slate, func(o Offer) bool { return o.Category == Oracle })
}
