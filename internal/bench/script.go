package bench

import (
	"fmt"
	"slices"
	"time"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/orchestrator/flows"
)

const testFile = "test/coupons.test.js"

var (
	read     = agenttest.Read
	together = agenttest.Together
)

func grep(pattern string) agenttest.Turn {
	return agenttest.Call("grep", agenttest.Args{"pattern": pattern})
}

func list(glob string) agenttest.Turn {
	return agenttest.Call("list_files", agenttest.Args{"glob": glob})
}

// Script returns what each agent of deliver replies. A reviewer of the code has
// five turns, and one of the plan three.
func (w Workload) Script() agenttest.Script {
	change := filesOf("change")
	attempts := map[string]agenttest.Attempt{
		"analyzer": {together(list("src"), grep("(?i)coupon|discount")), read("src/checkout.js"), agenttest.Submit(analysis)},
		"planner": {
			together(read("src/checkout.js"), read("src/tax.js"), read("src/money.js")),
			together(read("src/cart.js"), read("src/shipping.js"), read("src/receipt.js")),
			grep(`checkout\(|taxOn\(`), read("test/checkout.test.js"), agenttest.Submit(plan()),
		},
		"plan-requirements":    reviews(read("src/checkout.js"), read("src/tax.js")),
		"plan-feasibility":     reviews(together(read("src/checkout.js"), read("src/money.js")), read("test/checkout.test.js")),
		"plan-scope":           reviews(grep(`percentOf|function `), read("src/money.js")),
		"plan-devils-advocate": reviews(read("src/shipping.js"), read("src/tax.js")),
		"test-writer": {
			read("test/checkout.test.js"), together(read("src/catalog.js"), read("src/tax.js"), read("src/shipping.js")),
			agenttest.Write(testFile, change[testFile]), agenttest.Shell("node --test " + testFile), agenttest.Submit(tests()),
		},
		"coder":                  w.coder(change),
		"review-correctness":     reviews(read("src/money.js"), read("src/tax.js"), grep(`\.discount`), read("src/cart.js")),
		"review-architecture":    reviews(list("src"), grep(`require\('\./`), read("src/checkout.js"), read("src/catalog.js")),
		"review-performance":     reviews(grep(`categories\(`), read("src/catalog.js"), read("src/cart.js"), grep(`couponBook\(`)),
		"review-errors":          reviews(read("src/errors.js"), grep(`throw new`), read("src/checkout.js"), read("src/tax.js")),
		"review-integration":     reviews(grep(`checkout\(|taxOn\(`), read("test/checkout.test.js"), read("src/receipt.js"), read("README.md")),
		"review-security":        reviews(grep(`\bused\b|\blimit\b`), read("src/checkout.js"), read("src/cart.js"), read("src/receipt.js")),
		"review-quality":         reviews(read("src/money.js"), grep(`^function `), read("test/checkout.test.js"), read("README.md")),
		"review-devils-advocate": reviews(read("src/shipping.js"), read("src/checkout.js"), grep(`FREE_FROM|\.shipping`), read("src/receipt.js")),
		"pr-create": {agenttest.Submit(flows.Description{
			Title: "Accept coupon codes at checkout",
			Summary: "`checkout` now takes one code, for a percentage, a fixed amount or free shipping, and refuses one that cannot be used with the reason. " +
				"Each line carries its discount, and is taxed on what is left. Counting a code's uses is left to the caller.",
		})},
	}
	script := agenttest.Script{}
	for name, attempt := range attempts {
		script[name] = []agenttest.Attempt{w.delayed(attempt)}
	}
	if w.SecondRound {
		sound := attempts["review-errors"]
		blocks := append(slices.Clone(sound[:len(sound)-1]), agenttest.Submit(objection))
		script["review-errors"] = []agenttest.Attempt{w.delayed(blocks), w.delayed(sound)}
		script["coder"] = append(script["coder"], w.delayed(mending()))
	}
	return script
}

var objection = gate.Review{Summary: "One failure gives no useful message.", Findings: handoff.Findings{
	handoff.Blockf("If `only` is a string, `filter` throws a TypeError that does not name the coupon. Refuse it as the other fields are.").At("src/coupons.js", 39),
}}

