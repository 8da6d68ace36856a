import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple2;

/**
 * Merges more recordings than one machine can read: prof-convert runs over each partition's files, and then over the
 * partial results, a few at a time. A task only returns its result, so a retried one cannot count twice.
 */
public final class FleetMerge implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int BAD_INPUT = 1;
    private static final int FILES_TO_A_LISTING = 64;
    /** The start of a JFR chunk's header. */
    private static final int JFR_MAGIC = 0x464C5200, VERSION_AT = 4, SIZE_AT = 8, START_AT = 32, HEADER_SIZE = 40;
    /** The job asks for these labels itself, so their absence is nothing to tell the user. */
    private static final String ABSENT_LABEL = ".*no sample has the label '(pool|state|class)'";

    /** `pfz` is null if no file had samples. */
    record Partial(byte[] pfz, List<String> notes) implements Serializable {}

    record Run(int status, List<String> messages) {}

    private final String tool;
    private final List<String> options = new ArrayList<>();
    private final SerializableConfiguration hadoop;

    private FleetMerge(String tool, List<String> userOptions, Configuration hadoop) {
        this.tool = tool;
        this.hadoop = new SerializableConfiguration(hadoop);
        // Without what differs from process to process, a partial result grows only with distinct stacks.
        options.addAll(List.of("--norm", "--no-times", "--labels", "pool,state,class"));
        options.addAll(userOptions);
    }

    public static void main(String[] arguments) throws IOException {
        if (arguments.length < 2 || !arguments[1].endsWith(".pfz")) {
            System.err.println("usage: FleetMerge DIRECTORY OUTPUT.pfz [prof-convert's options]");
            System.exit(2);
        }
        SparkConf settings = new SparkConf().setIfMissing("spark.app.name", "prof-convert fleet merge");
        try (JavaSparkContext spark = new JavaSparkContext(settings)) {
            Configuration hadoop = spark.hadoopConfiguration();
            var output = new org.apache.hadoop.fs.Path(arguments[1]);
            FileSystem target = output.getFileSystem(hadoop);
            if (target.exists(output)) throw new IOException(output + " exists already");
            var job = new FleetMerge(settings.get("spark.fleet.tool", "prof-convert"),
                    List.of(arguments).subList(2, arguments.length), hadoop);

            long start = System.nanoTime();
            Map<String, Long> files = listSizes(arguments[0], settings.get("spark.fleet.glob", "*.jfr"), hadoop);
            if (files.isEmpty()) throw new IOException("no file in " + arguments[0] + " matches spark.fleet.glob");
            List<List<String>> partitions = partition(job.groupOverlapping(spark, files), files,
                    settings.getSizeAsBytes("spark.fleet.partitionSize", "1g"));
            Partial result = job.merge(spark, partitions, Math.max(2, settings.getInt("spark.fleet.fanIn", 16)));
            result.notes().forEach(System.out::println);
            if (result.pfz() == null) throw new IOException("no file in " + arguments[0] + " has samples");

            var unfinished = new org.apache.hadoop.fs.Path(output.getParent(), "." + output.getName() + ".tmp");
            try (OutputStream stream = target.create(unfinished)) {
                stream.write(result.pfz());
            }
            if (!target.rename(unfinished, output)) throw new IOException("cannot rename " + unfinished);
            long bytes = files.values().stream().mapToLong(Long::longValue).sum();
            System.out.printf("wrote %s from %d files (%.1f MB) in %.1f s%n", output, files.size(), bytes / 1e6,
                    (System.nanoTime() - start) / 1e9);
        }
    }

    private static Map<String, Long> listSizes(String directory, String glob, Configuration hadoop)
            throws IOException {
        var root = new org.apache.hadoop.fs.Path(directory);
        GlobFilter filter = new GlobFilter(glob);
        Map<String, Long> files = new TreeMap<>();
        for (RemoteIterator<LocatedFileStatus> found = root.getFileSystem(hadoop).listFiles(root, true); found.hasNext(); ) {
            LocatedFileStatus file = found.next();
            if (filter.accept(file.getPath())) files.put(file.getPath().toString(), file.getLen());
        }
        return files;
    }

    /** When each chunk of a recording starts. Only the headers are read, unless the file is compressed. */
    private List<Long> chunkStarts(String name) throws IOException {
        var file = new org.apache.hadoop.fs.Path(name);
        List<Long> starts = new ArrayList<>();
        try (InputStream stream = unpacked(file.getFileSystem(hadoop.value()).open(file))) {
            for (byte[] bytes; (bytes = stream.readNBytes(HEADER_SIZE)).length == HEADER_SIZE; ) {
                ByteBuffer header = ByteBuffer.wrap(bytes);
                long size = header.getLong(SIZE_AT);
                if (header.getInt(0) != JFR_MAGIC || header.getShort(VERSION_AT) == 0) break;
                starts.add(header.getLong(START_AT));
                if (size < HEADER_SIZE) break;
                stream.skipNBytes(size - HEADER_SIZE);
            }
        } catch (java.io.EOFException | java.util.zip.ZipException | ZstdIOException damage) {
            // prof-convert will say what is wrong with it.
        } catch (IOException error) {
            if (!isLasting(error)) throw error;
        }
        return starts;
    }

    private static InputStream unpacked(InputStream file) throws IOException {
        var stream = new PushbackInputStream(file, 2);
        byte[] magic = stream.readNBytes(2);
        stream.unread(magic);
        if (Arrays.equals(magic, new byte[] {0x1F, (byte) 0x8B})) return new GZIPInputStream(stream, 1 << 16);
        if (Arrays.equals(magic, new byte[] {0x28, (byte) 0xB5})) return new ZstdInputStream(stream).setLongMax(31);
        return stream;
    }

    /**
     * Files that may share a chunk must go to one task, where prof-convert counts it once. Those whose chunks cannot
     * be listed are grouped by size, which brings copies together.
     */
    private Collection<List<String>> groupOverlapping(JavaSparkContext spark, Map<String, Long> sizes) {
        List<String> names = List.copyOf(sizes.keySet());
        List<List<Long>> starts = spark.parallelize(names, names.size() / FILES_TO_A_LISTING + 1).map(this::chunkStarts).collect();
        int[] leaders = IntStream.range(0, names.size()).toArray();
        Map<Long, Integer> firstWith = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            for (long key : starts.get(i).isEmpty() ? List.of(sizes.get(names.get(i))) : starts.get(i)) {
                Integer other = firstWith.putIfAbsent(key, i);
                if (other != null) leaders[leaderOf(leaders, i)] = leaderOf(leaders, other);
            }
        }
        Map<Integer, List<String>> groups = new TreeMap<>();
        for (int i = 0; i < names.size(); i++)
            groups.computeIfAbsent(leaderOf(leaders, i), leader -> new ArrayList<>()).add(names.get(i));
        return groups.values();
    }

    private static int leaderOf(int[] leaders, int file) {
        while (leaders[file] != file) {
            leaders[file] = leaders[leaders[file]];
            file = leaders[file];
        }
        return file;
    }

    private static List<List<String>> partition(Collection<List<String>> groups, Map<String, Long> sizes, long partitionSize) {
        List<List<String>> partitions = new ArrayList<>();
        long room = 0;
        for (List<String> group : groups) {
            if (room <= 0) {
                partitions.add(new ArrayList<>());
                room = partitionSize;
            }
            partitions.get(partitions.size() - 1).addAll(group);
            room -= group.stream().mapToLong(sizes::get).sum();
        }
        return partitions;
    }

    private Partial merge(JavaSparkContext spark, List<List<String>> partitions, int fanIn) {
        List<Tuple2<Integer, List<String>>> numbered = new ArrayList<>();
        for (List<String> files : partitions) numbered.add(new Tuple2<>(numbered.size(), files));
        JavaPairRDD<Integer, Partial> partials = spark.parallelizePairs(numbered, numbered.size()).mapValues(this::read);
        for (int count = numbered.size(); count > 1; ) {
            count = (count + fanIn - 1) / fanIn;
            partials = partials.groupBy(partial -> partial._1() / fanIn, count).mapValues(this::combine);
        }
        return partials.values().collect().get(0);
    }

    private Partial read(List<String> files) throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory("prof-convert");
        try {
            Path inputs = Files.createDirectory(scratch.resolve("in")), output = scratch.resolve("out.pfz");
            List<String> notes = new ArrayList<>();
            Map<Path, String> copies = fetch(files, inputs, notes);
            Run run = convert(options, List.of(inputs), output);
            if (run.status() != 0) {
                dropUnreadable(copies, scratch.resolve("trial.pfz"), notes);
                if (copies.isEmpty()) return new Partial(null, notes);
                run = convert(options, List.of(inputs), output);
            }
            Partial partial = finish(run, output, notes);
            for (var copy : copies.entrySet())
                notes.replaceAll(note -> note.replace(copy.getKey().toString(), copy.getValue()));
            return partial;
        } finally {
            FileUtil.fullyDelete(scratch.toFile());
        }
    }

    /** Returns the local copies with their original names. */
    private Map<Path, String> fetch(List<String> files, Path inputs, List<String> notes) throws IOException {
        Map<Path, String> copies = new TreeMap<>();
        for (String name : files) {
            var file = new org.apache.hadoop.fs.Path(name);
            Path copy = Files.createDirectories(inputs.resolve("file" + copies.size())).resolve(file.getName());
            try (InputStream stream = file.getFileSystem(hadoop.value()).open(file)) {
                Files.copy(stream, copy);
                copies.put(copy, name);
            } catch (IOException error) {
                if (!isLasting(error)) throw error;
                Files.deleteIfExists(copy);
                notes.add(leftOut(name, error.getMessage()));
            }
        }
        return copies;
    }

    /** Any other failure may pass, so it fails the task, which Spark tries again. */
    private static boolean isLasting(IOException error) {
        return error instanceof java.io.FileNotFoundException || error instanceof java.nio.file.AccessDeniedException
                || error instanceof org.apache.hadoop.security.AccessControlException
                || error instanceof org.apache.hadoop.fs.ChecksumException;
    }

    /** In the words that prof-convert has for an empty or cut file. */
    private static String leftOut(String name, String cause) {
        return "warning: " + name + ": " + cause + "; this input is left out";
    }

    /** Tries each file alone. */
    private void dropUnreadable(Map<Path, String> copies, Path trial, List<String> notes)
            throws IOException, InterruptedException {
        for (Path copy : List.copyOf(copies.keySet())) {
            Run run = convert(options, List.of(copy), trial);
            if (run.status() == 0) continue;
            String cause = run.messages().get(run.messages().size() - 1).replace(copy + ": ", "");
            notes.add(leftOut(copies.remove(copy), cause));
            Files.delete(copy);
        }
    }

    private Partial combine(Iterable<Tuple2<Integer, Partial>> group) throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory("prof-convert");
        try {
            Map<Integer, Partial> inOrder = new TreeMap<>();
            group.forEach(partial -> inOrder.put(partial._1(), partial._2()));
            List<Path> inputs = new ArrayList<>();
            List<String> notes = new ArrayList<>();
            for (Partial partial : inOrder.values()) {
                notes.addAll(partial.notes());
                if (partial.pfz() != null) inputs.add(Files.write(scratch.resolve(inputs.size() + ".pfz"), partial.pfz()));
            }
            Path output = scratch.resolve("out.pfz");
            return inputs.isEmpty() ? new Partial(null, notes) : finish(convert(List.of(), inputs, output), output, notes);
        } finally {
            FileUtil.fullyDelete(scratch.toFile());
        }
    }

    private static Partial finish(Run run, Path output, List<String> notes) throws IOException {
        if (run.status() != 0) throw new IOException(String.join("\n", run.messages()));
        notes.addAll(run.messages());
        return new Partial(Files.readAllBytes(output), notes);
    }

    /** Throws unless it succeeds or finds fault with an input. */
    private Run convert(List<String> flags, List<Path> inputs, Path output) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(tool, "-q", "-f", "-j", "1"));
        command.addAll(flags);
        inputs.forEach(input -> command.add(input.toString()));
        command.add(output.toString());
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            String text = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            int status = process.waitFor();
            // A failure to write is this machine's fault, not an input's.
            if (status != 0 && (status != BAD_INPUT || text.isBlank() || text.contains(output.toString())))
                throw new IOException(tool + " exited with " + status + ": " + text);
            return new Run(status, text.lines().filter(line -> !line.matches(ABSENT_LABEL))
                    .map(line -> line.replaceFirst("^prof-convert: ", "")).toList());
        } finally {
            process.destroyForcibly();
        }
    }
}
