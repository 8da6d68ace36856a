import one.convert.Arguments;
import one.convert.JfrToPprof;

/** The counterpart of calls.c for jfrconv. Usage: JfrconvCalls FLAG INPUT OUTPUT COUNT */
public class JfrconvCalls {
    public static void main(String[] arguments) throws Exception {
        for (int left = Integer.parseInt(arguments[3]); left > 0; left--) {
            new java.io.File(arguments[2]).delete();
            long start = System.nanoTime();
            JfrToPprof.convert(arguments[1], arguments[2], new Arguments(arguments[0], "-o", "pb.gz"));
            System.out.println((System.nanoTime() - start) / 1e9);
        }
    }
}
