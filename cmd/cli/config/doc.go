// Package config reads a repository's lockflight.yaml and the user's own settings.
//
// [Load] gives the first as a [Config], and [LoadUser] the second. Unknown keys and
// wrong types are reported with their line. The command turns both into an
// engine's options. The library itself reads neither, so a program needs this
// package only to follow the same file with an engine of its own.
package config
