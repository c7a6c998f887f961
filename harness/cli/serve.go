package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"skillslate/harness/serve"
	"skillslate/trainer/shipped"
)

type serveFlags struct {
	device                      deviceFlags
	shape                       promptFlags
	policy, listen, keyVariable string
	noKey                       bool
	maxRequests                 int
}

func serveCommand() *cobra.Command {
	f := serveFlags{maxRequests: 64}
	cmd := &cobra.Command{
		Use: "serve", Short: "Serve a local model as an OpenAI-compatible endpoint", Args: operands(0, 0),
		Example: "  harness serve --policy " + shipped.Start + " --listen 127.0.0.1:8000",
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.policy, "policy", shipped.Start, localPolicies)
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8000", "the address, as `HOST:PORT`; port 0 takes a free one")
	flags.StringVar(&f.keyVariable, "key-env", "", "the environment `VARIABLE` with the key that clients must send")
	flags.BoolVar(&f.noKey, "no-key", false, "listen beyond loopback without a key, open to all who can reach the address")
	flags.Var(within(&f.maxRequests, 1, 4096), "max-requests", "under way at once; more get status 429")
	f.shape.register(cmd)
	f.device.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("key-env", "no-key")
	return cmd
}

// key returns what clients must send to that address, if anything.
func (f *serveFlags) key(address *net.TCPAddr) (string, error) {
	key := strings.TrimSpace(os.Getenv(f.keyVariable))
	switch {
	case key == "" && f.keyVariable != "":
		return "", errors.New("--key-env takes the name of a variable, and that one is empty or not set") // it may be the key itself
	case key == "" && !f.noKey && !address.IP.IsLoopback():
		return "", fmt.Errorf("--listen %s is beyond loopback: give a key with --key-env VARIABLE, or say --no-key", f.listen)
	}
	return key, nil
}

func (f *serveFlags) run(ctx context.Context) error {
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	key, err := f.key(address)
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", address) // before the model, which may take minutes to fetch
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()
	f.device.announced = true
	loaded, err := f.device.loadPolicy(ctx, f.policy, f.shape)
	if errors.Is(err, errNoModel) {
		return fmt.Errorf("no model %q: use %s", withoutAddress(f.policy), localPolicies)
	} else if err != nil {
		return err
	}
	logf("serving %s at http://%s/v1 on %s", f.policy, listener.Addr(), loaded.Device)
	return serve.Server{Model: serve.Local(loaded.policy), Name: f.policy, Key: key, MaxRequests: f.maxRequests, Logf: logf}.Serve(ctx, listener)
}
