import java.util.SplittableRandom;
import one.profiler.AsyncProfiler;

/**
 * Allocates at the end of chosen call paths. Where every allocation is recorded, that gives a recording of a chosen
 * shape in little time. Usage: Shapes deep|threads|stacks|chunks COUNT [AGENT]
 */
public class Shapes {
    static volatile Object garbage;

    enum Step {
        PARSE { void go(Walk walk) { walk.next().go(walk); } },
        CHECK { void go(Walk walk) { walk.next().go(walk); } },
        PLAN { void go(Walk walk) { walk.next().go(walk); } },
        SCAN { void go(Walk walk) { walk.next().go(walk); } },
        JOIN { void go(Walk walk) { walk.next().go(walk); } },
        SORT { void go(Walk walk) { walk.next().go(walk); } },
        GROUP { void go(Walk walk) { walk.next().go(walk); } },
        FILTER { void go(Walk walk) { walk.next().go(walk); } },
        ENCODE { void go(Walk walk) { walk.next().go(walk); } },
        SEND { void go(Walk walk) { walk.next().go(walk); } },
        END { void go(Walk walk) { garbage = new byte[200 + walk.random.nextInt(300)]; } };

        abstract void go(Walk walk);
    }

    static class Walk {
        static final Step[] STEPS = Step.values();
        final SplittableRandom random;
        long path;
        int left;

        Walk(long seed) {
            random = new SplittableRandom(seed);
        }

        /** The path's decimal digits choose the steps. They go round when the depth needs more of them. */
        Step next() {
            if (left-- == 0) return Step.END;
            int digit = (int) (path % 10);
            path = path / 10 + digit * 100_000_000_000L;
            return STEPS[digit];
        }

        void take(long path, int depth) {
            this.path = path;
            left = depth;
            next().go(this);
        }

        void wander(int times, int paths, int depth) {
            for (int i = 0; i < times; i++) take(random.nextInt(paths), depth);
        }
    }

    static void threads(int count) throws InterruptedException {
        Thread[] pool = new Thread[100];
        for (int first = 0; first < count; first += pool.length) {
            for (int i = 0; i < pool.length; i++) {
                Walk walk = new Walk(first + i);
                pool[i] = new Thread(() -> walk.wander(200, 30, 8), "pool-" + first / pool.length + "-thread-" + i);
                pool[i].start();
            }
            for (Thread thread : pool) thread.join();
        }
    }

    /** If the agent's own thread did this, it would drop the samples that are taken meanwhile. */
    static void endChunk(String agent) throws Exception {
        AsyncProfiler.getInstance(agent).execute("dump,jfr");
    }

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[1]);
        Walk walk = new Walk(1);
        switch (arguments[0]) {
            case "deep" -> {
                for (int i = 0; i < count; i++) walk.wander(1, 1000, 200 + walk.random.nextInt(1800));
            }
            case "threads" -> threads(count);
            case "stacks" -> {
                // A factor that is prime to the count visits each path once, in a scattered order.
                for (long i = 0; i < count; i++) {
                    walk.take(i * 738_219 % count, 10);
                    if (i % 125_000 == 124_999) endChunk(arguments[2]);
                }
            }
            case "chunks" -> {
                for (int i = 0; i < count; i++) {
                    walk.wander(60, 10_000, 12);
                    endChunk(arguments[2]);
                }
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }
}
