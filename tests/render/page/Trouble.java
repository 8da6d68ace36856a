import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Has three troubles, one after another: a lock that is held too long, a slow server, and forced collections. */
public class Trouble {
    interface Task {
        void run() throws Exception;
    }

    static final Object lock = new Object();
    static final List<Object> kept = new ArrayList<>();
    static double sink;

    static Thread start(String name, Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void repeat(String pool, int threads, long millis, Task task) throws InterruptedException {
        long end = System.currentTimeMillis() + millis;
        List<Thread> started = new ArrayList<>();
        for (int i = 0; i < threads; i++)
            started.add(start(pool + "-" + i, () -> {
                while (System.currentTimeMillis() < end)
                    task.run();
            }));
        for (Thread thread : started)
            thread.join();
    }

    static void compute() {
        for (int i = 0; i < 100_000; i++)
            sink += Math.sqrt(i);
    }

    static void holdLock() throws InterruptedException {
        synchronized (lock) {
            Thread.sleep(150);
        }
        Thread.sleep(1);
    }

    static ServerSocket serve(long delay) throws IOException {
        ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        start("acceptor", () -> {
            while (true) {
                Socket client = server.accept();
                start("server", () -> {
                    Thread.sleep(delay);
                    client.close();
                });
            }
        });
        return server;
    }

    static void ask(ServerSocket server) throws IOException {
        try (Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
            socket.getInputStream().read();
        }
    }

    public static void main(String[] arguments) throws Exception {
        ServerSocket quick = serve(15), slow = serve(250);
        for (int i = 0; i < 2_000_000; i++)
            kept.add(new int[1]);
        repeat("worker", 1, 1000, Trouble::compute);
        repeat("locker", 6, 2000, Trouble::holdLock);
        repeat("client", 4, 2000, () -> {
            ask(quick);
            ask(slow);
        });
        repeat("cleaner", 1, 2000, () -> {
            System.gc();
            Thread.sleep(100);
        });
        repeat("worker", 1, 1000, Trouble::compute);
    }
}
