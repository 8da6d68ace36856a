// Rewrites OTLP as JSON with the OpenTelemetry Collector's own code. Usage: otlp_json INPUT OUTPUT
package main

import (
	"log"
	"os"

	"go.opentelemetry.io/collector/pdata/pprofile"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	profiles := must((&pprofile.ProtoUnmarshaler{}).UnmarshalProfiles(must(os.ReadFile(os.Args[1]))))
	must(0, os.WriteFile(os.Args[2], must((&pprofile.JSONMarshaler{}).MarshalProfiles(profiles)), 0o644))
}
