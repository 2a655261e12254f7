package bench

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// The rules of Anthropic's prompt cache, from
// https://platform.claude.com/docs/en/build-with-claude/prompt-caching.
const (
	bytesPerToken  = 4
	leastCached    = 512 * bytesPerToken // for the default models
	lookback       = 20                  // blocks, the breakpoint's own among them
	maxBreakpoints = 4
)

// A prefix is a request's tools, system prompt and messages up to one block.
type prefix struct {
	key        [sha256.Size]byte
	bytes      int
	breakpoint bool
}

// prefixesOf returns one for each block of a request to the Messages API.
func prefixesOf(request gjson.Result) ([]prefix, error) {
	var prefixes []prefix
	last, breakpoints := prefix{key: sha256.Sum256([]byte(request.Get("model").Str))}, 0
	add := func(role string, blocks gjson.Result) {
		for _, block := range blocks.Array() {
			var fields []string
			last.breakpoint = false
			for name, value := range block.ForEach {
				if name.Str == "cache_control" {
					last.breakpoint, breakpoints = true, breakpoints+1
				} else {
					fields = append(fields, name.Raw+":"+value.Raw)
				}
			}
			text := "{" + strings.Join(fields, ",") + "}"
			last.key, last.bytes = sha256.Sum256(fmt.Append(last.key[:], role, text)), last.bytes+len(text+",")
			prefixes = append(prefixes, last)
		}
	}
	add("tools", request.Get("tools"))
	add("system", request.Get("system"))
	for _, message := range request.Get("messages").Array() {
		content := message.Get("content")
		last.bytes += len(message.Raw) - len(content.Raw)
		add(message.Get("role").Str, content)
	}
	if breakpoints > maxBreakpoints {
		return nil, errors.New("too many cache breakpoints")
	}
	return prefixes, nil
}

// A cache holds the prefixes that ended at a breakpoint. Nothing in it expires.
type cache struct{ entries sync.Map }

// read returns the bytes of the longest entry that a breakpoint can reach.
func (c *cache) read(prefixes []prefix) (bytes int) {
	for i, p := range prefixes {
		for back := 0; p.breakpoint && back < lookback && back <= i; back++ {
			if _, hit := c.entries.Load(prefixes[i-back].key); hit {
				bytes = max(bytes, prefixes[i-back].bytes)
			}
		}
	}
	return bytes
}

// write is for when the reply begins. It returns the bytes of the longest entry.
func (c *cache) write(prefixes []prefix) (bytes int) {
	for _, p := range prefixes {
		if p.breakpoint && p.bytes >= leastCached {
			c.entries.Store(p.key, true)
			bytes = p.bytes
		}
	}
	return bytes
}

func TestTheCacheKeepsTheVendorsRules(t *testing.T) {
	long := strings.Repeat("x", leastCached)
	// A text that ends in ! has a breakpoint.
	request := func(model string, texts ...string) []prefix {
		var blocks []string
		for _, text := range texts {
			text, marked := strings.CutSuffix(text, "!")
			blocks = append(blocks, fmt.Sprintf(`{%s"text":%q}`, map[bool]string{true: `"cache_control":{},`}[marked], text))
		}
		prefixes, err := prefixesOf(gjson.Parse(fmt.Sprintf(`{"model":%q,"messages":[{"content":[%s]}]}`, model, strings.Join(blocks, ","))))
		require.NoError(t, err)
		return prefixes
	}
	further := func(blocks int) []prefix {
		return request("a", strings.Fields(long+" one"+strings.Repeat(" more", blocks)+"!")...)
	}
	var c cache
	c.write(request("a", "short!"))
	c.write(request("a", long, "one!"))
	assert.Equal(t, len(`{"content":}{"text":""},{"text":"one"},`+long), c.read(further(lookback-1)))
	assert.Zero(t, c.read(further(lookback)), "out of reach")
	assert.Zero(t, c.read(request("a", "short!")), "too short")
	assert.Zero(t, c.read(request("a", long+"!", "two!")), "no breakpoint was there")
	assert.Zero(t, c.read(request("a", long, "one")), "it asks for none")
	assert.Zero(t, c.read(request("b", long, "one!")), "another model")
}
