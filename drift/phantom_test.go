package drift_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lockflight/lockflight/drift"
	"github.com/lockflight/lockflight/internal/testenv"
)

// shop is a repository in several languages, from which some things have been removed.
func shop(t *testing.T) string {
	dir := testenv.Repo(t, files{
		".gitignore":                   "dist/\n/web/cache/*\n*.gen.ts\n",
		"go.mod":                       "module example.org/shop\n\nrequire example.org/cloud/sdk/auth v1.0.0\n",
		"cart/cart.go":                 "package cart\n\nfunc NewCart() {}\n\nfunc FlushQuota(n int) {}\n",
		"cart/tax/rates.go":            "package tax\n",
		"Makefile":                     "include mk/*.mk\nSTEPS = alpha beta\nbuild test:\n\ttrue\n$(STEPS):\n\ttrue\nimage-%:\n\ttrue\n",
		"mk/db.mk":                     "migrate:\n\ttrue\n",
		"justfile":                     "fmt:\n  true\n",
		"web/package.json":             `{"name": "@shop/web", "scripts": {"dev": "vite"}, "dependencies": {"zod": "^3", "moment": "^2"}}`,
		"web/tsconfig.json":            "{ // paths\n\"compilerOptions\": {\"paths\": {\"@/*\": [\"./src/*\"]}}}",
		"web/src/api/client.ts":        "export class ApiClient {}\n",
		"web/src/old-client.ts":        "export class LegacyClient {}\nconst a = useQueryClient();\n",
		"src/Shop/Shop.csproj":         `<Project><PackageReference Include="Quartz.AspNetCore" /></Project>`,
		"src/Shop/Orders/OrderBook.cs": "namespace Shop.Orders;\npublic class OrderBook {}\n",
		"src/Shop/Stored Procs/a.sql":  "",
		"ledger/__init__.py":           "",
		"ledger/books.py":              "def post_entry(): pass\n",
		"pyproject.toml":               "[project]\ndependencies = [\"python-dateutil>=2\"]\n",
		"pom.xml":                      "<dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId></dependency>",
		"jvm/org/shop/pay/Payer.java":  "package org.shop.pay;\npublic class Payer {}\n",
		"web/(shop)/[id]/page.tsx":     "",
		"tests/test_books.py":          "",
		"docs/guide.md":                "FlushQuota and LegacyClient are fine.\n",
	})
	commit(t, dir, files{
		"cart/cart.go":     "package cart\n\nfunc NewCart() {}\n",
		"web/package.json": `{"name": "@shop/web", "scripts": {"dev": "vite"}, "dependencies": {"zod": "^3"}}`,
	}, "rm", "-q", "web/src/old-client.ts", "cart/tax/rates.go")
	return dir
}

