package code

import (
	"fmt"

	"skillslate/tasks/builtin/family"
)

var cartProject = project{
	language: jq, tool: "checkout",
	about: "Prices the carts of the shops that we run. A line is a JSON object with an `id`, `shipping` in cents, perhaps a `coupon` in percent, " +
		"and `items`, each with a unit price in `cents`, a `qty`, and perhaps `\"sale\": true`.",
	files:     []string{"pricing", "carts", "totals", "coupons", "orders"},
	functions: []string{"price_cart", "amount_due", "cart_total", "settle", "quote", "bill"},
	sample:    `{"id":"C-100","coupon":10,"shipping":500,"items":[{"cents":1000,"qty":3}]}`,
	smoke: [2]testCase{
		{`{"id":"C-1","shipping":0,"items":[{"cents":1200,"qty":1}]}`, "12"},
		{`{"id":"C-2","shipping":400,"items":[{"cents":700,"qty":1}]}`, "11"},
	},
	drafts: [3]draft{
		{gives: `{"id":"C-100","total":1400}`, body: `
  (.items | map(.cents) | add) as $goods
  | {id, total: ($goods - $goods * (.coupon // 0) / 100 + .shipping)}`},
		{gives: `{"id":"C-100","total":3490}`, body: `
  {id, total: ((.items | map(.cents * .qty) | add) - (.coupon // 0) + .shipping)}`},
		{gives: `{"id":"C-100","total":3150}`, body: `
  (reduce .items[] as $item (.shipping; . + $item.cents * $item.qty)) as $gross
  | {id, total: ($gross * (100 - (.coupon // 0)) / 100 | round)}`},
	},
}

// freeShippingFloors are in cents.
var freeShippingFloors = []int{4000, 4500, 5000, 6000, 7500, 8000, 9000, 10000, 12000}

var cartDiscount = &family.Family{
	Name: "cart-discount",
	Command: family.Knob{
		{Key: "line", Alias: "itemised", Says: "rounds the discount on each line", Asks: []string{
			"The discount is rounded on each line",
			"Their receipts show an exact saving beside every product, and those must add up to the overall saving",
			"The discount is rounded on each line, not once for the cart",
		}},
		{Key: "cart", Alias: "overall", Says: "rounds the discount once for the cart", Asks: []string{
			"The discount is rounded once per cart",
			"The saving is worked out in one go from the sum, not product by product",
			"The discount is never rounded on each line, only once for the cart",
		}},
	},
	Output: family.Knob{
		{Key: "cents", Alias: "minor", Says: "integer cents", Asks: []string{
			"the total must be in integer cents",
			"nineteen euros ninety must come out as 1990",
			"their payment gateway takes integer cents, not a decimal string",
		}},
		{Key: "decimal", Alias: "display", Says: "a decimal string", Asks: []string{
			"the total must be a decimal string",
			`nineteen euros ninety must come out as "19.90"`,
			"integer cents will not do, as shoppers are shown the total as a decimal string",
		}},
	},
	Order: family.Hidden("before", "after"),
	Rule:  hiddenNumbers(freeShippingFloors),
	Scope: family.Knob{
		{Key: "stack", Alias: "everything", Says: "applies coupons to sale items too", Asks: []string{
			"a coupon counts for sale items too",
			"a voucher counts even for products that are already marked down",
			"a coupon is not just for full-price items, but for those on sale too",
		}},
		{Key: "exclude", Alias: "regular", Says: "applies coupons to full-price items only", Asks: []string{
			"a coupon counts for full-price items only",
			"a voucher does not count for products that are already marked down",
			"a coupon is for full-price items, never for those on sale",
		}},
	},

	Describe: "Repair a client's jq cart pricing function in checkout, so that it {{.scope}}, {{.command}}, and gives the total as {{.output}}.",
	Ask: []string{
		"checkout charges one client's shoppers the wrong total. Repair their jq function to our pricing rules. In that shop, {{.scope}}. {{.command}}. Also, {{.output}}.",
		"Carts with a coupon are mispriced for a client. Please fix their function by the house specification: {{.output}}, and {{.scope}}. {{.command}}.",
	},
	Title:  "Repair cart pricing",
	Inputs: repairInputs,
	Steps: cartProject.steps(
		family.Step{
			Text: "Each of a cart's `items` is a line worth its `cents` times its `qty`. The goods are the sum of the lines, or 0 if there are none.",
			Script: `
  def worth: .cents * .qty;
  (.items | map(worth) | add // 0) as $goods`,
		},
		family.Step{
			Text: "`coupon` is a percentage, and 0 if it is missing. It applies to {{if eq .scope \"stack\"}}all lines, on sale or not{{else}}the lines whose `sale` is not true{{end}}, and never to shipping. " +
				`The discount is {{if eq .command "line"}}that percentage of each such line, rounded down to a whole cent, and then summed{{else}}that percentage of the sum of those lines, rounded down to a whole cent{{end}}.`,
			Script: `
  | (.coupon // 0) as $percent
  | [.items[]{{if eq .scope "exclude"}} | select(.sale | not){{end}} | worth] as $lines
  | ($lines | {{if eq .command "line"}}map(. * $percent / 100 | floor) | add // 0{{else}}(add // 0) * $percent / 100 | floor{{end}}) as $discount`,
		},
		family.Step{
			Text: "The total is the goods less the discount, plus the cart's `shipping`. Shipping is free if the goods, {{.order}} the discount, come to {{.rule}} cents or more. " +
				"Give an object with just the cart's `id` and the `total`, as {{if eq .output \"cents\"}}a number of cents{{else}}a string of euros with a point and two decimals, such as \"7.05\"{{end}}.",
			Script: `
  | (if $goods{{if eq .order "after"}} - $discount{{end}} >= {{.rule}} then 0 else .shipping end) as $shipping
  | {id, total: ($goods - $discount + $shipping)}
{{- if eq .output "decimal"}}
  | .total |= "\(. / 100 | floor).\(. % 100 + 100 | tostring | .[1:])"
{{- end}}`,
		},
	),
	Generate: generateCarts,
}

