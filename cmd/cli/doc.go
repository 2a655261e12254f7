// Package cli is the lockflight command, for programs that want it with their
// own flows, agents or gates:
//
//	func main() {
//		os.Exit(cli.Main(&cli.Options{Deliver: &flows.DeliverOptions{CodeGates: gates}}))
//	}
//
// It holds flags, configuration and printing. All else is the library's.
//
// [Options] extend deliver, add drift scanners, and bring a tracker or a backend of
// your own. [ItemCommand] gives your own flow a command, and status, approve, reply
// and log then serve its runs too.
//
// Package clitest tests such a program as a process. The other packages under this
// one are the command's parts, which a program that calls [Main] does not import.
package cli