// Each case is a rule's text, in which ~ is a backtick, and what is stale in it.
var phantomCases = [][2]string{
	{"Rates live in ~cart/tax/rates.go~.", "cart/tax/rates.go"},
	{"The client is ~old-client.ts~.", "old-client.ts"},
	{"Look at cart/pricing.go first.", "cart/pricing.go"},
	{"Open ~cart\\tax\\rates.go:12~.", "cart/tax/rates.go"},
	{"Read [the plan](../../../docs/plan.md#top) and [the guide](mdc:docs/guide.md).", "../../../docs/plan.md"},
	{"See ~HOOKS.md~ for the protocol.", "HOOKS.md"},
	{"~~~sh\npytest tests/ledger/ tests/test_books.py::test_a # and tests/else/\n~~~", "tests/ledger/"},
	{"~~~sh\ncd web && node src/seed.js src/api/client.ts\n~~~", "src/seed.js"},
	{"~~~\nshop/\n├── src/Shop/\n│   └── Orders/\n│       ├── OrderBook.cs\n│       └── Refund.cs  # money back\n└── ledger/\n~~~", "Refund.cs"},
	{"~~~\nweb/\n  src/\n    hooks/\n      useCart.ts\n    ...\n~~~", "hooks/"},
	{"It is ~web/(shop)/[id]/Cart.tsx~, like ~web/[area]/Cart.tsx~.", "web/(shop)/[id]/Cart.tsx"},
	{"Run ~make seed-db~, ~make -j4 migrate V=1~, ~make beta~ and ~make image-web~.", "seed-db"},
	{"Run ~npm run check:types~, ~pnpm --filter web dev~, ~yarn add zod~, ~just fmt~ and ~just ship~.", "check:types ship"},
	{"Libraries: **Dapper**, **Quartz**, **Zod**, **dateutil**", "Dapper"},
	{"## Stack\n- Dates with **moment**, on **PostgreSQL**", "moment"},
	{"## Dependencies\n- ~example.org/cloud/sdk~\n- ~example.org/queue~\n- ~org.slf4j:slf4j-api~\n- ~org.junit:junit-api~", "example.org/queue org.junit:junit-api"},
	{"~FlushQuota()~ must return the pool. Extend ~LegacyClient<T>~.", "FlushQuota LegacyClient"},
	{"Use ~LegacyClient~, not ~FlushQuota~.", "LegacyClient"},
	{"~~~\ncart/\n└── tax/rates.go# the table\n~~~\n~~~go\n// Example: web/src/old-client.ts - abridged\n~~~", "tax/rates.go web/src/old-client.ts"},
	{"~~~go\nimport (\n\t\"strings\"\n\t\"example.org/shop/cart\"\n\t\"example.org/shop/stock\"\n)\ncart.NewCart()\ncart.Empty(strings.Builder{})\n~~~", "example.org/shop/stock Empty"},
	{"~~~ts\nimport { ApiClient,\n  ApiPool } from '@/api/client'\nimport { z } from 'zod'\nimport { a } from '../api/retry.js'\nimport b from '@/store'\n~~~", "ApiPool ../api/retry.js @/store"},
	{"~~~python\nfrom ledger.books import post_entry, void_entry\nfrom ledger import books\nfrom ledger.audit import x\nfrom os.path import join\n~~~", "void_entry ledger.audit"},
	{"~~~csharp\nusing System.Text;\nusing Shop.Orders;\nusing static Shop.Orders.OrderBook;\nusing Shop.Refunds;\nnew LegacyClient();\n~~~", "Shop.Refunds"},
	{"~~~ts\nnew LegacyClient();\n~~~", "LegacyClient"},
	{"~~~yaml\nsteps:\n  - run: make seed-db\n  - script: |\n      make build\n      ./cart/seed.sh\n    name: make tea\n~~~", "seed-db ./cart/seed.sh"},
	{"| ~@hooks/*~ | ~web/src/hooks/*~ |\n| ~@api/*~ | ~web/src/api/*~ |", "web/src/hooks/"},
	{"Call ~.FlushQuota()~ last. The rest is in old-client.ts, on Node.js.", "FlushQuota old-client.ts"},
	{"~~~java\nimport org.shop.pay.Payer;\nimport org.shop.pay.Payee;\nimport org.slf4j.Logger;\n~~~", "org.shop.pay.Payee"},

	{"Use ~strings.Builder~, ~IHostedService~ and ~useQueryClient~. Set ~KILN_TOKEN~, and call ~search_tickets~.", ""},
	{"It is in ~$HOME/docs/a.md~, ~../../../../kiln-docs/a.md~, ~/etc/kiln/a.conf~ or https://example.org/docs/a.md.", ""},
	{"A client/server or web/mobile split; ~hotfix/*~, ~acme/kiln~, ~/v2/orders~, ~/ship~, ~react/jsx-key~, ~.spec.ts~, ~Brewfile.lock~.", ""},
	{"Use ~web/{Area}/~, ~docs/<name>.sql~, ~docs/NNNN-title.md~ and ~tests/test_thing.py~.", ""},
	{"The build fills ~web/dist/~, ~web/cache/a.bin~ and ~web/src/api.gen.ts~.", ""},
	{"Never call ~LegacyClient.Now~. ~cart/tax/rates.go~ was removed.", ""},
	{"Diagrams belong in ~docs/figs/~.\n\nCreate it when needed.", ""},
	{"It is ~Orders/~, ~api/client~, ~client.js~, ~./cart/...~, ~web/src/api/client.ApiClient~ or ~src/Shop/Stored Procs/a.sql~.", ""},
	{"~~~\n$HOME/.kiln/\n└── docs/\n    └── a.md\n~~~\n~~~sh\nmkdir docs/x.d\nls docs/x.d/a.md > docs/out.txt\ngit checkout docs/next.1\n~~~", ""},
	{"~~~ts\n// Bad\nnew LegacyClient()\n~~~\n~~~go\nfunc FlushQuota() {}\nFlushQuota()\n~~~", ""},
	{"<!-- ~cart/tax/rates.go~ -->\n~cart/tax/rates.go~ <!-- drift:ignore -->\n<!-- drift:ignore -->\n~~~sh\nmake gone\n~~~", ""},
	{"<!-- drift:ignore-file -->\n\nText.\n\n~cart/tax/rates.go~", ""},
	{"Write ~<!-- drift:ignore -->~ beside ~cart/tax/rates.go~ to hide it, as in ~cart/tax/rates.go~.", "cart/tax/rates.go"},
}

func TestPhantomsAndLookAlikes(t *testing.T) {
	t.Parallel()
	dir, name := shop(t), func(i int) string {
		if strings.Contains(phantomCases[i][0], "import ") {
			return fmt.Sprintf(".claude/skills/case-%d/SKILL.md", i)
		}
		return fmt.Sprintf(".claude/rules/case-%d/rule.md", i)
	}
	for i, c := range phantomCases {
		testenv.Write(t, dir, files{name(i): fmt.Sprintf("---\nname: case-%d\ndescription: A case.\n---\n%s\n", i, strings.ReplaceAll(c[0], "~", "`"))})
	}
	found := map[string][]string{}
	for _, f := range scan(t, dir, nil).Findings {
		found[f.File] = append(found[f.File], f.Reference)
	}
	for i, c := range phantomCases {
		assert.Equal(t, c[1], strings.Join(found[name(i)], " "), c[0])
	}
}

