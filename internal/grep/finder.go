package grep

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const (
	gram      = 4
	tableBits = 15
)

// A Finder looks for many strings in one pass, ignoring ASCII case.
type Finder struct {
	// table maps the hash of four bytes to one more than an index of buckets.
	table   [1 << tableBits]uint16
	buckets [][]needle
	// short holds each spelling of the strings that are too short to hash.
	short []needle
}

type needle struct {
	text []byte
	// at is where in text the hashed bytes are.
	at, id int
}

// hash folds case, along with some other differences that a comparison sorts out.
func hash(four []byte) uint32 {
	return (binary.LittleEndian.Uint32(four) | 0x20202020) * 0x9E3779B1 >> (32 - tableBits)
}

// Add adds a string that is not empty.
func (f *Finder) Add(text string, id int) {
	n := needle{text: []byte(lowerString(text)), id: id}
	if len(text) < gram {
		f.addShort(n, 0)
		return
	}
	for at := range len(text) - gram + 1 {
		if rarity(n.text[at:at+gram]) > rarity(n.text[n.at:n.at+gram]) {
			n.at = at
		}
	}
	slot := &f.table[hash(n.text[n.at:])]
	if *slot == 0 {
		f.buckets = append(f.buckets, nil)
		*slot = uint16(len(f.buckets))
	}
	f.buckets[*slot-1] = append(f.buckets[*slot-1], n)
}

func (f *Finder) addShort(n needle, from int) {
	f.short = append(f.short, n)
	for i := from; i < len(n.text); i++ {
		if 'a' <= n.text[i] && n.text[i] <= 'z' {
			upper := slices.Clone(n.text)
			upper[i] -= 'a' - 'A'
			f.addShort(needle{text: upper, id: n.id}, i+1)
		}
	}
}

// rarity guesses how seldom some bytes occur in source code.
func rarity(text []byte) (score int) {
	const commonFirst = " \tetrsinaoc,ldpu()m.f\"=_gh/bv:ykw"
	for _, b := range text {
		rank := bytes.IndexByte([]byte(commonFirst), b)
		if rank < 0 {
			rank = len(commonFirst)
		}
		score += rank
	}
	return score
}

// Find calls found with each occurrence, in no fixed order.
func (f *Finder) Find(data []byte, found func(id, start, end int)) {
	for i := f.next(data, 0); i >= 0; i = f.next(data, i+1) {
		for _, n := range f.buckets[f.table[hash(data[i:])]-1] {
			if start := i - n.at; start >= 0 && hasFolded(data[start:], n.text) {
				found(n.id, start, start+len(n.text))
			}
		}
	}
	for _, n := range f.short {
		for from := 0; ; from++ {
			i := bytes.Index(data[from:], n.text)
			if i < 0 {
				break
			}
			from += i
			found(n.id, from, from+len(n.text))
		}
	}
}

// next returns the first place from i on whose hash is in the table, or -1.
func (f *Finder) next(data []byte, i int) int {
	t := &f.table
	for ; i+gram+3 <= len(data); i += 4 {
		w := data[i : i+gram+3 : i+gram+3]
		if t[hash(w)]|t[hash(w[1:])]|t[hash(w[2:])]|t[hash(w[3:])] != 0 {
			break
		}
	}
	for ; i+gram <= len(data); i++ {
		if t[hash(data[i:])] != 0 {
			return i
		}
	}
	return -1
}

func hasFolded(data, prefix []byte) bool {
	if len(data) < len(prefix) {
		return false
	}
	for i, b := range prefix {
		if lower(data[i]) != b {
			return false
		}
	}
	return true
}

// Words finds names as whole words, in their exact case.
type Words struct {
	finder Finder
	names  []string
}

// NewWords returns a search for the names, none of which is empty.
func NewWords(names []string) *Words {
	w := &Words{names: names}
	for id, name := range names {
		w.finder.Add(name, id)
	}
	return w
}

// Find calls found with each occurrence.
func (w *Words) Find(data []byte, found func(name string, start int)) {
	w.finder.Find(data, func(id, start, end int) {
		if string(data[start:end]) == w.names[id] && (start == 0 || !inWord(data[start-1])) && (end == len(data) || !inWord(data[end])) {
			found(w.names[id], start)
		}
	})
}

func inWord(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= lower(b) && lower(b) <= 'z'
}
