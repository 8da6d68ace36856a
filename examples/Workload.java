import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongUnaryOperator;
import java.util.zip.Deflater;

/** A little of everything that a profiler sees. Usage: java Workload MILLISECONDS */
public class Workload {
    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static final List<long[]> retained = new ArrayList<>();
    static final List<Deflater> leaked = new ArrayList<>();
    static volatile Object garbage;
    static volatile long result;
    static long deadline;

    static long scramble(long value, int rounds) {
        for (int i = 0; i < rounds; i++) value = (value ^ value >>> 29) * 0x9E3779B97F4A7C15L + i;
        return value;
    }

    static void compute() {
        LongUnaryOperator step = value -> scramble(value, 300_000);
        result = step.andThen(Workload::größe𝒳).applyAsLong(result);
    }

    /** The last letter of this name is outside the Basic Multilingual Plane. */
    static long größe𝒳(long value) {
        return scramble(value, 200_000);
    }

    /** Goes deeper than the recordings' limit of 64 frames. */
    static long descend(int depth) {
        return depth == 0 ? scramble(result, 200_000) : descend(depth - 1) + 1;
    }

    static void allocate() {
        for (int i = 0; i < 100; i++) garbage = i % 2 == 0 ? new byte[4096] : "item ".repeat(200 + i);
        retained.add(new long[4096]);
    }

    /** A Deflater holds native memory until it is ended. */
    static void allocateNative() {
        new Deflater().end();
        if (leaked.size() < 8) leaked.add(new Deflater());
    }

    static void contendForMonitor() {
        synchronized (monitor) {
            sleep(25);
        }
        sleep(1);
    }

    static void contendForLock() {
        lock.lock();
        try {
            sleep(25);
        } finally {
            lock.unlock();
        }
        sleep(1);
    }

    static void sleep(long milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static Thread repeat(String name, Runnable work) {
        Thread thread = new Thread(() -> {
            while (System.nanoTime() < deadline) work.run();
        }, name);
        thread.start();
        return thread;
    }

    public static void main(String[] arguments) throws InterruptedException {
        deadline = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000;
        ExecutorService pool = Executors.newFixedThreadPool(3);
        for (int i = 0; i < 3; i++) pool.execute(Workload::compute);

        List<Thread> threads = new ArrayList<>();
        threads.add(repeat("compute", () -> {
            compute();
            result = descend(100);
        }));
        threads.add(repeat("allocator", () -> {
            allocate();
            allocateNative();
            sleep(20);
        }));
        threads.add(repeat("sleeper", () -> sleep(200)));
        for (int i = 1; i <= 2; i++) {
            threads.add(repeat("monitor-" + i, Workload::contendForMonitor));
            threads.add(repeat("lock-" + i, Workload::contendForLock));
        }
        for (Thread thread : threads) thread.join();
        pool.shutdown();
    }
}
