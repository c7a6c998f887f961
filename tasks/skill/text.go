package skill

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// ReadText is [DecodeText] for a file of at most limit bytes. Its errors leave out the path.
func ReadText(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", fmt.Errorf("over the limit of %d bytes", limit)
	}
	return DecodeText(data)
}
