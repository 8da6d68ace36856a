import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.regex.Pattern;
import jdk.jfr.*;
import jdk.jfr.consumer.*;
import org.openjdk.jmc.flightrecorder.internal.*;

/**
 * Compares a recording with our reading of it, and with a copy that went through an archive. Each line of standard
 * input is "CHECK TAB ORIGINAL TAB OTHER", and gets one line of output: "same N", "unread WHY" or "differs HOW".
 *
 * <p>An event is compared as a line: its type, and a cell for each field. A cell is a letter for the sort of value,
 * and a number. For a text, struct or array the number is a hash of all that it holds, however deep.
 */
public class SameEvents {
    static final int DEEPEST = 2000;
    /** The JDK reads the JVM's modified UTF-8 as plain UTF-8, which turns the first two of these into the third. */
    static final Pattern GARBLED = Pattern.compile("[\\x00\\x{10000}-\\x{10FFFF}\\x{FFFD}]");
    static final Map<Object, Long> known = new IdentityHashMap<>();
    static final Map<ValueDescriptor, Character> marks = new IdentityHashMap<>();

    /** The peer cannot read the original, so there is nothing to compare with. */
    static class Unread extends Exception {
        Unread(Throwable cause) {
            super(cause.toString());
        }
    }

    static long mix(long hash, String text) {
        for (byte each : text.getBytes(UTF_8)) hash = (hash ^ (each & 255)) * 0x100000001B3L;
        return hash;
    }

    static String valueCell(Object value, int depth) {
        if (value == null || depth > DEEPEST) return "n0";
        if (value instanceof Boolean flag) return flag ? "i1" : "i0";
        if (value instanceof Float || value instanceof Double) return "r" + Double.doubleToLongBits(((Number) value).doubleValue());
        if (value instanceof Number number) return "i" + number.longValue();
        long hash = 1;
        if (value instanceof Object[] items) {
            for (Object item : items) hash = mix(mix(hash, valueCell(item, depth + 1)), ",");
            return "a" + hash;
        }
        if (!(value instanceof RecordedObject struct)) return "s" + mix(1, GARBLED.matcher(value.toString()).replaceAll(""));
        if (known.containsKey(struct)) return "o" + known.get(struct);
        for (ValueDescriptor field : struct.getFields())
            hash = mix(mix(mix(hash, field.getName()), fieldCell(struct, field, depth + 1)), ",");
        if (known.size() > 500_000) known.clear();
        if (!(struct instanceof RecordedFrame)) known.put(struct, hash);
        return "o" + hash;
    }

    /** The JDK has its own ways to say "none" and "for ever". */
    static String timeCell(String mark, long raw, long seconds, long nanos) {
        if (raw == Long.MIN_VALUE) return "n0";
        return mark + (raw == Long.MAX_VALUE ? raw : seconds * 1_000_000_000 + nanos);
    }

    static char markOf(ValueDescriptor field) {
        return field.getAnnotation(Timestamp.class) != null ? 't' : field.getAnnotation(Timespan.class) != null ? 'd' : 'i';
    }

    static String fieldCell(RecordedObject struct, ValueDescriptor field, int depth) {
        String name = field.getName();
        Object value = struct.getValue(name);
        if (!(value instanceof Number) || value instanceof Float || value instanceof Double) return valueCell(value, depth);
        long raw = struct.getLong(name);
        char mark = marks.computeIfAbsent(field, SameEvents::markOf);
        if (mark == 'i') return "i" + raw;
        if (mark == 't') {
            Instant time = struct.getInstant(name);
            return timeCell("t", raw, time.getEpochSecond(), time.getNano());
        }
        Duration length = struct.getDuration(name);
        return timeCell("d", raw, length.getSeconds(), length.getNano());
    }

    static String[] cells(RecordedEvent event) {
        // Like JMC, we give the types of JDK 9 and 10 the names that they have had since.
        List<String> cells = new ArrayList<>(List.of(event.getEventType().getName().replace("com.oracle.jdk.", "jdk.")));
        for (ValueDescriptor field : event.getFields()) cells.add(fieldCell(event, field, 0));
        return cells.toArray(String[]::new);
    }

    interface Lines {
        /** Null at the end. */
        String[] next() throws Exception;
    }

    /**
     * RecordingFile times a chunk by the clock of the first one with the same types. For a key that the chunk before
     * had too, it gives that chunk's value, such as a thread's old name. Given chunks one by one, it does neither.
     */
    static class JdkLines implements Lines, AutoCloseable {
        final RandomAccessFile whole;
        final Path piece = Files.createTempFile("chunk", ".jfr");
        final boolean byChunk;
        RecordingFile file;
        RecordedEvent event;

        JdkLines(String path, boolean byChunk) throws IOException {
            whole = new RandomAccessFile(path, "r");
            this.byChunk = byChunk;
        }

        boolean openNext() throws IOException {
            long start = whole.getFilePointer(), left = whole.length() - start;
            if (left == 0) return false;
            whole.seek(start + 8);
            long size = byChunk ? whole.readLong() : left;
            if (size <= 16 || size > left) throw new IOException("a chunk has no valid size");
            byte[] bytes = new byte[(int) size];
            whole.seek(start);
            whole.readFully(bytes);
            if (file != null) file.close();
            known.clear();
            file = new RecordingFile(Files.write(piece, bytes));
            return true;
        }

        public String[] next() throws IOException {
            while (file == null || !file.hasMoreEvents()) if (!openNext()) return null;
            return cells(event = file.readEvent());
        }

