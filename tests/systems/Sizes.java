package bench;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** An operation of the larger trial allocates twice as much, and computes ten times as long. */
@State(Scope.Thread)
public class Sizes {
    @Param({"1", "10"})
    public int size;

    private long state;

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static long compute(long x, int rounds) {
        for (int i = 0; i < rounds; i++) x = x * 6364136223846793005L + (x >>> 29);
        return x;
    }

    @Benchmark
    public long[] work() {
        long[] result = new long[size == 1 ? 510 : 1022];
        result[0] = state = compute(state + 1, 5000 * size);
        return result;
    }
}
