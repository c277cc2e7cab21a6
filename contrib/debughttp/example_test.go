package debughttp_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/passtime/passtime/contrib/debughttp"
	"github.com/passtime/passtime/registry"
)

func ExampleHandler() {
	timers := registry.New(registry.Options{}) // or registry.Default()
	mux := http.NewServeMux()
	mux.Handle("/debug/passtime/", debughttp.Handler(timers))

	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequest("GET", "/debug/passtime/workers", nil))
	fmt.Print(response.Body)
	// Output: No goroutine has an open span.
}
