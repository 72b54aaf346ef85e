package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"myriad/internal/devcluster/host"
	"myriad/internal/testbed"
	"myriad/webapp/api"
	"myriad/webapp/dashboard"
)

func TestAnOperatorSignsInAndFlexesFromTheDashboard(t *testing.T) {
	page := openBrowser(t)
	bed := testbed.Start(t, testbed.Options{Agents: 1})
	scheduler := bed.StartScheduler("dashboard", testbed.Settings{"rebalancer": false})

	t.Log("The form takes only the right token, and so does a link, which leaves no trace.")
	page.load(chromedp.Navigate(scheduler.URL))
	page.signIn("wrong")
	page.expectText("#sign-in [role=alert]", "refused the token")
	page.signIn(scheduler.Token)
	page.click("#sign-out")
	page.expectCount("#sign-in", 1)
	page.load(chromedp.Navigate("about:blank"))
	page.load(chromedp.Navigate(scheduler.URL + "/#token=" + scheduler.Token))
	page.expect(`address => location.href === address`, scheduler.URL+"/")
	page.load(chromedp.Reload())
	page.expectCount("#mesos .good, #yarn .good, #store .good", 3)
	page.expectText("#nodes", "No nodes")

	t.Log("A refusal appears on the page, and a node that waits says why.")
	page.fill("[name=profile]", "medium")
	page.expectText("#cost", "4.4 cpus")
	page.fill("[name=constraint]", "no operator")
	page.click("#flex-up")
	page.expectText("#outcome .bad", "LIKE")
	page.fill("[name=constraint]", "rack UNIQUE\n\nhostname LIKE nowhere\n")
	page.fill("[name=strategy]", "spread")
	page.click("#flex-up")
	page.expectText("#nodes [data-state=pending] .reason", "needs 4.4 cpus, 5376 MB and 4 ports; 1 agent tried: 1 not meeting `hostname LIKE nowhere`")
	page.expectText("#nodes [data-state=pending]", "rack UNIQUE")
	page.click("#flex-down")
	page.click("#confirm")
	page.expectText("#nodes", "No nodes")

	t.Log("A flexup ends in a NodeManager, which the page still shows after a restart.")
	page.fill("[name=constraint]", "")
	page.click("#flex-up")
	node := scheduler.AwaitActive(1)[0]
	page.expectText("#nodes [data-state=active]", node.Host)
	page.expectText("#capacity", "4 vcores, 4,096 MB")
	scheduler.Stop()
	page.expectCount("#outage", 1)
	scheduler.Start()
	page.expectCount("#outage", 0)
	page.expectText("#nodes [data-state=active]", node.ID)

	t.Log("A flexdown needs confirming, a drain can be cancelled, and force does not wait for work.")
	bed.StartSleep()
	page.click("#flex-down")
	page.click("#cancel")
	page.expectCount("dialog", 0)
	if nodes := scheduler.Status().Nodes; len(nodes) != 1 || nodes[0].Leaving {
		t.Fatalf("a cancelled flexdown left %+v", nodes)
	}
	page.click("#nodes .drain")
	page.fill("[name=deadline]", "30")
	page.click("#confirm")
	page.expectText("#nodes [data-state=draining] .reason", "stops by")
	page.click("#nodes .keep")
	page.expectCount("#nodes [data-state=active]", 1)
	page.expectText("#events", "cancelled the drain")
	page.click("#flex-down")
	page.click("[name=force]")
	page.click("#confirm")
	page.expectText("#ended", node.ID)
	bed.AwaitNothingLeft()

	t.Log("An elastic node shows its leases.")
	page.fill("[name=profile]", "zero")
	page.click("#flex-up")
	scheduler.AwaitActive(1)
	bed.StartSleep()
	page.expectText("#nodes [data-state=active]", "1 lease")
	page.expectText("#demand", "0 pending containers")
}

