package feedback

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxMessages bounds a dialogue of ConTurE or USS, each of whose records has all the messages before it.
const maxMessages = 2000

var errLongDialogue = fmt.Errorf("the dialogue has over %d messages", maxMessages)

// Load reads a file of our JSON lines, of ConTurE or of USS. With unlabelled, a JSON line may lack its label.
func Load(path string, unlabelled bool) (*Log, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	log, err := read(file, unlabelled)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return log, nil
}

// read tells the formats apart by their first character.
func read(r io.Reader, unlabelled bool) (log *Log, err error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 1<<16)
	start, _ := text.Peek(text.Size()) // an error comes again with the next read
	switch log, start = new(Log), bytes.TrimSpace(start); {
	case bytes.HasPrefix(start, []byte("{")):
		log.Records, err = readLines(text, unlabelled)
	case bytes.HasPrefix(start, []byte("[")):
		log.RatedSet = "ConTurE"
		log.Records, err = readConTurE(text)
	default:
		log.RatedSet = "USS"
		log.Records, err = readUSS(text)
	}
	if err == nil && len(log.Records) == 0 {
		err = errors.New("it has no records")
	}
	return log, err
}

func atLine(number int, err error) error { return fmt.Errorf("line %d: %w", number, err) }

var errNotUTF8 = errors.New("not UTF-8 text; save it as UTF-8")