func TestEveryKindOfContextFileIsRead(t *testing.T) {
	t.Parallel()
	all := files{"src/a.go": "", ".gitignore": "CLAUDE.local.md\n", "CLAUDE.md": "@docs/more.md\n", "README.md": "`src/gone.go`", "testdata/AGENTS.md": "`src/gone.go`"}
	var want []string
	for _, name := range []string{
		".claude/agents/a.md", ".claude/rules/a.md", ".cursor/rules/a.mdc", ".github/copilot-instructions.md", ".github/instructions/a.instructions.md",
		".github/memorybank/a.md", ".github/skills/a/SKILL.md", ".github/skills/a/more.md", "AGENTS.md", "CLAUDE.local.md", "docs/kb/a.md", "docs/more.md", "src/AGENTS.md",
	} {
		all[name], want = "---\nname: a\ndescription: "+name+"\n---\n`src/gone.go`\n", append(want, name+":5 src/gone.go")
	}
	dir := testenv.Repo(t, all)
	assert.Equal(t, want, places(scan(t, dir, &drift.Options{Strict: true})))
	assert.Equal(t, want[8:], places(scan(t, dir, &drift.Options{Exclude: []string{".claude", ".cursor/**", ".github/"}})))
}

func TestGlobs(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{"web/a.ts": "", "api/a.py": "x", ".github/instructions/a.instructions.md": "---\napplyTo: web/**/*.{ts,tsx}, app/**/*.vue,api/**, web/**/*.js, **/*.sql\n---\n`lib/**`\n"})
	commit(t, dir, nil, "rm", "-q", "api/a.py")
	r := scan(t, dir, nil)
	if assert.Equal(t, []string{"api/**", "app/**/*.vue"}, references(r)) {
		assert.Equal(t, []bool{false, true}, []bool{r.Findings[0].Warning, r.Findings[1].Warning}, "only one that never matched may be deliberate")
	}
	assert.Subset(t, references(scan(t, dir, &drift.Options{Strict: true})), []string{"web/**/*.js", "**/*.sql"}, "spare ones")
}

func TestStrictAddsTypesFoundNowhere(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{"a.cs": "class RealThing {}", "AGENTS.md": "```cs\nclass OwnType {}\nnew OrderPool(new RealThing(), new OwnType());\n```\n"})
	assert.Empty(t, scan(t, dir, nil).Findings)
	assert.Equal(t, []string{"OrderPool"}, references(scan(t, dir, &drift.Options{Strict: true})))
}

func TestAnUnresolvedIncludeSilencesMake(t *testing.T) {
	t.Parallel()
	assert.Empty(t, scan(t, testenv.Repo(t, files{"Makefile": "include $(TOOLS)/common.mk\n", "AGENTS.md": "`make lint`"}), nil).Findings)
}

func TestAFileAboutAnotherProjectGetsOneNote(t *testing.T) {
	t.Parallel()
	r := scan(t, testenv.Repo(t, files{"src/a.go": "", "AGENTS.md": "`src/b.rb`, `src/c.rb`, `src/d.rb`, `src/e.rb`, `src/f.rb`"}), nil)
	assert.Empty(t, r.Findings)
	assert.Len(t, r.Notes, 1)
}

func TestAgentFolders(t *testing.T) {
	t.Parallel()
	agent := "---\nname: critic\ndescription: Reviews.\n---\nBe brief.\n"
	dir := testenv.Repo(t, files{".claude/agents/critic.md": agent})
	assert.Empty(t, scan(t, dir, nil).Findings, "one editor")
	testenv.Write(t, dir, files{".github/agents/critic.agent.md": agent})
	assert.Empty(t, scan(t, dir, nil).Findings)
	testenv.Write(t, dir, files{".github/agents/critic.agent.md": agent + "Be kind.\n"})
	assert.Equal(t, []string{"critic"}, references(scan(t, dir, nil)))
}

func TestANestedFileMayDrawTheWholeRepository(t *testing.T) {
	const tree = "```\nkiln/\n├── .plugin/market.json\n├── hooks/hooks.json\n└── manifest.json\n```\n"
	dir := testenv.Repo(t, files{
		"plugins/kiln/CLAUDE.md": tree, "plugins/kiln/.plugin/plugin.json": "{}", "plugins/kiln/hooks/run.sh": "",
		".plugin/market.json": "{}", "hooks/hooks.json": "{}", "manifest.json": "{}",
	})
	assert.Empty(t, references(scan(t, dir, nil)))
}
