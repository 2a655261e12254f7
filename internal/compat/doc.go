// Package compat has only tests. They hold today's code to what each release
// stored; README.md says how a release adds its own fixture.
package compat
