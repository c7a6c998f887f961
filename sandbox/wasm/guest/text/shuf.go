package text

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// A population is what shuf draws from.
type population struct {
	size   int
	member func(i int) []byte
}

func shuf(p *proc.Proc) error {
	opts, err := p.Parse("e|echo i|input-range: n|head-count: o|output: r|repeat random-source: z|zero-terminated")
	if err != nil {
		return err
	}
	count, err := opts.Int("n", math.MaxInt, 0, math.MaxInt)
	if err != nil {
		return err
	}
	from, err := newPopulation(p, opts)
	if err != nil {
		return err
	}
	random, err := newRandom(p, opts.Value("random-source", "/dev/urandom"))
	if err != nil {
		return err
	}
	draw, end := func() int { return random.IntN(from.size) }, lineEnd(opts)
	if !opts.Has("r") {
		draw, count = withoutReplacement(random, from.size, count), min(count, from.size)
	} else if from.size == 0 && count > 0 {
		return errors.New("no lines to repeat")
	}
	return writeTo(p, opts.Value("o", ""), func(out *proc.Output) {
		for range count {
			writeLine(out, from.member(draw()), end)
		}
	})
}

func newPopulation(p *proc.Proc, opts proc.Options) (population, error) {
	switch {
	case opts.Has("e") && opts.Has("i"):
		return population{}, errors.New("cannot combine -e and -i options")
	case opts.Has("e"):
		return population{len(opts.Operands), func(i int) []byte { return []byte(opts.Operands[i]) }}, nil
	case opts.Has("i"):
		from, to, _ := strings.Cut(opts.Value("i", ""), "-")
		low, lowErr := strconv.ParseUint(from, 10, 62)
		high, highErr := strconv.ParseUint(to, 10, 62)
		if lowErr != nil || highErr != nil || low > high+1 {
			return population{}, fmt.Errorf("invalid input range: ‘%s’", opts.Value("i", ""))
		}
		buf := make([]byte, 0, 20)
		member := func(i int) []byte { return strconv.AppendUint(buf, low+uint64(i), 10) }
		return population{int(high + 1 - low), member}, opts.CheckOperands(0, 0)
	}
	if err := opts.CheckOperands(0, 1); err != nil {
		return population{}, err
	}
	lines := &table{gap: 1}
	err := lines.read(p, opts.Files()[0], lineEnd(opts))
	return population{lines.count(), lines.row}, err
}

func newRandom(p *proc.Proc, source string) (*rand.Rand, error) {
	file, err := p.OpenInput(source)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var seed [32]byte
	if n, err := io.ReadFull(file, seed[:]); n == 0 {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return rand.New(rand.NewChaCha8(seed)), nil
}

// withoutReplacement draws distinct numbers below size. A small sample does not list them all.
func withoutReplacement(random *rand.Rand, size, count int) func() int {
	const mostListed = 1 << 24
	if count > size/8 && size <= mostListed {
		order := random.Perm(size)
		return func() int {
			size--
			return order[size]
		}
	}
	moved := map[int]int{} // how far each swapped place is from the number that it holds
	return func() int {
		at := random.IntN(size)
		size--
		drawn := at + moved[at]
		moved[at] = size + moved[size] - at
		return drawn
	}
}
