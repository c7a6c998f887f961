package score

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/results/record"
)

// missingShards names the shards that have the tasks which a series lacks. They are of the finest division among the folders.
func (t *Tally) missingShards(s *series) (missing []record.Shard) {
	count := slices.MaxFunc(t.shards, func(a, b record.Shard) int { return a.Count - b.Count }).Count
	lacks := make([]bool, min(count, len(s.tasks)))
	for position, outcomes := range s.tasks {
		if outcomes == nil {
			lacks[position%count] = true
		}
	}
	for index, lacking := range lacks {
		if lacking {
			missing = append(missing, record.Shard{Index: index, Count: count})
		}
	}
	return missing
}

func missingFromAny(rows []Row) (names []string) {
	var all []record.Shard
	for _, row := range rows {
		all = append(all, row.MissingShards...)
	}
	slices.SortFunc(all, func(a, b record.Shard) int { return a.Index - b.Index })
	for _, shard := range slices.Compact(all) {
		names = append(names, shard.String())
	}
	return names
}

// shardNotes names what is missing: once if all rows lack the same shards, and otherwise row by row.
func shardNotes(rows []Row) (notes []string) {
	alike := !slices.ContainsFunc(rows, func(r Row) bool { return !slices.Equal(r.MissingShards, rows[0].MissingShards) })
	for _, row := range rows {
		switch {
		case row.MissingShards == nil:
		case alike:
			return []string{fmt.Sprintf("Missing: shard %s.", listShards(row.MissingShards))}
		default:
			notes = append(notes, fmt.Sprintf("Missing for %s under %s: shard %s.", row.Policy, row.Condition, listShards(row.MissingShards)))
		}
	}
	return notes
}

// listShards gives only the ends of a long stretch of shards in a row.
func listShards(shards []record.Shard) string {
	const longestSpelt = 8
	var names []string
	for len(shards) > 0 {
		stretch := 1
		for stretch < len(shards) && shards[stretch].Index == shards[0].Index+stretch {
			stretch++
		}
		if stretch > longestSpelt {
			names, shards = append(names, fmt.Sprintf("%s to %s", shards[0], shards[stretch-1])), shards[stretch:]
		} else {
			names, shards = append(names, shards[0].String()), shards[1:]
		}
	}
	return strings.Join(names, ", ")
}