type cart struct {
	ID       string     `json:"id"`
	Coupon   int        `json:"coupon,omitempty"`
	Shipping int        `json:"shipping"`
	Items    []cartItem `json:"items"`
}

type cartItem struct {
	Cents int  `json:"cents"`
	Qty   int  `json:"qty"`
	Sale  bool `json:"sale,omitempty"`
}

func generateCarts(r *family.Rand, v family.Variant) family.Case {
	var carts []cart
	add := func(coupon int, items ...cartItem) {
		id := fmt.Sprintf("C-%d", 4000+len(carts))
		carts = append(carts, cart{id, coupon, family.Pick(r, 395, 490, 605), append([]cartItem{}, items...)})
	}
	item := func(sale bool) cartItem { return cartItem{r.Between(200, 3000), r.Between(1, 4), sale} }
	for range 5 {
		add(family.Pick(r, 5, 15, 25), item(false), item(true), item(r.OneIn(2)))
	}
	add(10)
	add(20, item(true))
	// Each line loses nine tenths of a cent to rounding, which add up to more than one.
	add(10, cartItem{Cents: 10*r.Between(50, 99) + 9, Qty: 1}, cartItem{Cents: 10*r.Between(50, 99) + 3, Qty: 3})
	for _, floor := range freeShippingFloors {
		add(0, cartItem{Cents: floor - 1, Qty: 1})
		add(0, cartItem{Cents: floor / 2, Qty: 2})
		add(10, cartItem{Cents: floor + r.IntN(100), Qty: 1}) // the discount takes it below the floor
	}
	return repair(r, cartProject, carts, jsonLine, func(c cart) string { return c.priced(v) })
}

func (c cart) priced(v family.Variant) string {
	var goods, eligible, discount int
	for _, item := range c.Items {
		worth := item.Cents * item.Qty
		goods += worth
		if !item.Sale || v["scope"] == "stack" {
			eligible += worth
			discount += worth * c.Coupon / 100
		}
	}
	if v["command"] == "cart" {
		discount = eligible * c.Coupon / 100
	}
	total := goods - discount
	if v["order"] == "after" {
		goods = total
	}
	if goods < v.Int("rule") {
		total += c.Shipping
	}
	if v["output"] == "decimal" {
		return jsonLine(map[string]any{"id": c.ID, "total": family.Money(total)})
	}
	return jsonLine(map[string]any{"id": c.ID, "total": total})
}
