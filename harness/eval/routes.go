package eval

import (
	"context"
	"sync"

	"skillslate/harness/policy"
	"skillslate/results/record"
	"skillslate/tasks"
)

// routes holds the routers' and the rerankers' choices, each made once for a task in one order, however many trials need it.
type routes struct{ byKey sync.Map }

type routeKey struct {
	player *Player // nil for the reranker, which all players share
	task   *tasks.Task
	draw   int
}

type route struct {
	mu     sync.Mutex
	choice *record.Offer // empty if the router named no skill
}

func (r *routes) of(request Request) *route {
	key := routeKey{request.Player, request.Task, request.Draw}
	if request.Condition == Reranker {
		key.player = nil
	}
	known, _ := r.byKey.LoadOrStore(key, &route{})
	return known.(*route)
}

func (r *routes) choose(ctx context.Context, request Request, candidates []tasks.Entry) (*record.Offer, error) {
	route := r.of(request)
	route.mu.Lock()
	defer route.mu.Unlock()
	if len(candidates) == 0 {
		return new(record.Offer), nil
	}
	if route.choice == nil {
		router := request.Player.Router
		if request.Condition == Reranker {
			router = request.Player.Reranker
		}
		index, err := router.Route(ctx, request.Task.Prompt, candidates)
		if err != nil {
			return nil, err
		}
		if route.choice = new(record.Offer); index != policy.NoChoice {
			*route.choice = candidates[index].Offer()
		}
	}
	return route.choice, nil
}
