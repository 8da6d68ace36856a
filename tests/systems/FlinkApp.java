import java.util.List;
import java.util.Map;
import java.util.Scanner;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Starts a job with flame graphs on, and then one with them off. For each it prints the endpoint's address, and at a
 * line of input goes on: first to cancel the job, then to stop the cluster.
 */
public class FlinkApp {
    static long planted(long x) {
        for (int i = 0; i < 20_000_000; i++) x = x * 6364136223846793005L + (x >>> 29);
        return x;
    }

    static long step(long x) throws InterruptedException {
        Thread.sleep(8);
        return planted(x);
    }

    public static void main(String[] arguments) throws Exception {
        Scanner input = new Scanner(System.in);
        for (String enabled : List.of("true", "false")) {
            Configuration settings = Configuration.fromMap(Map.of(
                    "rest.flamegraph.enabled", enabled,
                    "rest.flamegraph.num-samples", "60",
                    "rest.flamegraph.delay-between-samples", "20 ms",
                    "rest.flamegraph.refresh-interval", "4 s",
                    "rest.address", "127.0.0.1",
                    "rest.bind-address", "127.0.0.1",
                    "rest.bind-port", "0",
                    "jobmanager.bind-host", "127.0.0.1",
                    "taskmanager.bind-host", "127.0.0.1",
                    "taskmanager.host", "127.0.0.1"));
            StreamExecutionEnvironment job = new StreamExecutionEnvironment(settings).setParallelism(1);
            job.fromSequence(1, Long.MAX_VALUE).map(x -> step(x)).sinkTo(new DiscardingSink<>());
            JobGraph graph = job.getStreamGraph().getJobGraph();
            try (MiniCluster cluster =
                    new MiniCluster(new MiniClusterConfiguration.Builder().setConfiguration(settings).build())) {
                cluster.start();
                cluster.submitJob(graph).get();
                System.out.printf("%s/jobs/%s/vertices/%s/flamegraph%n", cluster.getRestAddress().get(),
                        graph.getJobID(), graph.getVerticesAsArray()[0].getID());
                input.nextLine();
                cluster.cancelJob(graph.getJobID()).get();
                input.nextLine();
            }
        }
    }
}
