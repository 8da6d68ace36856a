package shop;

import java.io.*;
import java.lang.management.ManagementFactory;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;
import java.util.zip.Deflater;
import javax.management.ObjectName;
import jdk.jfr.*;
import one.profiler.AsyncProfiler;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.util.Callback;
import org.h2.jdbcx.JdbcConnectionPool;

/**
 * A shop on Jetty and H2, in which faults can be planted. Usage: java shop.Shop BACK_END_PORT PIPE
 *
 * <p>It prints its port, and then obeys lines on standard input, answering each with "ok": "prepare FAULT",
 * "start default|profile|async FILE", "plant FAULT", "mend" and "stop". findings.py drives it.
 */
public class Shop extends Handler.Abstract {
    static final ReentrantLock PRICES = new ReentrantLock();
    static final Object STOCK = new Object();
    static final Queue<Object> KEPT = new ConcurrentLinkedQueue<>();
    static final byte[] PICTURE = new byte[400_000];
    static volatile String fault = "";
    static volatile Object sink;
    static JdbcConnectionPool database;
    static int backEnd;
    static String pipe;

    static class Coupons {
        static { nap(2000); }
        static void load() {}
    }

    static void nap(long millis) {
        try { Thread.sleep(millis); } catch (InterruptedException e) { throw new IllegalStateException(e); }
    }

    static String listItems(int kind) throws SQLException {
        StringBuilder page = new StringBuilder();
        try (java.sql.Connection connection = database.getConnection();
                PreparedStatement query = connection.prepareStatement("select name, price from item where kind = ? order by price")) {
            query.setInt(1, kind);
            for (ResultSet rows = query.executeQuery(); rows.next(); )
                page.append("<li>").append(rows.getString(1)).append(": ").append(rows.getInt(2));
        }
        return page.toString();
    }

    static void lookUpPrice() { PRICES.lock(); PRICES.unlock(); }

    static void reserve() { synchronized (STOCK) { sink = STOCK; } }

    static void askBank() throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), backEnd)) {
            socket.getOutputStream().write(fault.equals("endpoint") ? 1 : 0);
            socket.getInputStream().read();
        }
    }

    static synchronized void readCatalogue() throws IOException {
        try (FileInputStream file = new FileInputStream(pipe)) { file.read(); }
    }

    static void parseQuantity(String text) {
        for (int i = 0; i < 150; i++)
            try { sink = Integer.parseInt(text); } catch (NumberFormatException e) { sink = e; }
    }

    static void packPicture() {
        Deflater deflater = new Deflater(9);
        deflater.setInput(PICTURE);
        deflater.finish();
        for (byte[] packed = new byte[8192]; !deflater.finished(); ) deflater.deflate(packed);
        deflater.end();
    }

    static void rememberSession() { for (int i = 0; i < 200; i++) KEPT.add(new byte[1000]); }

    static void rank() {
        long value = 1;
        for (long i = 0; i < 3_000_000; i++) value = (value ^ value >>> 29) * 0x9E3779B97F4A7C15L + i;
        sink = value;
    }

    static void serve(int id, Response response, Callback callback) {
        try {
            String page = listItems(id % 20);
            sink = new byte[300_000];
            lookUpPrice();
            if (id % 4 == 0) askBank();
            if (id % 50 == 0) reserve();
            switch (fault) {
                case "file" -> { if (id % 40 == 0) readCatalogue(); }
                case "exceptions" -> parseQuantity("many");
                case "native" -> packPicture();
                case "leak" -> rememberSession();
                case "pinned" -> Coupons.load();
                case "odd" -> rank();
                case "starved" -> { for (int i = 0; i < 3; i++) rank(); }
                default -> {}
            }
            Content.Sink.write(response, true, page, callback);
        } catch (IOException | SQLException e) {
            callback.failed(e);
        }
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        int id = Integer.parseInt(request.getHttpURI().getPath().substring(1));
        Runnable work = () -> serve(id, response, callback);
        if (fault.equals("pinned")) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work);
        else work.run();
        return true;
    }

    static Void doChores() throws Exception {
        for (; ; nap(200)) {
            switch (fault) {
                case "gc" -> System.gc();
                case "safepoint" -> ManagementFactory.getPlatformMBeanServer().invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                        new Object[] {new String[] {"-all"}}, new String[] {String[].class.getName()});
                case "convoy" -> { PRICES.lock(); nap(250); PRICES.unlock(); }
                case "hang" -> { synchronized (STOCK) { nap(4000); } }
                default -> {}
            }
        }
    }

    static void prepare(String fault) {
        KEPT.clear();
        if (fault.equals("gc") || fault.equals("safepoint")) for (int i = 0; i < 3_000_000; i++) KEPT.add(new int[4]);
        System.gc();
    }

    static void obey() throws Exception {
        Recording recording = null;
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = orders.readLine()) != null; System.out.println("ok")) {
            String[] words = line.split(" ");
            if (words[0].equals("prepare")) prepare(words[1]);
            else if (words[0].equals("plant")) fault = words[1];
            else if (words[0].equals("mend")) fault = "";
            else if (words[0].equals("stop") && recording == null) AsyncProfiler.getInstance().execute("stop");
            else if (words[0].equals("stop")) recording.stop();
            else if (words[1].equals("async"))
                AsyncProfiler.getInstance().execute("start,event=cpu,wall=20ms,lock=10ms,alloc=2m,live,jfrsync=profile,file=" + words[2]);
            else {
                recording = new Recording(Configuration.getConfiguration(words[1]));
                recording.setDestination(Path.of(words[2]));
                recording.start();
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        backEnd = Integer.parseInt(arguments[0]);
        pipe = arguments[1];
        new Random(1).nextBytes(PICTURE);
        database = JdbcConnectionPool.create("jdbc:h2:mem:shop", "", "");
        database.getConnection().createStatement().execute("create table item(kind int, name varchar, price int) as "
                + "select mod(x, 20), 'item ' || x, mod(x * 7919, 1000) from system_range(1, 2000); create index on item(kind)");
        Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        server.setHandler(new Shop());
        server.start();
        Executors.newSingleThreadExecutor(task -> new Thread(task, "chores")).submit(Shop::doChores);
        System.out.println(server.getURI().getPort());
        obey();
        System.exit(0);
    }
}
