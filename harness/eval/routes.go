package eval

import (
	"context"
	"slices"
	"sync"

	"skillslate/tasks"
)

// routes holds the routers' choices, each made once for a task in one order, however many trials need it.
type routes struct{ byKey sync.Map }

type routeKey struct {
	player *Player
	task   *tasks.Task
	draw   int
}

type route struct {
	mu    sync.Mutex
	skill string
}

func (r *routes) of(request Request) *route {
	known, _ := r.byKey.LoadOrStore(routeKey{request.Player, request.Task, request.Draw}, &route{})
	return known.(*route)
}

func (r *routes) choose(ctx context.Context, request Request, candidates []tasks.Entry) (tasks.Entry, error) {
	route := r.of(request)
	route.mu.Lock()
	defer route.mu.Unlock()
	index := slices.IndexFunc(candidates, func(entry tasks.Entry) bool { return entry.ID == route.skill })
	if index < 0 {
		var err error
		if index, err = request.Player.Router.Route(ctx, request.Task.Prompt, candidates); err != nil {
			return tasks.Entry{}, err
		}
		route.skill = candidates[index].ID
	}
	return candidates[index], nil
}
