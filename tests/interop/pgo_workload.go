// Profiles itself into the file that its argument names. One call is hot, and too large to inline unaided.
package main

import (
	"log"
	"os"
	"runtime/pprof"
	"syscall"
)

var table [256]uint64

func step(x uint64) uint64 { return (x ^ x>>29) * 0x9E3779B97F4A7C15 }

func mix(x uint64) uint64 {
	for range 50 {
		x = step(x) + table[x&255]
		x = step(x) + table[x>>8&255]
		x = step(x) + table[x>>16&255]
		x = step(x) + table[x>>24&255]
		table[x>>32&255] = step(x)
	}
	return x
}

func busy() bool {
	var usage syscall.Rusage
	return syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil && usage.Utime.Nano() < 400_000_000
}

func main() {
	file, err := os.Create(os.Args[1])
	if err != nil || pprof.StartCPUProfile(file) != nil {
		log.Fatal("cannot profile")
	}
	defer pprof.StopCPUProfile()
	for x := uint64(1); busy(); {
		for range 10_000 {
			x = mix(x)
		}
	}
}
