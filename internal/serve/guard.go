package serve

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/classcheck/classcheck/internal/report/html"
)

// guard wraps a handler so that other sites can neither call it nor show its pages.
// hosts are the names under which it answers, beside localhost and IP addresses.
func guard(hosts []string, handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		setSecurityHeaders(w.Header())
		if err := checkHostAndOrigin(r, hosts); err != nil {
			writeError(w, http.StatusForbidden, err)
			return
		}
		handler.ServeHTTP(w, r)
	})
}

// setSecurityHeaders tells a browser not to keep a response, and not to let other sites frame or load it.
func setSecurityHeaders(header http.Header) {
	header.Set("Content-Security-Policy", html.Policy(true)+"; frame-ancestors 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}

// checkHostAndOrigin returns an error for a request that may come from a page of another site.
func checkHostAndOrigin(r *http.Request, hosts []string) error {
	address := url.URL{Host: r.Host}
	host := strings.ToLower(address.Hostname())
	if !isAllowedHost(host, hosts) {
		return fmt.Errorf("the host %q is not allowed; see --allow-host", host)
	}

	origin := r.Header.Get("Origin")
	isOwnOrigin := strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
	if origin != "" && !isOwnOrigin {
		return fmt.Errorf("requests from %q are not allowed; call this from your portal's server", origin)
	}
	return nil
}

// isAllowedHost reports whether the server answers under a host name. Another site could point a name
// of its own at us (DNS rebinding), but it cannot do that with localhost or an IP address.
func isAllowedHost(host string, hosts []string) bool {
	if host == "localhost" || net.ParseIP(host) != nil {
		return true
	}
	return slices.ContainsFunc(hosts, func(name string) bool { return strings.EqualFold(name, host) })
}
