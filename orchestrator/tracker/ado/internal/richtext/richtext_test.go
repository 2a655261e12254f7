package richtext_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/ado/internal/richtext"
)

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		`<div>One&nbsp;</div><div><br></div><div><b>Two </b>three</div>`:                       "One\n\n**Two** three",
		`<strike>a <b>b</b></strike> c`:                                                        "~~a~~ **~~b~~** c",
		`<s><ul><li>a</li><li><code>b</code></li></ul></s>`:                                    "- ~~a~~\n- ~~`b`~~",
		`<ol><li style="color:red; TEXT-DECORATION-LINE: line-through">a</li><li>b</li></ol>`:  "1. ~~a~~\n2. b",
		`<ul><li>a</li><ul><li>b</li></ul></ul>`:                                               "- a\n  \n  - b",
		`<a href="#" data-vss-mention="version:2.0,1">@Writer</a> look`:                        "@Writer look",
		`<table><tr><td>in</td><td>out</td></tr><tr><td><div>a|b</div></td><td>c</td></tr>`:    "| in | out |\n|---|---|\n| a\\|b | c |",
		"<pre><code><div>if a &lt; b {</div><div>&nbsp; c</div></code></pre>":                  "```\n\nif a < b {\n  c\n```",
		`<img src="data:image/png;base64,AAAA"><script>x</script><style>y</style><!-- z -->`:   "(an embedded image)",
		`<div><input type=checkbox checked>done</div><div><input type=checkbox>not done</div>`: "☑ done\n\n☐ not done",
		`<div>/fix the snake_case name</div>`:                                                  `/fix the snake\_case name`,
	} {
		got, err := richtext.Markdown(source)
		require.NoError(t, err)
		assert.Equal(t, want, got, source)
	}
	_, err := richtext.Markdown(strings.Repeat("<div>", 100_000))
	assert.ErrorContains(t, err, "without formatting")
}

func TestHTMLIsInert(t *testing.T) {
	got := richtext.HTML("<script>a</script>\n\nList<T> <a data-vss-mention=\"x\">b</a> ![c](https://example.com/c.png) [d](javascript:e) <javascript:f>")
	assert.NotRegexp(t, `<script|<img|<a data|href="javascript`, got)
	assert.Contains(t, got, "List&lt;T&gt;")
	assert.Contains(t, got, `<a href="https://example.com/c.png">c</a>`)
}

func TestSetSection(t *testing.T) {
	// Each source has the old text in braces.
	for _, source := range []string{
		`<h2>Acceptance criteria</h2>{<p>a</p><h3>More</h3><p>b</p>}<h2>Notes</h2><p>c</p>`,
		`<div><div><b>AC:</b> </div>{<div><b>Given</b> a</div><ul><li><b>b</b></li></ul>}<div><b>Notes</b></div></div>`,
		`<div>Why<br/><b>Done when</b></div>{<ul><li>a</li></ul>}`,
		`Why<br/>Acceptance criteria:{<br/>- a<br/>}<b>Notes</b><br/>c`,
		`<div>Acceptance criteria:</div>{<div>a</div>}<div>Out of scope:</div><div>b</div>`,
		`<div>Acceptance criteria</div>{<ul><li>a</li></ul>}<div>Rollout</div><div>b</div>`,
		`<div>Acceptance criteria</div>{<div>a</div><div>b</div><div><br/></div>}<div>Finance asked for this.</div>`,
		`<h2>AC</h2>{<div>These hold:</div><div><ul><li>a</li></ul></div><div><b>Admins</b></div><ol><li>b</li></ol>}<div>See <a href="x">this</a>.</div>`,
		`<h2>AC</h2>{<p>a</p>}<div><img src="x"/></div>`,
		`<h2>AC</h2>{<p>a</p>}<p><b>Out of scope</b></p><ul><li>b</li></ul>`,
		`<p><b>AC</b></p>{<p><b>Happy path</b></p><ul><li>a</li></ul><p><b>Errors</b></p><ul><li>b</li></ul>}<p><b>Owners</b></p><ul><li>c</li></ul>`,
		`<div>The <b>criteria</b> are below.</div><h1>Criteria</h1>{<p>a</p>}<p><code>lockflight:x</code></p>`,
	} {
		before, rest, _ := strings.Cut(source, "{")
		old, after, _ := strings.Cut(rest, "}")
		source = before + old + after
		for range 2 {
			var err error
			source, err = richtext.SetSection(source, "Acceptance criteria", tracker.HeadsCriteria, "**First**\n\nNew")
			require.NoError(t, err)
			assert.Equal(t, before+"<div><p><strong>First</strong></p>\n<p>New</p></div>"+after, source)
		}
	}
	got, err := richtext.SetSection("<h3>AC</h3><div>a<h3>Notes</h3>b</div>", "", tracker.HeadsCriteria, "# New")
	require.NoError(t, err)
	assert.Equal(t, "<h3>AC</h3><div><p><b>New</b></p></div><div><h3>Notes</h3>b</div>", got)
	got, err = richtext.SetSection("<p>Why</p><p><code>lockflight:x</code></p>\n", "Release note", tracker.HeadsReleaseNote, "New")
	require.NoError(t, err)
	assert.Equal(t, "<p>Why</p><h2>Release note</h2><div><p>New</p></div><p><code>lockflight:x</code></p>\n", got)
}

// BenchmarkGrowth reports the cost per byte of a large field over that of a
// small one, which is near 1 if time is linear.
func BenchmarkGrowth(b *testing.B) {
	for name, piece := range map[string]string{"lines": "<div>Some <b>bold</b> text</div>", "inline": "<s>old</s> <b>new</b> a_b * ", "list": "<li>An entry</li>"} {
		b.Run(name, func(b *testing.B) {
			cost := func(pieces int) float64 {
				source, start := "<h2>AC</h2><div>"+strings.Repeat(piece, pieces), time.Now()
				_, err := richtext.Markdown(source)
				require.NoError(b, err)
				_, err = richtext.SetSection(source, "", tracker.HeadsCriteria, "New")
				require.NoError(b, err)
				return float64(time.Since(start)) / float64(pieces)
			}
			var small, large float64
			for b.Loop() {
				small, large = small+cost(3000), large+cost(30_000)
			}
			b.ReportMetric(large/small, "ratio")
		})
	}
}
