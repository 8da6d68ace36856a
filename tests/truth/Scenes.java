import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.channels.Selector;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.zip.Deflater;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/**
 * Programs that measure what they do. Each prints lines of a kind, a method and the true total.
 *
 * <p>Usage: java Scenes SCENE [OUT.jfr]. With a file, the JDK records the scene with its "profile" settings.
 * Scenes end by the wall clock, so that they take no longer on a busy machine.
 */
public class Scenes {
    static final ThreadMXBean MEASURE = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final Map<String, Long> TRUTH = new ConcurrentSkipListMap<>();
    static final List<Object> RETAINED = new ArrayList<>();
    static final ExecutorService POOL = Executors.newFixedThreadPool(12);
    static final byte[] NOISE = new byte[1 << 18];
    static volatile Object escape;
    static volatile long result;
    static Recording recording;

    interface Work {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        String scene = args[0];
        new Random(7).nextBytes(NOISE);
        if (scene.equals("late")) churn(2000);
        if (scene.equals("lateVirtual")) onVirtualThreads(20, () -> churn(100));
        if (scene.equals("awoken")) Thread.sleep(5000);
        if (scene.equals("attached")) onPool(() -> Thread.sleep(1000));
        if (args.length > 1) startRecording(scene);
        Scenes.class.getDeclaredMethod(scene).invoke(null);
        if (recording != null) {
            recording.stop();
            recording.dump(Path.of(args[1]));
        }
        TRUTH.forEach((what, total) -> System.out.println("truth " + what + " " + total));
        System.exit(0);
    }

