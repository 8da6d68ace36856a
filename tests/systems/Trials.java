package bench;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;

/** Two trials. Both spend most of their time in planted(); the second also calls extra(). */
@State(Scope.Benchmark)
@Threads(2)
public class Trials {
    @Param({"a/b c", "50%+x"})
    public String text;

    private long shared;

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static long planted(long x) {
        for (int i = 0; i < 60_000; i++) x = x * 6364136223846793005L + (x >>> 29);
        return x;
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static long extra(long x) {
        for (int i = 0; i < 30_000; i++) x = x * 2862933555777941757L + (x >>> 31);
        return x;
    }

    @Benchmark
    public synchronized long[] work() {
        long[] result = new long[512];
        result[0] = shared = planted(text.startsWith("a") ? shared + 1 : extra(shared + 1));
        return result;
    }
}
