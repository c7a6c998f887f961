package sampler

import (
	"container/list"

	"skillslate/kernels"
)

// A prefix names a page by its own tokens and the page before, and so by all that decides its contents.
type prefix struct {
	parent int // a serial number, which no other contents ever have; 0 for none
	length int
	tokens [kernels.PageRows]int32
}

func newPrefix(parent int, tokens []int32) prefix {
	p := prefix{parent: parent, length: len(tokens)}
	copy(p.tokens[:], tokens)
	return p
}

type page struct {
	number int // its place in the cache
	users  int
	prefix prefix
	serial int           // 0 unless it can be found by its prefix
	idle   *list.Element // while it can be found and has no user
}

// A pool hands out the pages of a cache, and finds again those whose tokens a sequence starts with.
// That one rule shares a group's prompt and carries an episode's cache from turn to turn.
type pool struct {
	capacity, made int
	keepIdle       int // grows with the pages in use, so that the cache takes no more memory than its work needs
	idleFactor     int // by so many for each
	serials        int
	known          map[prefix]*page
	idle           list.List // the longest idle first
	free           []*page
}

func newPool(capacity, keepIdle, idleFactor int) *pool {
	return &pool{capacity: capacity, keepIdle: keepIdle, idleFactor: idleFactor, known: map[prefix]*page{}}
}

// find returns the page after a parent that has the most of these tokens, or nil.
func (p *pool) find(parent int, tokens []int32) (found *page) {
	for n := min(pageRows, len(tokens)); n > 0 && found == nil; n-- {
		found = p.known[newPrefix(parent, tokens[:n])]
	}
	return found
}

// take returns a page to write in, or nil if all are in use.
func (p *pool) take() (pg *page) {
	p.keepIdle = max(p.keepIdle, p.idleFactor*(p.made-len(p.free)-p.idle.Len()))
	switch {
	case len(p.free) > 0:
		pg, p.free = p.free[len(p.free)-1], p.free[:len(p.free)-1]
	case p.made < p.capacity && p.idle.Len() <= p.keepIdle:
		pg = &page{number: p.made}
		p.made++
	case p.idle.Len() > 0:
		pg = p.idle.Front().Value.(*page)
		p.forget(pg)
	default:
		return nil
	}
	p.hold(pg)
	return pg
}

func (p *pool) hold(pg *page) {
	if pg.users++; pg.idle != nil {
		p.idle.Remove(pg.idle)
		pg.idle = nil
	}
}

func (p *pool) release(pg *page) {
	if pg.users--; pg.users > 0 {
		return
	}
	if pg.serial == 0 {
		p.free = append(p.free, pg)
	} else {
		pg.idle = p.idle.PushBack(pg)
	}
}

// publish lets a page be found, unless one like it can be already. It returns the serial number of whichever.
func (p *pool) publish(pg *page, as prefix) int {
	if p.known[as] == nil {
		p.serials++
		pg.prefix, pg.serial, p.known[as] = as, p.serials, pg
	}
	return p.known[as].serial
}

func (p *pool) forget(pg *page) {
	delete(p.known, pg.prefix)
	pg.serial = 0
}
