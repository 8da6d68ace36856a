// The counterpart of calls.c for grafana/jfr-parser.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/grafana/jfr-parser/pprof"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	count, err := strconv.Atoi(os.Args[3])
	check(err)
	for ; count > 0; count-- {
		earlier, err := filepath.Glob(os.Args[2] + ".*")
		check(err)
		for _, path := range earlier {
			check(os.Remove(path))
		}
		start := time.Now()
		recording, err := os.ReadFile(os.Args[1])
		check(err)
		result, err := pprof.ParseJFR(recording, &pprof.ParseInput{StartTime: start, EndTime: start, SampleRate: 100}, nil)
		check(err)
		for i, kind := range result.Profiles {
			encoded, err := kind.Profile.MarshalVT()
			check(err)
			check(os.WriteFile(fmt.Sprintf("%s.%d", os.Args[2], i), encoded, 0o644))
		}
		fmt.Printf("%.9f\n", time.Since(start).Seconds())
	}
}
