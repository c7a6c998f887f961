package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// refuseWebPages keeps a page in the user's browser from driving the server, whether from its own origin
// or by pointing its own host name at loopback. A key stops the second too, and leaves a proxy free to use any name.
func (s Server) refuseWebPages(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	origins.SetDenyHandler(failf(http.StatusForbidden, "cross_origin", "requests from web pages are refused"))
	return origins.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reached, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		host := (&url.URL{Host: r.Host}).Hostname()
		if s.Key == "" && reached != nil && reached.IP.IsLoopback() && !strings.EqualFold(host, "localhost") && net.ParseIP(host) == nil {
			failf(http.StatusForbidden, "unknown_host", "without a key, the Host must be localhost or an IP address").ServeHTTP(w, r)
			return
		}
		next.ServeHTTP(w, r)
	}))
}

func (s Server) requireKey(next http.Handler) http.Handler {
	if s.Key == "" {
		return next
	}
	want := sha256.Sum256([]byte(s.Key)) // so that the time of a comparison does not tell the key's length
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if got := sha256.Sum256([]byte(key)); !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare(got[:], want[:]) == 0 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			failf(http.StatusUnauthorized, "invalid_api_key", "the key is missing or wrong").ServeHTTP(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// limit refuses a request while so many are under way. It comes before the body is read, and so bounds memory too.
func limit(most int, next http.Handler) http.Handler {
	places := make(chan struct{}, most)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("Retry-After", "1")
			failf(http.StatusTooManyRequests, "rate_limit_exceeded", "the server is at its limit of requests at once, %d", most).ServeHTTP(w, r)
		}
	})
}
