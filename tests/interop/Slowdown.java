/** Five steps of equal cost, of which `parse` can be made slower. Usage: java Slowdown FACTOR ROUNDS */
public class Slowdown {
    static final int COST = 100_000;

    static long fetch(long value) {
        for (long i = 0; i < COST; i++) value = (value ^ value >>> 29) * 0x9E3779B97F4A7C15L + i;
        return value;
    }

    static long parse(long value, int factor) {
        for (long i = 0; i < COST * factor; i++) value = (value ^ value >>> 28) * 0x9E3779B97F4A7C15L + i;
        return value;
    }

    static long join(long value) {
        for (long i = 0; i < COST; i++) value = (value ^ value >>> 27) * 0x9E3779B97F4A7C15L + i;
        return value;
    }

    static long render(long value) {
        for (long i = 0; i < COST; i++) value = (value ^ value >>> 26) * 0x9E3779B97F4A7C15L + i;
        return value;
    }

    static long store(long value) {
        for (long i = 0; i < COST; i++) value = (value ^ value >>> 25) * 0x9E3779B97F4A7C15L + i;
        return value;
    }

    public static void main(String[] arguments) {
        int factor = Integer.parseInt(arguments[0]);
        long value = 1;
        for (int round = Integer.parseInt(arguments[1]); round > 0; round--)
            value = store(render(join(parse(fetch(value), factor))));
        System.out.println(value);
    }
}
