package table

// Unfold shows a JSON object's strings as the text that they hold.
func Unfold(text string) string { return unfold(text) }
