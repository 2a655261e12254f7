package sandbox

import (
	"encoding/base64"
	"encoding/binary"
	"unicode/utf16"

	"github.com/lockflight/lockflight/internal/lazy"
)

// powerShellQuote matches all that PowerShell takes for a single quote.
var powerShellQuote = lazy.MustCompile(`['\x{2018}-\x{201B}]`)

// powerShellArgs returns the arguments that make PowerShell run line, print
// UTF-8, and end with the exit code of a native command that failed last. The
// script is encoded, so that Windows's own quoting cannot change it.
func powerShellArgs(line string) []string {
	script := "$OutputEncoding = [Console]::OutputEncoding = New-Object System.Text.UTF8Encoding $false\n" +
		"$ProgressPreference = 'SilentlyContinue'\n" +
		// Parsed apart from the script, a line's syntax error is printed.
		"Invoke-Expression '" + powerShellQuote.ReplaceAllString(line, "$0$0") + "\n\n" +
		"if ($?) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }'\nexit 1"
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(script)) {
		encoded = binary.LittleEndian.AppendUint16(encoded, unit)
	}
	return []string{
		"-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-OutputFormat", "Text",
		"-EncodedCommand", base64.StdEncoding.EncodeToString(encoded),
	}
}
