// Writes a CPU and a heap profile with recursion, inlining and labels. Usage: report_workload PREFIX ROUNDS
package main

import (
	"context"
	"encoding/json"
	"os"
	"runtime"
	"runtime/pprof"
	"sort"
	"strconv"
	"time"
)

var kept [][]byte

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func encode(size int) {
	table := map[string]int{}
	keys := []string{}
	for i := 0; i < size; i++ {
		keys = append(keys, strconv.Itoa(i*7919%size))
		table[keys[i]] = i
	}
	sort.Strings(keys)
	text, _ := json.Marshal(table)
	kept = append(kept, text)
}

func create(path string) *os.File {
	file, err := os.Create(path)
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.MemProfileRate = 16 << 10
	rounds, _ := strconv.Atoi(os.Args[2])
	pprof.StartCPUProfile(create(os.Args[1] + "-cpu.pb.gz"))
	for start := time.Now(); time.Since(start) < 600*time.Millisecond || len(kept) < 40; {
		pprof.Do(context.Background(), pprof.Labels("job", "fib"), func(context.Context) {
			for i := 0; i < rounds; i++ {
				fib(27)
			}
		})
		encode(3000)
	}
	pprof.StopCPUProfile()
	runtime.GC()
	pprof.WriteHeapProfile(create(os.Args[1] + "-heap.pb.gz"))
}
