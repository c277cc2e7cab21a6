// Package browsertest tests the HTML report in headless Chromium. It is a module
// of its own, so that no user of passtime depends on the browser's driver.
//
// The browser is $PASSTIME_CHROMIUM, or else is found on the PATH. To look at
// the page in both color schemes, for a snapshot of your own:
//
//	go test -run Screenshots -screenshots DIR -snapshot FILE.json
package browsertest