// No machine runs 5,000 NodeManagers, so here the API alone is made up.
func TestTheDashboardKeepsUpWithALargeClusterThatNeedsNoToken(t *testing.T) {
	const markup = `<img src=x onerror="document.title='run'">`
	nodes := make([]api.Node, 5000)
	for i := range nodes {
		nodes[i] = api.Node{ID: fmt.Sprint("n", i), Profile: "small", State: "active", Since: time.Now(), Host: fmt.Sprint("host-", i), VCores: 2, MemMB: 2048}
	}
	nodes[4999].State, nodes[4999].Reason = "unreachable", markup

	var down atomic.Bool
	mux := http.NewServeMux()
	mux.Handle("/", dashboard.Handler())
	mux.HandleFunc("/api/v1/status", func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		_ = json.NewEncoder(w).Encode(api.Status{Revision: time.Now().String(), Nodes: nodes, Schedulers: []string{"http://a", "http://b"}})
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	page := openBrowser(t)
	page.load(chromedp.Navigate(server.URL))
	page.expectText("#nodes .counts", "4,999 active")
	page.expectText("#capacity", "9,998 vcores")
	page.expectText("#store", "http://a leads, with 1 standby")
	page.expectText("#nodes tbody tr:first-child", markup)
	page.expectCount("#nodes tbody tr", 50)
	page.expectCount("#sign-in, #sign-out, #nodes img", 0)

	page.click("#nodes nav button:last-child")
	page.expectText("#nodes nav", "51–100 of 5,000")
	page.fill("[name=filter]", "HOST-4321 small")
	page.expectCount("#nodes tbody tr", 1)

	down.Store(true)
	page.expectText("#outage", "may be out of date")
	page.expectText("#nodes tbody", "n4321")
	down.Store(false)
	page.expectCount("#outage", 0)
}

// browserPage is a tab of a real Chromium, whose failures end the test.
type browserPage struct {
	t   *testing.T
	ctx context.Context
}

// openBrowser also fails the test on an uncaught exception or a breach of the
// page's security policy.
func openBrowser(t *testing.T) browserPage {
	t.Helper()
	ctx, closeBrowser := chromedp.NewContext(context.Background(), chromedp.WithAllocatorOptions(
		chromedp.DisableGPU,
		chromedp.WindowSize(1280, 900),
		chromedp.StartTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true),
		// Chromium would otherwise look up its maker's hosts.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	))
	t.Cleanup(closeBrowser)
	if err := chromedp.Do(ctx); errors.Is(err, exec.ErrNotFound) && os.Getenv("CI") == "" {
		t.Skip("Chromium is not on PATH; install it (apt-get install chromium)")
	} else if err != nil {
		t.Fatalf("start Chromium: %v", err)
	}

	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err == nil && (message.IsException() || message.Source == "security") {
				t.Errorf("the browser's console says: %s", message)
			}
		}
	}()
	t.Cleanup(func() {
		// A browser that is killed leaves helpers writing to its profile.
		_ = chromedp.Cancel(ctx)
		<-read
	})
	return browserPage{t, ctx}
}

func (p browserPage) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, testbed.Patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
		p.t.Fatalf("%v; the page says:\n%s", err, strings.TrimSpace(text))
	}
}

// load waits for the new document itself: chromedp may return on the load event of the one before.
func (p browserPage) load(navigation chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	p.expect(`() => window.replaced = true`)
	p.do(navigation)
	p.expect(`() => !window.replaced && document.readyState === "complete"`)
}

func (p browserPage) click(selector chromedp.CSS) {
	p.t.Helper()
	p.do(chromedp.Click(selector))
}

func (p browserPage) fill(selector chromedp.CSS, text string) {
	p.t.Helper()
	p.do(chromedp.SetValue(selector, text))
}

func (p browserPage) signIn(token string) {
	p.t.Helper()
	p.do(chromedp.SendKeys(chromedp.CSS("[name=token]"), token+kb.Enter))
}

// expect waits until a JavaScript function of args returns true. It asks from
// outside the page, as a poll within ends with its document.
func (p browserPage) expect(function string, args ...any) {
	p.t.Helper()
	list, err := json.Marshal(append([]any{}, args...))
	testbed.Check(p.t, err)
	call := fmt.Sprintf("!!(%s)(...%s)", function, list)
	p.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		var obstacle error
		if err := host.Poll(ctx, func() (holds bool) {
			holds, obstacle = chromedp.Run(ctx, chromedp.Evaluate[bool](call))
			return holds
		}); err != nil {
			return errors.Join(fmt.Errorf("waiting for %s: %w", call, err), obstacle)
		}
		return nil
	}))
}

func (p browserPage) expectText(selector, text string) {
	p.t.Helper()
	p.expect(`(selector, text) => document.querySelector(selector)?.innerText.includes(text)`, selector, text)
}

func (p browserPage) expectCount(selector string, count int) {
	p.t.Helper()
	p.expect(`(selector, count) => document.querySelectorAll(selector).length === count`, selector, count)
}