func (w Workload) delayed(attempt agenttest.Attempt) agenttest.Attempt {
	attempt = slices.Clone(attempt)
	for i, turn := range attempt {
		attempt[i] = agenttest.Func(func(agenttest.Request) agenttest.Turn {
			time.Sleep(w.Delay)
			return turn
		})
	}
	return attempt
}

func reviews(looks ...agenttest.Turn) agenttest.Attempt {
	return append(looks, agenttest.Submit(gate.Review{Summary: "I read the work and the code around it, and found nothing to mend.", Findings: handoff.Findings{}}))
}

var analysis = flows.Analysis{
	Verdict: flows.Proceed,
	Summary: "The item asks for one coupon code an order. Nothing handles codes yet. `checkout` in src/checkout.js prices the lines from src/cart.js, " +
		"adds shipping and calls `taxOn`, which rounds each line by itself; src/receipt.js prints the result, and test/checkout.test.js covers both. " +
		"I assume that the caller stores the coupons and counts their uses, since the modules are pure.",
}

// criteria holds the text, the scenario and the test of each.
var criteria = [][3]string{
	{"A percentage code reduces the lines that it is for, and the tax follows.", "Two mugs, a book and tea to DE with SPRING10: discounts 250, 240 and 69, tax 715, total 6236. READ25 takes 600 off the book alone.", "a percentage reduces its lines and their tax"},
	{"A fixed code is spread to the cent, and never exceeds the lines.", "TENOFF gives 447, 429 and 124. BIGGIFT, of 9000, gives 2500, 2400 and 690.", "a fixed amount is spread to the cent"},
	{"A free-shipping code removes the shipping charge and nothing else.", "SHIPFREE leaves shipping 0, no discount on any line, and a saving of 490.", "free shipping removes only the shipping"},
	{"A code that cannot be used is refused, with the reason.", "Each case throws its ShopError: unknown-coupon, coupon-not-yet, coupon-expired, coupon-used-up, coupon-minimum, coupon-not-for-these. The last day still counts.", "a code that cannot be used is refused with the reason"},
	{"The receipt names the code and what it saved.", `With TENOFF it has a row "Discount -10.00" and ends "TENOFF saved you 10.00."; with no code it has neither.`, "the receipt names the code and the saving"},
}

func criterionID(i int) string { return fmt.Sprintf("AC-%03d", i+1) }

func plan() flows.Plan {
	p := flows.Plan{
		Summary: "`couponBook(definitions)` in src/coupons.js checks definitions `{code, kind, value, from, until, minimum, limit, used, only}` and returns them by code. " +
			"`checkout({items, country, code}, {coupons, today})` looks the code up, ignoring case, spaces and dashes, and returns `discount`, " +
			"a `discount` on each line, and `coupon: {code, saved}`. A fixed amount is spread by largest remainder, in src/money.js, where all rounding is. " +
			"The minimum and the threshold for free shipping are compared with the subtotal before the discount. Counting uses is left to the caller.",
		Changes: []flows.PlannedChange{
			{Path: "src/coupons.js", Why: "definitions, and whether a code can be used"},
			{Path: "src/discount.js", Why: "what a coupon takes off"},
			{Path: "src/money.js", Why: "spreading an amount"},
			{Path: "src/checkout.js", Why: "take the code and apply it"},
			{Path: "src/tax.js", Why: "tax the reduced amounts"},
			{Path: "src/receipt.js", Why: "show the code and the saving"},
			{Path: "README.md", Why: "the new arguments, fields and errors"},
			{Path: testFile, Why: "the criteria's tests"},
		},
	}
	for i, c := range criteria {
		p.Criteria = append(p.Criteria, flows.Criterion{ID: criterionID(i), Text: c[0], Scenario: c[1], Proof: check.ByTest})
	}
	return p
}

func tests() (written flows.Tests) {
	for i, c := range criteria {
		written.Tests = append(written.Tests, check.Test{Criterion: criterionID(i), File: testFile, Name: c[2]})
	}
	return written
}
