// The OpenTelemetry Collector's own code, as a reader and a writer of profiles.
//
//	otlp_peer read FILE          prints each observation as a line of JSON
//	otlp_peer write proto|json   prints a small profile
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pprofile"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func frames(dictionary pprofile.ProfilesDictionary, sample pprofile.Sample) []string {
	names := []string{}
	for _, index := range dictionary.StackTable().At(int(sample.StackIndex())).LocationIndices().All() {
		for _, line := range dictionary.LocationTable().At(int(index)).Lines().All() {
			function := dictionary.FunctionTable().At(int(line.FunctionIndex()))
			names = append(names, dictionary.StringTable().At(int(function.NameStrindex())))
		}
	}
	slices.Reverse(names)
	return names
}

func printProfile(dictionary pprofile.ProfilesDictionary, resource pcommon.Resource, profile pprofile.Profile) {
	text := func(index int32) string { return dictionary.StringTable().At(int(index)) }
	for _, sample := range profile.Samples().All() {
		attributes := map[string]any{}
		for _, index := range sample.AttributeIndices().All() {
			attribute := dictionary.AttributeTable().At(int(index))
			attributes[text(attribute.KeyStrindex())] = attribute.Value().AsRaw()
		}
		link := dictionary.LinkTable().At(int(sample.LinkIndex()))
		fmt.Println(string(must(json.Marshal(map[string]any{
			"type":       text(profile.SampleType().TypeStrindex()),
			"unit":       text(profile.SampleType().UnitStrindex()),
			"start":      uint64(profile.Time()),
			"duration":   profile.DurationNano(),
			"resource":   resource.Attributes().AsRaw(),
			"frames":     frames(dictionary, sample),
			"attributes": attributes,
			"link":       link.TraceID().String() + "/" + link.SpanID().String(),
			"values":     sample.Values().AsRaw(),
			"times":      sample.TimestampsUnixNano().AsRaw(),
		}))))
	}
}

func read(path string) {
	data := must((&pprofile.ProtoUnmarshaler{}).UnmarshalProfiles(must(os.ReadFile(path))))
	for _, resource := range data.ResourceProfiles().All() {
		for _, scope := range resource.ScopeProfiles().All() {
			for _, profile := range scope.Profiles().All() {
				printProfile(data.Dictionary(), resource.Resource(), profile)
			}
		}
	}
}

func example() pprofile.Profiles {
	data := pprofile.NewProfiles()
	dictionary := data.Dictionary()
	dictionary.StringTable().Append("", "samples", "count", "cpu", "nanoseconds", "main", "größe", "thread.name")
	dictionary.MappingTable().AppendEmpty()
	dictionary.FunctionTable().AppendEmpty()
	dictionary.LocationTable().AppendEmpty()
	for name := int32(5); name <= 6; name++ {
		dictionary.FunctionTable().AppendEmpty().SetNameStrindex(name)
		dictionary.LocationTable().AppendEmpty().Lines().AppendEmpty().SetFunctionIndex(name - 4)
	}
	dictionary.StackTable().AppendEmpty()
	dictionary.StackTable().AppendEmpty().LocationIndices().Append(2, 1)
	dictionary.AttributeTable().AppendEmpty()
	thread := dictionary.AttributeTable().AppendEmpty()
	thread.SetKeyStrindex(7)
	thread.Value().SetStr("worker-1")
	dictionary.LinkTable().AppendEmpty()
	link := dictionary.LinkTable().AppendEmpty()
	link.SetTraceID(pcommon.TraceID{0: 0xAB, 15: 1})
	link.SetSpanID(pcommon.SpanID{0: 0xCD, 7: 2})

	for i, service := range []string{"shop", "cart"} {
		resource := data.ResourceProfiles().AppendEmpty()
		resource.Resource().Attributes().PutStr("service.name", service)
		profile := resource.ScopeProfiles().AppendEmpty().Profiles().AppendEmpty()
		profile.SampleType().SetTypeStrindex(1)
		profile.SampleType().SetUnitStrindex(2)
		profile.PeriodType().SetTypeStrindex(3)
		profile.PeriodType().SetUnitStrindex(4)
		profile.SetPeriod(10_000_000)
		profile.SetProfileID(pprofile.ProfileID{1})
		profile.SetTime(1_700_000_000_000_000_000)
		profile.SetDurationNano(1_000_000_000)
		sample := profile.Samples().AppendEmpty()
		sample.SetStackIndex(1)
		sample.AttributeIndices().Append(1)
		sample.SetLinkIndex(1)
		for n := range uint64(i + 2) {
			sample.TimestampsUnixNano().Append(1_700_000_000_000_000_001 + n)
		}
	}
	return data
}

func main() {
	if os.Args[1] == "read" {
		read(os.Args[2])
		return
	}
	marshalers := map[string]pprofile.Marshaler{"proto": &pprofile.ProtoMarshaler{}, "json": &pprofile.JSONMarshaler{}}
	must(os.Stdout.Write(must(marshalers[os.Args[2]].MarshalProfiles(example()))))
}
