// The counterpart of calls.c for pprof's own library. Usage: pprof_calls INPUT OUTPUT COUNT
package main

import (
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"github.com/google/pprof/profile"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	for left := must(strconv.Atoi(os.Args[3])); left > 0; left-- {
		_ = os.Remove(os.Args[2])
		start := time.Now()
		parsed := must(profile.ParseData(must(os.ReadFile(os.Args[1]))))
		output := must(os.Create(os.Args[2]))
		must(0, parsed.Write(output))
		must(0, output.Close())
		fmt.Printf("%.9f\n", time.Since(start).Seconds())
	}
}