        public void close() throws IOException {
            if (file != null) file.close();
            whole.close();
            Files.delete(piece);
        }
    }

    static String[] nextOfOriginal(JdkLines lines) throws Unread {
        try {
            return lines.next();
        } catch (Exception | InternalError error) {
            throw new Unread(error);
        }
    }

    static String compare(String original, boolean byChunk, Lines others) throws Exception {
        Map<String, Long> wrong = new TreeMap<>();
        long count = 0, drift = 0;
        try (JdkLines lines = new JdkLines(original, byChunk)) {
            for (String[] theirs; (theirs = nextOfOriginal(lines)) != null; count++) {
                String[] ours = others.next();
                if (ours == null || !ours[0].equals(theirs[0]) || ours.length != theirs.length)
                    return "differs at event " + count + ": " + theirs[0] + " is " + Arrays.toString(ours);
                for (int i = 1; i < ours.length; i++) {
                    if (ours[i].equals(theirs[i])) continue;
                    char sort = ours[i].charAt(0);
                    if (sort == theirs[i].charAt(0) && (sort == 't' || sort == 'd'))
                        drift = Math.max(drift, Math.abs(numberIn(ours[i]) - numberIn(theirs[i])));
                    else wrong.merge(theirs[0] + "." + lines.event.getFields().get(i - 1).getName(), 1L, Long::sum);
                }
            }
        }
        if (others.next() != null) return "differs by having more than " + count + " events";
        return (wrong.isEmpty() ? "same " + count : "differs in " + wrong) + (drift == 0 ? "" : ", times within " + drift + " ns");
    }

    static long numberIn(String cell) {
        return Long.parseLong(cell.substring(1));
    }

    static String values(String original, String printer) throws Exception {
        Process process = new ProcessBuilder(printer, original).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            return compare(original, true, () -> Optional.ofNullable(lines.readLine()).map(line -> line.split("\t")).orElse(null));
        } finally {
            process.destroy();
        }
    }

    static String events(String original, String copy, boolean byChunk) throws Exception {
        try (JdkLines lines = new JdkLines(copy, byChunk)) {
            String outcome = compare(original, byChunk, lines);
            return byChunk || outcome.matches("same \\d+") ? outcome : outcome + "; chunk by chunk, " + events(original, copy, true);
        }
    }

    /** Runs `jfr view` in this JVM, which saves starting one for each file. */
    static List<String> view(String name, String path) throws Exception {
        var command = Class.forName("jdk.jfr.internal.tool.View");
        var constructor = command.getDeclaredConstructor();
        var execute = command.getMethod("execute", Deque.class);
        constructor.setAccessible(true);
        execute.setAccessible(true);
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        PrintStream out = System.out;
        System.setOut(new PrintStream(text, true, UTF_8));
        try {
            execute.invoke(constructor.newInstance(), new ArrayDeque<>(List.of("--width", "200", name, path)));
        } finally {
            System.setOut(out);
        }
        return text.toString(UTF_8).lines().toList();
    }

    static String views(String name, String original, String copy) throws Exception {
        List<String> theirs, ours;
        try {
            theirs = view(name, original);
        } catch (java.lang.reflect.InvocationTargetException error) {
            throw new Unread(error.getCause());
        }
        ours = view(name, copy);
        for (int i = 0; i < Math.min(theirs.size(), ours.size()); i++)
            if (!theirs.get(i).equals(ours.get(i))) return "differs in line " + i + ": " + theirs.get(i) + " is " + ours.get(i);
        return theirs.size() == ours.size() ? "same " + ours.size() : "differs in its length";
    }

    /** Where two recorders give a type different fields, JMC adds a random UUID to the second name. */
    static String nameOf(EventArray events) {
        return events.getType().getIdentifier().replaceFirst("\\p{XDigit}{8}(-\\p{XDigit}+){4}$", "");
    }

    static Map<String, Integer> countWithJmc(String path) throws Exception {
        Map<String, Integer> counts = new TreeMap<>();
        try (InputStream in = new BufferedInputStream(new FileInputStream(path))) {
            for (EventArray events : FlightRecordingLoader.loadStream(in, false, true).getArrays())
                if (events.getEvents().length > 0) counts.merge(nameOf(events), events.getEvents().length, Integer::sum);
        }
        return counts;
    }

    static String jmc(String original, String copy) throws Exception {
        Map<String, Integer> theirs, ours;
        try {
            theirs = countWithJmc(original);
        } catch (Exception error) {
            throw new Unread(error);
        }
        ours = countWithJmc(copy);
        int all = theirs.values().stream().mapToInt(count -> count).sum(), again = ours.values().stream().mapToInt(count -> count).sum();
        return theirs.equals(ours) ? "same " + all : "differs by type, with " + all + " events and " + again + " in the copy";
    }

    static String check(String name, String original, String other) {
        try {
            return switch (name) {
                case "values" -> values(original, other);
                case "events" -> events(original, other, false);
                case "jmc" -> jmc(original, other);
                default -> views(name, original, other);
            };
        } catch (Unread error) {
            return "unread " + error.getMessage();
        } catch (Exception | InternalError error) {
            return "differs by " + error + " " + error.getCause();
        } finally {
            known.clear();
            marks.clear();
        }
    }

    public static void main(String[] arguments) throws Exception {
        java.util.logging.LogManager.getLogManager().reset();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            String[] words = line.split("\t");
            System.out.println(check(words[0], words[1], words[2]).replaceAll("\\s+", " "));
        }
    }
}
