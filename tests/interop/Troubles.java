import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;

/** Records pauses, contention, pinning and a deadlock. Needs JDK 21. Usage: java Troubles.java OUT.jfr */
public class Troubles {
    static final Object LOCK = new Object();

    static class SlowToLoad {
        static { nap(); }
        static void load() {}
    }

    static void nap() {
        try { Thread.sleep(60); } catch (InterruptedException e) { throw new IllegalStateException(e); }
    }

    static void contend() { for (int i = 0; i < 2; i++) synchronized (LOCK) { nap(); } }

    static void deadlock(Object first, Object second, Phaser both) {
        synchronized (first) {
            both.arriveAndAwaitAdvance();
            synchronized (second) { nap(); }
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (Recording recording = new Recording(Configuration.getConfiguration("profile"))) {
            recording.enable("jdk.ThreadDump").with("period", "endChunk");
            recording.start();
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < 4; i++) threads.add(Thread.ofPlatform().start(Troubles::contend));
            threads.add(Thread.ofVirtual().start(() -> SlowToLoad.load()));
            for (Thread thread : threads) thread.join();
            Object left = new Object(), right = new Object();
            Phaser both = new Phaser(2);
            Thread.ofPlatform().daemon().start(() -> deadlock(left, right, both));
            Thread.ofPlatform().daemon().start(() -> deadlock(right, left, both));
            while (ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null) nap();
            for (int i = 0; i < 3; i++) System.gc();
            recording.stop();
            recording.dump(Path.of(arguments[0]));
        }
    }
}
