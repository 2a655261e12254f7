package bench

import (
	"fmt"
	"slices"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/orchestrator/flows"
)

// coder reads, writes the change, finds by the tests that it forgot the tax,
// mends that, and submits.
func (w Workload) coder(change map[string]string) agenttest.Attempt {
	edit, runTests := agenttest.Edit, agenttest.Shell("node --test "+testFile)
	return slices.Concat(agenttest.Attempt{
		read(testFile),
		read("src/checkout.js"),
		together(read("src/money.js"), read("src/errors.js")),
		together(read("src/cart.js"), read("src/catalog.js")),
		grep(`checkout\(|taxOn\(`),
		agenttest.Write("src/coupons.js", change["src/coupons.js"]),
		edit("src/money.js", "module.exports = { sum, percentOf, format };\n", spread),
		agenttest.Write("src/discount.js", change["src/discount.js"]),
		edit("src/checkout.js", "const { sum }", "const { redeemable } = require('./coupons');\nconst { applyCoupon } = require('./discount');\nconst { sum }"),
		edit("src/checkout.js", oldCheckout, newCheckout),
		read("src/receipt.js"),
		edit("src/receipt.js", oldReceipt, newReceipt),
		runTests,
		read("src/tax.js"),
		edit("src/tax.js", oldTax, newTax),
		runTests,
		read("README.md"),
		edit("README.md", "## Errors\n", readme),
	}, dithering(w.coderTurns()-CoderTurns), agenttest.Attempt{
		agenttest.Shell("node --test"),
		agenttest.Submit(flows.Change{Summary: "`checkout` takes a code and applies it as the plan says. src/coupons.js decides whether a code can be used, " +
			"src/discount.js what it takes off, and `spread` in src/money.js shares a fixed amount. Tax is on the reduced lines. The README covers it. All nine tests pass."}),
	})
}

// mending answers the objection.
func mending() agenttest.Attempt {
	const anchor = "  const unknown = "
	return agenttest.Attempt{
		read("src/coupons.js"),
		agenttest.Edit("src/coupons.js", anchor, "  if (only !== undefined && !Array.isArray(only)) {\n    return 'its categories must be a list';\n  }\n"+anchor),
		agenttest.Shell("node --test"),
		agenttest.Submit(flows.Change{Summary: "`checkout` takes a code and applies it as the plan says, with tax on the reduced lines. " +
			"A definition whose `only` is not a list is now refused by name. All nine tests pass."}),
	}
}

// dithering returns n turns that search, add a comment, read it and take it out.
func dithering(n int) (turns agenttest.Attempt) {
	const anchor = "const KINDS"
	for i := 0; len(turns) < n; i++ {
		comment := fmt.Sprintf("// Thought %d.\n", i)
		if turns = append(turns, grep(fmt.Sprintf(`percentOf\(|Thought %d`, i))); n-len(turns) >= 3 {
			turns = append(turns,
				agenttest.Edit("src/coupons.js", anchor, comment+anchor),
				agenttest.Call("read_file", agenttest.Args{"path": "src/coupons.js", "to": 30}),
				agenttest.Edit("src/coupons.js", comment, ""))
		}
	}
	return turns
}

const spread = `/**
 * Returns an amount in shares that follow the weights and add up to it exactly.
 * The cents that are left over go to the largest remainders.
 */
function spread(cents, weights) {
  const whole = sum(weights);
  if (whole === 0) {
    return weights.map(() => 0);
  }
  const shares = weights.map((weight) => Math.floor((cents * weight) / whole));
  const byRemainder = weights
    .map((weight, index) => ({ index, remainder: (cents * weight) % whole }))
    .sort((a, b) => b.remainder - a.remainder || a.index - b.index);
  for (const { index } of byRemainder.slice(0, cents - sum(shares))) {
    shares[index] += 1;
  }
  return shares;
}

module.exports = { sum, percentOf, format, spread };
`

const oldCheckout = `/** Prices a cart. All amounts are in cents, and prices are before tax. */
function checkout({ items, country }) {
  const lines = linesOf(items);
  const subtotal = sum(lines.map((line) => line.amount));
  const shipping = shippingFor(lines, country);
  const tax = taxOn(lines, shipping, country);
  return { lines, subtotal, shipping, tax, total: subtotal + shipping + tax };
`

const newCheckout = `/**
 * Prices a cart. All amounts are in cents, and prices are before tax. Shipping
 * and a coupon's minimum go by the subtotal before any discount.
 */
function checkout({ items, country, code }, { coupons = new Map(), today } = {}) {
  const listed = linesOf(items);
  const subtotal = sum(listed.map((line) => line.amount));
  const coupon = code ? redeemable(coupons, code, { lines: listed, subtotal, today }) : undefined;
  const { lines, discount, shipping, saved } = applyCoupon(coupon, listed, shippingFor(listed, country));
  const tax = taxOn(lines, shipping, country);
  const order = { lines, subtotal, discount, shipping, tax, total: subtotal - discount + shipping + tax };
  if (coupon) {
    order.coupon = { code: coupon.code, saved };
  }
  return order;
`

const oldReceipt = `  rows.push(row('Shipping', order.shipping), row('Tax', order.tax), row('Total', order.total));
`

const newReceipt = `  if (order.discount > 0) {
    rows.push(row('Discount', -order.discount));
  }
` + oldReceipt + "  if (order.coupon) {\n    rows.push('', `${order.coupon.code} saved you ${format(order.coupon.saved)}.`);\n  }\n"

const oldTax = `  const onLines = lines.map((line) => percentOf(line.amount, REDUCED.has(line.category) ? reduced : standard));
`

const newTax = `  const onLines = lines.map((line) => {
    const rate = REDUCED.has(line.category) ? reduced : standard;
    return percentOf(line.amount - line.discount, rate);
  });
`

const readme = `## Coupons

    const coupons = couponBook([{ code: 'SPRING10', kind: 'percent', value: 10 }]);
    checkout({ items, country: 'DE', code: 'spring10' }, { coupons, today: '2030-04-01' });

| Field | Meaning |
|---|---|
| code | 4 to 20 letters or digits. Case, spaces and dashes do not count |
| kind | percent, fixed or free-shipping |
| value | The percentage, or the amount in cents |
| from, until | The first and the last day |
| minimum | The least subtotal, before the discount |
| limit, used | How often it may be used, and has been. The caller counts |
| only | The categories that it is for |

The order and each line then have a discount, and the order has the code and all that it saved.

A code that cannot be used is refused as one of these:

- unknown-coupon
- coupon-not-yet
- coupon-expired
- coupon-used-up
- coupon-minimum
- coupon-not-for-these

## Errors
`
