package plan

import (
	"maps"
	"testing"

	"pgregory.net/rapid"

	"skillslate/kernels"
)

// A meeting is a row of queries, one head of a group, and a row of keys.
type meeting struct{ query, head, key int32 }

// drawRuns makes a tree, in which each run goes on from a part of an earlier one's keys.
func drawRuns(t *rapid.T) (runs []kernels.Run, keyRows int) {
	queries := 0
	for range rapid.IntRange(1, 6).Draw(t, "runs") {
		var path []kernels.Range
		if len(runs) > 0 {
			parent := rapid.SampledFrom(runs).Draw(t, "parent").Keys
			path = append(path, parent[:rapid.IntRange(1, len(parent)).Draw(t, "ranges")]...)
			if last := &path[len(path)-1]; rapid.Bool().Draw(t, "cut") {
				last.Count = rapid.IntRange(1, last.Count).Draw(t, "kept")
			}
		}
		own := kernels.Range{First: keyRows + rapid.IntRange(0, 2).Draw(t, "unlisted"), Count: rapid.SampledFrom([]int{1, 16, 45, 64, 330}).Draw(t, "keys")}
		count := rapid.IntRange(1, min(own.Count, 70)).Draw(t, "queries")
		runs = append(runs, kernels.Run{Queries: kernels.Range{First: queries, Count: count}, Keys: append(path, own)})
		queries, keyRows = queries+count, own.First+own.Count
	}
	return runs, keyRows
}

func wanted(runs []kernels.Run, group int) map[meeting]int {
	all := map[meeting]int{}
	for _, run := range runs {
		var keys []int32
		for _, r := range run.Keys {
			for i := range r.Count {
				keys = append(keys, int32(r.First+i))
			}
		}
		for i := range run.Queries.Count * group {
			for _, key := range keys[:len(keys)-run.Queries.Count+i/group+1] {
				all[meeting{int32(run.Queries.First + i/group), int32(i % group), key}]++
			}
		}
	}
	return all
}

func TestEachQueryMeetsItsKeysOnceAndFillsItsSlots(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs, _ := drawRuns(t)
		group := rapid.Int32Range(1, 3).Draw(t, "group")
		p := Sweep{kernels.Heads{Queries: int(group), Keys: 1}, 64, rapid.IntRange(0, 50).Draw(t, "blocks"), rapid.Bool().Draw(t, "share")}.Plan(runs)
		queries, tiles, merges := p.Words[p.Words[0]:], p.Words[p.Words[1]:], p.Words[p.Words[2]:]
		met, results := map[meeting]int{}, map[[2]int32]int32{} // results by row and slot
		for i := range p.Items {
			it := item(p.Words[4+6*i:])
			for packed := it[0]; packed < it[0]+it[1]; packed++ {
				query := queries[packed/group*4:]
				results[[2]int32{query[0], query[2] + it[4]}]++
				for n := range it[3] {
					tile := tiles[6*(it[2]+n):]
					for key := range min(tile[5], query[1]-tile[4]+1) {
						met[meeting{query[0], packed % group, tile[key/16] + key%16}]++
					}
				}
			}
		}
		if !maps.Equal(met, wanted(runs, int(group))) {
			t.Fatal("the plan's meetings are not the runs'")
		}
		for i := range p.Merges {
			for piece := range merges[3*i+2] {
				results[[2]int32{merges[3*i], merges[3*i+1] + piece}] -= group
			}
		}
		for place, count := range results {
			if place[1] < 0 && count != group || place[1] >= 0 && count != 0 || int(place[1]) >= p.Slots {
				t.Fatalf("row and slot %v has %d results that are not merged", place, count)
			}
		}
	})
}

func TestEachKeyMeetsItsQueriesOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runs, rows := drawRuns(t)
		p, met, covered := Keys(runs, rows+1), map[meeting]int{}, 0
		for i := range p.Items {
			it := p.Words[4+4*i:]
			covered += int(it[1])
			for n := range it[3] {
				tile := p.Words[p.Words[0]+4*(it[2]+n):]
				for query := range tile[1] {
					for key := range min(it[1], query+tile[2]+1) {
						met[meeting{tile[0] + query, 0, it[0] + key}]++
					}
				}
			}
		}
		if covered != rows+1 || !maps.Equal(met, wanted(runs, 1)) {
			t.Fatalf("the plan covers %d rows of %d, or its meetings are not the runs'", covered, rows+1)
		}
	})
}
