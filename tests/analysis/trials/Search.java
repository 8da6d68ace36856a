import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Random;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.ByteBuffersDirectory;

/**
 * Indexes and searches made-up text with Lucene. Usage: java Search base|shared|leaf
 *
 * <p>Each regression adds a tenth to the CPU time of the process. In `shared` a new method, suggest, runs more
 * searches. In `leaf` the method checksum does more work itself.
 */
public class Search {
    static final OperatingSystemMXBean SYSTEM = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    static final int ROUNDS = 20, WORDS = 5000;
    static final Random TEXT = new Random(1), EXTRA = new Random(2);
    static long result;

    static String word(Random random) { return "w" + Integer.toString((int) Math.pow(WORDS, random.nextDouble()), 36); }

    static void index(IndexWriter writer) throws Exception {
        for (int i = 0; i < 300; i++) {
            StringBuilder text = new StringBuilder();
            for (int n = 0; n < 100; n++) text.append(word(TEXT)).append(' ');
            Document document = new Document();
            document.add(new TextField("text", text.toString(), Field.Store.YES));
            writer.addDocument(document);
        }
    }

    static void query(IndexSearcher searcher, Random random) throws Exception {
        BooleanQuery.Builder any = new BooleanQuery.Builder();
        for (int i = 0; i < 3; i++) any.add(new TermQuery(new Term("text", word(random))), BooleanClause.Occur.SHOULD);
        result += searcher.search(any.build(), 10).scoreDocs.length;
        result += searcher.count(new PhraseQuery("text", word(random), word(random)));
    }

    static void answer(IndexSearcher searcher) throws Exception { for (int i = 0; i < 100; i++) query(searcher, TEXT); }

    static void suggest(IndexSearcher searcher) throws Exception { for (int i = 0; i < 5; i++) query(searcher, EXTRA); }

    static void checksum() {
        long value = result;
        for (long i = 0; i < 1_000_000; i++) value = (value ^ value >>> 29) * 0x9E3779B97F4A7C15L + i;
        result = value;
    }

    public static void main(String[] arguments) throws Exception {
        var clock = ManagementFactory.getThreadMXBean();
        IndexWriterConfig config = new IndexWriterConfig(new StandardAnalyzer()).setMergeScheduler(new SerialMergeScheduler());
        long added = 0;
        try (IndexWriter writer = new IndexWriter(new ByteBuffersDirectory(), config)) {
            for (int round = 0; round < ROUNDS; round++) {
                index(writer);
                try (DirectoryReader reader = DirectoryReader.open(writer)) {
                    IndexSearcher searcher = new IndexSearcher(reader);
                    answer(searcher);
                    checksum();
                    while (!arguments[0].equals("base") && 11 * added < SYSTEM.getProcessCpuTime()) {
                        long before = clock.getCurrentThreadCpuTime();
                        if (arguments[0].equals("shared")) suggest(searcher);
                        else checksum();
                        added += clock.getCurrentThreadCpuTime() - before;
                    }
                }
            }
        }
    }
}
