import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;

/** Adds up a recording's own gauges with the JDK's parser. Usage: java Gauges.java FILE.jfr */
public class Gauges {
    static double seconds(Instant from, Instant to) {
        return Math.max(Duration.between(from, to).toNanos() / 1e9, 0);
    }

    public static void main(String[] args) throws Exception {
        Map<Long, Instant> lastRead = new HashMap<>();
        Map<Long, Double> threadLoad = new HashMap<>();
        Map<Long, Long> allocatedBefore = new HashMap<>(), allocated = new HashMap<>();
        Set<Long> sampled = new HashSet<>();
        Instant lastLoad = null, firstAllocated = null;
        double processLoad = 0;
        int cpus = 0;
        try (RecordingFile file = new RecordingFile(Path.of(args[0]))) {
            while (file.hasMoreEvents()) {
                RecordedEvent event = file.readEvent();
                Instant time = event.getStartTime();
                switch (event.getEventType().getName()) {
                    case "jdk.CPUInformation" -> cpus = event.getInt("hwThreads");
                    case "jdk.ExecutionSample" -> sampled.add(event.getThread("sampledThread").getId());
                    case "jdk.ThreadStart" -> lastRead.putIfAbsent(event.getThread("thread").getId(), time);
                    case "jdk.CPULoad" -> {
                        double load = event.getFloat("jvmUser") + event.getFloat("jvmSystem");
                        processLoad += lastLoad == null ? 0 : load * seconds(lastLoad, time);
                        lastLoad = time;
                    }
                    case "jdk.ThreadCPULoad" -> {
                        long thread = event.getThread().getId();
                        Instant last = lastRead.put(thread, time);
                        // Stock settings read it every 10 s, and say nothing of a thread that was idle.
                        double length = last == null ? 10 : Math.min(seconds(last, time), 10.1);
                        threadLoad.merge(thread, length * (event.getFloat("user") + event.getFloat("system")), Double::sum);
                    }
                    case "jdk.ThreadAllocationStatistics" -> {
                        RecordedThread thread = event.getThread("thread");
                        if (firstAllocated == null) firstAllocated = time;
                        if (time.equals(firstAllocated)) allocatedBefore.put(thread.getId(), event.getLong("allocated"));
                        allocated.merge(thread.getId(), event.getLong("allocated"), Math::max);
                    }
                    default -> {}
                }
            }
        }
        System.out.printf("CPU time of the process: %.0f s%n", processLoad * cpus);
        System.out.printf("CPU time of the threads with a Java sample: %.0f s%n",
                cpus * sampled.stream().mapToDouble(thread -> threadLoad.getOrDefault(thread, 0.0)).sum());
        allocatedBefore.forEach((thread, bytes) -> allocated.merge(thread, -bytes, Long::sum));
        System.out.printf("allocated: %.1f GiB%n", allocated.values().stream().mapToLong(bytes -> bytes).sum() / 0x1p30);
    }
}
