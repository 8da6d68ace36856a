#!/bin/sh
# Records Trouble.java again, for the tests of the page's findings and lanes.
# Usage: record.sh JDK25_HOME
set -eu
cd "$(dirname "$0")"
classes=$(mktemp -d)
"$1/bin/javac" -d "$classes" Trouble.java

# Starting from no settings leaves out the environment, system properties and processes.
events=settings=none,+jdk.ExecutionSample#period=10ms,+jdk.CPULoad#period=500ms,+jdk.ThreadCPULoad#period=1s
for event in ActiveSetting ExecutionSample CPULoad ThreadCPULoad GarbageCollection GCPhasePause GCHeapSummary; do
    events="$events,+jdk.$event#enabled=true"
done
for event in JavaMonitorEnter SocketRead; do
    events="$events,+jdk.$event#enabled=true,+jdk.$event#stackTrace=true,+jdk.$event#threshold=10ms"
done
env -i "$1/bin/java" -Xmx256m -XX:+UseG1GC -cp "$classes" "-XX:StartFlightRecording:filename=$classes/trouble.jfr,$events" Trouble
zstd -q -f -19 "$classes/trouble.jfr" -o trouble.jfr.zst
rm -r "$classes"
