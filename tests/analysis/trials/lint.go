// Parses, prints and packs the source of Go's net/http. Usage: lint base|shared|leaf SOURCES OUT.pb.gz
//
// Each regression adds a tenth to the CPU time of the process. In `shared` a new function, verify, parses
// files again. In `leaf` the function checksum does more work itself.
package main

import (
	"bytes"
	"compress/gzip"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"syscall"
	"unsafe"
)

const rounds = 20

var result uint64

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const processClock, threadClock = 2, 3

func cpuTime(clock uintptr) int64 {
	var time syscall.Timespec
	syscall.RawSyscall(syscall.SYS_CLOCK_GETTIME, clock, uintptr(unsafe.Pointer(&time)), 0)
	return time.Nano()
}

func parse(files *token.FileSet, source []byte) *ast.File {
	return must(parser.ParseFile(files, "", source, parser.ParseComments))
}

func tidy(source []byte) []byte {
	var out bytes.Buffer
	files := token.NewFileSet()
	must(0, format.Node(&out, files, parse(files, source)))
	return out.Bytes()
}

func pack(source []byte) {
	packer := gzip.NewWriter(io.Discard)
	must(packer.Write(source))
	must(0, packer.Close())
}

func verify(source []byte) { result += uint64(len(parse(token.NewFileSet(), source).Decls)) }

//go:noinline
func checksum() {
	value := result
	for i := uint64(0); i < 200_000; i++ {
		value = (value^value>>29)*0x9E3779B97F4A7C15 + i
	}
	result = value
}

func main() {
	runtime.LockOSThread()
	var sources [][]byte
	for _, path := range must(filepath.Glob(filepath.Join(os.Args[2], "*.go"))) {
		sources = append(sources, must(os.ReadFile(path)))
	}
	runtime.SetCPUProfileRate(250)
	must(0, pprof.StartCPUProfile(must(os.Create(os.Args[3]))))
	defer pprof.StopCPUProfile()
	var added int64
	for i := 0; i < rounds*len(sources); i++ {
		source := sources[i%len(sources)]
		pack(tidy(source))
		checksum()
		for os.Args[1] != "base" && 11*added < cpuTime(processClock) {
			before := cpuTime(threadClock)
			if os.Args[1] == "shared" {
				verify(source)
			} else {
				checksum()
			}
			added += cpuTime(threadClock) - before
		}
	}
}
