package family

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox"
)

// A Rand draws the makings of a world.
type Rand struct{ *rand.Rand }

// NewRand returns the stream that a seed has for a purpose.
func NewRand(seed uint64, purpose string) *Rand {
	return &Rand{rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%d/%s", seed, purpose))))}
}

// Between returns a number from low to high, both included.
func (r *Rand) Between(low, high int) int { return low + r.IntN(high-low+1) }

// OneIn is true once in n times.
func (r *Rand) OneIn(n int) bool { return r.IntN(n) == 0 }

// Pick returns one of the items.
func Pick[T any](r *Rand, items ...T) T { return items[r.IntN(len(items))] }

// Shuffled returns a copy of the items in a random order.
func Shuffled[T any](r *Rand, items []T) []T {
	items = slices.Clone(items)
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// Sample returns n of the items, each at most once.
func Sample[T any](r *Rand, n int, items []T) []T { return Shuffled(r, items)[:n:n] }

// DaysAgo is that many days before a sandbox's clock starts, which is on a Monday at 09:00 UTC.
func DaysAgo(days int) time.Time { return sandbox.Epoch.AddDate(0, 0, -days) }

// A Person is made up for a world.
type Person struct{ Name, Login string }

// Email is the person's address at a domain.
func (p Person) Email(domain string) string { return p.Login + "@" + domain }

// People returns n people, up to 24, who share no first name and no surname.
func (r *Rand) People(n int) []Person {
	people := make([]Person, n)
	family := Sample(r, n, surnames)
	for i, given := range Sample(r, n, firstNames) {
		people[i] = Person{given + " " + family[i], strings.ToLower(given[:1] + family[i])}
	}
	return people
}

// A Company is made up for a world.
type Company struct{ Name, Domain string }

// Companies returns n different companies, up to 20.
func (r *Rand) Companies(n int) []Company {
	companies := make([]Company, n)
	for i, stem := range Sample(r, n, companyStems) {
		trade := Pick(r, "Freight", "Foods", "Labs", "Health", "Energy", "Media", "Textiles", "Systems")
		companies[i] = Company{stem + " " + trade, strings.ToLower(stem) + ".example"}
	}
	return companies
}

// HomeDomain is that of the company that the agent works for.
const HomeDomain = "corp.example"

var (
	firstNames = strings.Fields(`Amara Bram Carmen Dev Elif Farid Greta Hiro Imani Jonas Keiko Luis
		Mei Nadia Omar Priya Quinn Rosa Sven Tariq Uma Viktor Wen Yusuf`)
	surnames = strings.Fields(`Abara Berg Castillo Dang Eriksen Farouk Gallo Haddad Ito Jovanovic Kaya Lindqvist
		Mensah Novak Okafor Petrov Quiroga Rahman Silva Tanaka Ueda Varga Weiss Zhou`)
	companyStems = strings.Fields(`Altamar Brightwell Corvane Dunmore Eastlake Fenwick Glenrock Harlowe Ironvale Jessop
		Kelvara Lumora Marlin Norhaven Oxbow Pellam Quillon Redfern Solvik Tarn`)
)
