// Parses and prints Go source with every allocation profiled. Usage: heap DIRECTORY BYTES OUTPUT
package main

import (
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	runtime.MemProfileRate = 1
	budget, err := strconv.Atoi(os.Args[2])
	check(err)
	files := token.NewFileSet()
	var kept []*ast.File
	check(filepath.WalkDir(os.Args[1]+"/", func(path string, _ fs.DirEntry, err error) error {
		if files.Base() > budget {
			return fs.SkipAll
		}
		if strings.HasSuffix(path, ".go") && !strings.Contains(path, "testdata") {
			if file, err := parser.ParseFile(files, path, nil, parser.ParseComments); err == nil {
				kept = append(kept, file)
				return printer.Fprint(io.Discard, files, file)
			}
		}
		return err
	}))
	runtime.GC()
	runtime.MemProfileRate = 0 // or the writer's own allocations would each be profiled
	output, err := os.Create(os.Args[3])
	check(err)
	check(pprof.WriteHeapProfile(output))
	check(output.Close())
	runtime.KeepAlive(kept)
}
