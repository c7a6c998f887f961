package tokenizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"unicode/utf8"

	"skillslate/trainer/textfile"
)

const (
	fileName      = "tokenizer.json"
	maxID         = 1 << 22
	maxAddedBytes = 1 << 12
	// Each step of a component can lengthen a text, so together they could do so without bound.
	maxSteps, maxGrowth = 16, 64
)

// file is what matters of tokenizer.json. The post-processor only adds tokens around the text, and transformers sets
// truncation and padding anew at each call.
type file struct {
	Added        []addedToken `json:"added_tokens"`
	Normaliser   *component   `json:"normalizer"`
	PreTokenizer *component   `json:"pre_tokenizer"`
	Decoder      *component   `json:"decoder"`
	Model        modelSpec    `json:"model"`
}

// A component is a normaliser, pre-tokenizer or decoder. Its type says which fields apply.
type component struct {
	Type                                 string
	Normalizers, Pretokenizers, Decoders []*component
	Pattern                              struct{ String, Regex *string }
	Content, Prepend, Replacement        string
	Behaviour                            string `json:"behavior"` //nolint:misspell // the format's spelling
	Split                                *bool
	PrependScheme                        string `json:"prepend_scheme"`
	AddPrefixSpace                       *bool  `json:"add_prefix_space"`
	UseRegex                             *bool  `json:"use_regex"`
	IndividualDigits                     bool   `json:"individual_digits"`
}

// steps lists a component's parts in order, with sequences flattened.
func (c *component) steps() []*component {
	if c == nil {
		return nil
	}
	if c.Type != "Sequence" {
		return []*component{c}
	}
	var steps []*component
	for _, parts := range [][]*component{c.Normalizers, c.Pretokenizers, c.Decoders} {
		for _, part := range parts {
			steps = append(steps, part.steps()...)
		}
	}
	return steps
}

// checkSize refuses a component that could make a short text a very long one.
func (c *component) checkSize() error {
	steps, growth := c.steps(), 1.0
	for _, step := range steps {
		if step.isLiteralReplace() {
			growth *= max(float64(len(step.Content))/float64(len(*step.Pattern.String)), 1)
		}
		growth *= float64(1 + len(step.Prepend) + len(step.Replacement))
	}
	if len(steps) > maxSteps || growth > maxGrowth {
		return fmt.Errorf("a %s has over %d steps, or can make a text over %d times as long", c.Type, maxSteps, maxGrowth)
	}
	return nil
}

// onByDefault reads a flag that is true when the file leaves it out.
func onByDefault(flag *bool) bool { return flag == nil || *flag }

// Load reads tokenizer.json from a model's folder. A component that this package lacks is an error.
func Load(dir fs.FS) (*Tokenizer, error) {
	data, err := textfile.Read(dir, fileName)
	if err != nil {
		return nil, err
	}
	t, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", fileName, err)
	}
	return t, nil
}

func parse(data []byte) (*Tokenizer, error) {
	var f file
	err := json.Unmarshal(data, &f)
	// Another kind of model explains a vocabulary of the wrong shape.
	if kind := f.Model.Type; kind != "" && kind != "BPE" {
		return nil, fmt.Errorf("model %q is not supported, only BPE", kind)
	}
	if err = cmp.Or(err, f.Normaliser.checkSize(), f.PreTokenizer.checkSize(), f.Decoder.checkSize()); err != nil {
		return nil, err
	}
	t := &Tokenizer{}
	if t.normalise, err = newNormaliser(f.Normaliser); err != nil {
		return nil, err
	}
	var byteLevel bool
	if t.split, byteLevel, err = newPreTokenizer(f.PreTokenizer); err != nil {
		return nil, err
	}
	if err := t.setVocabulary(f.Model.Vocab, f.Decoder); err != nil {
		return nil, err
	}
	special := map[int32]bool{}
	for _, token := range f.Added {
		if err := t.addToken(&token); err != nil {
			return nil, fmt.Errorf("added token %.80q: %w", token.Content, err)
		}
		special[token.ID] = token.Special
	}
	if t.model, err = newBPE(&f.Model, byteLevel, special); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Tokenizer) setVocabulary(vocab map[string]int32, decoder *component) error {
	if len(vocab) == 0 {
		return errors.New("the model has no vocabulary")
	}
	decode, err := newDecoder(decoder)
	if err != nil {
		return err
	}
	t.ids = make(map[string]int32, len(vocab))
	for token, id := range vocab {
		if id < 0 || id > maxID {
			return fmt.Errorf("token %q has id %d, outside 0 to %d", token, id, maxID)
		}
		t.define(token, id, decode(token))
	}
	return nil
}

func (t *Tokenizer) define(token string, id int32, text string) {
	t.texts = append(t.texts, make([]string, max(0, int(id)+1-len(t.texts)))...)
	t.ids[token], t.texts[id] = id, text
}

func (t *Tokenizer) addToken(token *addedToken) error {
	set, spelling := &t.verbatim, token.Content
	if token.Normalised {
		set, spelling = &t.normalised, t.normalise(spelling)
	}
	if spelling == "" || len(spelling) > maxAddedBytes {
		return fmt.Errorf("its length is not between 1 and %d bytes", maxAddedBytes)
	}
	// The tokenizers library numbers added tokens itself, whatever the file says.
	id, known := t.ids[token.Content]
	if !known {
		id = int32(len(t.ids))
	}
	if id != token.ID {
		return fmt.Errorf("it has id %d, but its place in the vocabulary is %d", token.ID, id)
	}
	if token.Special {
		if utf8.RuneCountInString(token.Content) == 1 {
			return errors.New("a special token of one character is not supported, as it cannot be quoted")
		}
		t.special.add(token.Content, token)
	}
	set.add(spelling, token)
	t.define(token.Content, id, token.Content)
	return nil
}
