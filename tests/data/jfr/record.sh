#!/bin/sh
# Records examples/Workload.java again. Tests hold exact values from the present files, so add rather than replace.
# Usage: record.sh JDK17_HOME JDK25_HOME OUTPUT_DIRECTORY
set -eu
root=$(cd "$(dirname "$0")/../../.." && pwd)
agent=$(PYTHONPATH="$root/tests/interop" python3 -c 'import peers; print(peers.async_profiler())')
cd "$3"
"$1/bin/javac" -encoding UTF-8 -d . "$root/examples/Workload.java"

# jfropts leaves out system information, system properties and the list of native libraries.
asprof() {
    "$1/bin/java" -Xmx64m "-agentpath:$agent=start,jfropts=0x7,jstackdepth=64,file=$2.jfr,$4" Workload "$3"
}
asprof "$2" recording 2000 event=cpu,interval=10ms,wall=50ms,alloc=256k,lock=1ms
asprof "$2" asprof-multichunk 12000 event=cpu,interval=50ms,wall=500ms,alloc=1m,lock=100ms,chunktime=5s
asprof "$1" asprof-nativemem 500 nativemem=16k
asprof "$1" asprof-live 1500 alloc=64k,live

# Starting from no settings leaves out the environment, system properties and processes.
events=settings=none,+jdk.ActiveSetting#enabled=true,+jdk.GarbageCollection#enabled=true
for event in ObjectAllocationSample JavaMonitorEnter JavaMonitorWait ThreadPark ThreadSleep; do
    events="$events,+jdk.$event#enabled=true,+jdk.$event#stackTrace=true"
done
events="$events,+jdk.ObjectAllocationSample#throttle=100/s"
for event in ExecutionSample NativeMethodSample; do
    events="$events,+jdk.$event#enabled=true,+jdk.$event#period=10ms"
done
"$1/bin/java" -Xmx64m "-XX:StartFlightRecording:filename=jdk17.jfr,$events" Workload 2000
events="$events,+jdk.CPUTimeSample#enabled=true,+jdk.CPUTimeSample#throttle=10ms,+jdk.CPUTimeSample#stackTrace=true"
"$2/bin/java" -Xmx64m "-XX:StartFlightRecording:filename=jdk25-cputime.jfr,$events" Workload 2000

rm Workload*.class
zstd -q -19 --rm asprof-*.jfr jdk*.jfr
