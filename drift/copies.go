package drift

import (
	"fmt"
	"slices"
)

// merge folds the findings in identical copies of a file into the first one's.
func (r *Report) merge(documents []*Document) {
	first, original := map[string]string{}, map[string]string{}
	r.real = map[string]string{}
	for _, d := range documents {
		if first[d.Text] == "" {
			first[d.Text] = d.Path
		}
		original[d.Path] = first[d.Text]
		for _, name := range d.names {
			r.real[name] = d.Path
		}
	}
	type key struct {
		file, text string
		line       int
	}
	kept, merged := map[key]int{}, []Finding{}
	for _, f := range r.Findings {
		k := key{original[f.File], f.Text, f.Line}
		if i, ok := kept[k]; ok && k.file != "" && merged[i].File != f.File && merged[i].Replacement == f.Replacement {
			merged[i].Copies = append(merged[i].Copies, f.File)
		} else {
			kept[k], merged = len(merged), append(merged, f)
		}
	}
	r.Findings = byFolder(merged)
}

// byFolder makes one finding in each file of the paths that lead into a missing
// folder, if there are several.
func byFolder(findings []Finding) []Finding {
	const several = 3
	total := map[string]int{}
	for _, f := range findings {
		if f.folder != "" && !f.Warning {
			total[f.group]++
		}
	}
	type key struct{ file, group string }
	kept, folded := map[key]int{}, []Finding{}
	for _, f := range findings {
		if f.folder == "" || f.Warning || total[f.group] < several {
			folded = append(folded, f)
			continue
		}
		k := key{f.File, f.group}
		if _, ok := kept[k]; !ok {
			whole := f
			whole.Reference, whole.Text = f.folder+"/", fmt.Sprintf("There is no folder %s, which %d references lead into.", f.group, total[f.group])
			kept[k], folded = len(folded), append(folded, whole)
		}
		folded[kept[k]].parts = append(folded[kept[k]].parts, f)
	}
	return folded
}

// Each returns the findings with one more for each copy of a file, and with
// the paths into a missing folder one by one.
func (r *Report) Each() []Finding { return each(r.Findings) }

func each(merged []Finding) (findings []Finding) {
	for _, f := range merged {
		if f.parts != nil {
			findings = append(findings, each(f.parts)...)
			continue
		}
		for _, file := range append([]string{f.File}, f.Copies...) {
			f.File, f.Copies = file, nil
			findings = append(findings, f)
		}
	}
	return findings
}

// Stale returns what a reader of a context file should not believe, one
// sentence or two for each thing. The file may be named by a link to it.
func (r *Report) Stale(file string) (texts []string) {
	for _, f := range slices.Concat(r.Each(), r.baselined) {
		if f.File == r.real[file] && !f.Warning && !slices.Contains(texts, f.Text) {
			texts = append(texts, f.Text)
		}
	}
	return texts
}
