package record

// An Image is an episode's history, drawn for one turn. It follows from the transcript, so its pixels are not stored.
type Image struct {
	Width       int     `json:"width"`
	Height      int     `json:"height"`
	Compression float64 `json:"compression"`        // as the turn before asked
	Tokens      int     `json:"tokens"`             // computed, for Qwen2.5-VL
	Searches    bool    `json:"searches,omitempty"` // it shows queries and their results, in larger type
	PNG         []byte  `json:"-"`
}

// Rendered is what a trial adds if its history was drawn.
type Rendered struct {
	ImageTokens int       `json:"image_tokens"` // summed over turns
	Rewards     []float64 `json:"rewards"`      // of each turn: the task's, and the compression term
}