    static void startRecording(String scene) throws Exception {
        Map<String, String> settings = new HashMap<>(Configuration.getConfiguration("profile").getSettings());
        recording = new Recording(settings);
        if (scene.equals("retuned")) recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(50));
        if (scene.equals("storm")) recording.enable("jdk.JavaExceptionThrow").withStackTrace();
        if (Boolean.getBoolean("cpuTime")) recording.enable("jdk.CPUTimeSample").with("throttle", "10ms").withStackTrace();
        recording.start();
        if (Boolean.getBoolean("chunks")) start(() -> repeat(1000, Scenes::endChunkSoon));
    }

    /** The JDK begins a new chunk whenever a recording starts or stops. */
    static void endChunkSoon() throws Exception {
        Thread.sleep(1000);
        try (Recording other = new Recording()) {
            other.start();
            Thread.sleep(1000);
        }
    }

    static void measure(String what, LongSupplier gauge, Work work) throws Exception {
        long before = gauge.getAsLong();
        work.run();
        TRUTH.merge(what, gauge.getAsLong() - before, Long::sum);
    }

    static void cpu(String what, Work work) throws Exception {
        measure(what, MEASURE::getCurrentThreadCpuTime, work);
    }

    static void bytes(String what, Work work) throws Exception {
        measure(what, MEASURE::getCurrentThreadAllocatedBytes, work);
    }

    static void repeat(double seconds, Work work) throws Exception {
        for (long end = System.nanoTime() + (long) (seconds * 1e9); System.nanoTime() < end; ) work.run();
    }

    static Thread start(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception failure) {
                failure.printStackTrace();
                System.exit(1);
            }
        });
        thread.start();
        return thread;
    }

    static void onThreads(int count, Work work) throws Exception {
        List<Thread> threads = new ArrayList<>();
        while (threads.size() < count) threads.add(start(work));
        for (Thread thread : threads) thread.join();
    }

    static void onVirtualThreads(int count, Work work) throws Exception {
        var pool = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        Semaphore done = new Semaphore(0);
        for (int i = 0; i < count; i++) {
            pool.submit(() -> {
                work.run();
                done.release();
                return null;
            });
        }
        done.acquire(count);
    }

    static long ofCarriers(boolean cpu) {
        long sum = 0;
        for (var thread : MEASURE.getThreadInfo(MEASURE.getAllThreadIds())) {
            if (thread == null || !thread.getThreadName().startsWith("ForkJoinPool")) continue;
            sum += cpu ? MEASURE.getThreadCpuTime(thread.getThreadId()) : MEASURE.getThreadAllocatedBytes(thread.getThreadId());
        }
        return sum;
    }

    /** A few milliseconds of arithmetic. */
    static void compute() {
        long state = result | 1;
        for (int i = 0; i < 2_000_000; i++) state ^= (state << 13) + (state >>> 7);
        result = state;
    }

    static void churn(int megabytes) {
        for (int i = 0; i < megabytes * 2048; i++) escape = new byte[496];
    }

    static void compress() {
        Deflater deflater = new Deflater();
        deflater.setInput(NOISE);
        deflater.finish();
        for (byte[] out = new byte[1 << 16]; !deflater.finished(); ) deflater.deflate(out);
        deflater.end();
    }

    static void computeFor(double seconds) throws Exception {
        cpu("cpu compute", () -> repeat(seconds, Scenes::compute));
    }

    static void steady() throws Exception {
        computeFor(12);
    }

    static void brief() throws Exception {
        computeFor(4);
    }

    /** The thread's first gauge also covers its sleep before the recording. */
    static void awoken() throws Exception {
        computeFor(11);
    }

    static void onPool(Work work) throws Exception {
        Callable<Object> task = () -> {
            work.run();
            return null;
        };
        POOL.invokeAll(Collections.nCopies(12, task));
    }

    /** These threads outlive a recording that is too short for any of their gauges to be read. */
    static void attached() throws Exception {
        onPool(() -> computeFor(5));
    }

    static void pair() throws Exception {
        onThreads(2, () -> computeFor(4));
    }

    static void crowd() throws Exception {
        onThreads(24, () -> computeFor(6));
    }

    static void throng() throws Exception {
        onThreads(200, () -> {
            Thread.sleep(500);
            computeFor(5);
        });
    }

    static void fleeting() throws Exception {
        repeat(5, () -> onThreads(2, () -> cpu("cpu compute", Scenes::compute)));
    }

    /** Four threads go in and out of native code, while three only wait there. */
    static void alternate(Work inJava, Work inNative) throws Exception {
        for (int i = 0; i < 3; i++) start(() -> Selector.open().select());
        onThreads(4, () -> repeat(8, () -> {
            cpu("cpu compute", inJava);
            cpu("native compress", inNative);
        }));
    }

    static void mixed() throws Exception {
        alternate(() -> repeat(0.03, Scenes::compute), () -> repeat(0.07, Scenes::compress));
    }

    static void flickering() throws Exception {
        alternate(Scenes::compute, Scenes::compress);
    }

    static void virtual() throws Exception {
        measure("cpu compute", () -> ofCarriers(true), () -> repeat(12, () -> onVirtualThreads(20, Scenes::compute)));
    }

    static void retuned() throws Exception {
        repeat(1, Scenes::compute);
        recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(10));
        cpu("cpu computeFor", () -> computeFor(3));
        TRUTH.remove("cpu compute");
    }

    static void late() throws Exception {
        bytes("alloc main", () -> repeat(2, () -> {
            churn(2);
            Thread.sleep(10);
        }));
    }

    static void lateVirtual() throws Exception {
        measure("alloc churn", () -> ofCarriers(false), () -> repeat(2, () -> {
            onVirtualThreads(2, () -> churn(1));
            Thread.sleep(10);
        }));
    }

    static void fail() {
        for (int i = 0; i < 20; i++) escape = new ArithmeticException();
        TRUTH.merge("exception fail", 20L, Long::sum);
    }

    static void storm() throws Exception {
        repeat(4, () -> {
            fail();
            Thread.sleep(2);
        });
    }

    static void smallObjects(List<Object> into, int megabytes) {
        for (int i = 0; i < megabytes * 512; i++) keep(into, new char[1016]);
    }

    static void largeObjects(List<Object> into, int megabytes) {
        for (int i = 0; i < megabytes * 2; i++) keep(into, new char[(1 << 18) - 8]);
    }

    static void keep(List<Object> into, Object object) {
        escape = object;
        if (into != null) into.add(object);
    }

    static void objects() throws Exception {
        bytes("alloc smallObjects", () -> smallObjects(null, 600));
        bytes("alloc largeObjects", () -> largeObjects(null, 600));
    }

    static void leak() throws Exception {
        bytes("live smallObjects", () -> smallObjects(RETAINED, 200));
        System.gc();
    }

    static void reserve(sun.misc.Unsafe unsafe) {
        for (int i = 0; i < 1_000_000; i++) unsafe.freeMemory(unsafe.allocateMemory(300));
        TRUTH.put("nativemem reserve", 300_000_000L);
    }

    static void blocks() throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        reserve((sun.misc.Unsafe) field.get(null));
    }

    static void enter() throws Exception {
        long asked = System.nanoTime(), waited;
        synchronized (RETAINED) {
            waited = System.nanoTime() - asked;
            LockSupport.parkNanos(200_000);
        }
        TRUTH.merge("lock enter", waited, Long::sum);
        LockSupport.parkNanos(100_000);
    }

    static void contended() throws Exception {
        onThreads(4, () -> repeat(3, Scenes::enter));
    }

    static void doze() throws Exception {
        Thread.sleep(3000);
    }

    static void asleep() throws Exception {
        measure("wall doze", System::nanoTime, Scenes::doze);
    }

    static void dormitory() throws Exception {
        onThreads(1000, Scenes::asleep);
    }
}
