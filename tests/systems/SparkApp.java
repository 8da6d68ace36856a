import java.util.Collections;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;

/** Usage: SparkApp EXECUTORS ODD_EXECUTOR_ID. Tasks spend their time in planted(), or on the odd executor in odd(). */
public class SparkApp {
    static volatile long sink;

    static long planted(long x) {
        for (int i = 0; i < 5_000_000; i++) x = x * 6364136223846793005L + (x >>> 29);
        return x;
    }

    static long odd(long x) {
        for (int i = 0; i < 5_000_000; i++) x = x * 2862933555777941757L + (x >>> 31);
        return x;
    }

    public static void main(String[] arguments) {
        int tasks = 8 * Integer.parseInt(arguments[0]);
        String oddExecutor = arguments[1];
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("planted"))) {
            spark.parallelize(Collections.nCopies(tasks, 0), tasks).foreach(task -> {
                boolean isOdd = SparkEnv.get().executorId().equals(oddExecutor);
                for (long end = System.nanoTime() + 2_000_000_000L; System.nanoTime() < end; )
                    sink = isOdd ? odd(sink + 1) : planted(sink + 1);
            });
        }
    }
}
