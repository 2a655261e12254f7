package drift_test

import "testing"

func TestATreeIsReadInTheWayThatFitsBest(t *testing.T) {
	t.Parallel()
	checkCases(t, files{
		"kiln/heat/ramp.go": "", "api/a.go": "", "docs/a.md": "", "Core/Shop.Models/a.cs": "", "Core/Shop.Domain/Orders/a.cs": "", "Core/Shop.Domain/Carts/a.cs": "",
		"web/theme/rules/sizes.ts": "",
	}, []ruleCase{
		{"the repository has a folder's name", "rules", "~~~\nkiln/\n├── api/\n├── docs/\n├── kiln/\n│   └── heat/\n└── fans/\n~~~", "fans/"},
		{"the same name is that folder", "rules", "~~~\nkiln/\n├── heat/\n│   └── ramp.go\n└── fans/\n~~~", "fans/"},
		{"projects lack their prefix", "rules", "~~~\nCore/\n├── Models/\n├── Domain/\n└── Billing/\n~~~", "Billing/"},
		{"a folder is left out", "rules", "~~~\nweb/\n├── sizes.ts\n└── colours.ts\n~~~", "colours.ts"},
		{"an entry says its folder again", "rules", "~~~\nweb/\n  theme/rules/\n    rules/sizes.ts\n~~~", ""},
		{"a layer stands for its project", "rules", "- ~Domain/Orders/~\n- ~Core/Shop.Domain/Carts/~\n- ~Core/Shop.Domain/Bills/~", "Core/Shop.Domain/Bills/"},
	})
}
