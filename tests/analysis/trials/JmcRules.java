import java.io.File;
import java.util.*;
import java.util.concurrent.Future;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.rules.*;
import org.openjdk.jmc.flightrecorder.rules.util.RulesToolkit;

/** Prints, for each recording, the rules of JMC's automated analysis that warn, the highest score first. */
public class JmcRules {
    static double score(IResult result) {
        IQuantity score = result.getResult(TypedResult.SCORE);
        return score == null ? result.getSeverity().getLimit() : score.doubleValue();
    }

    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            var events = JfrLoaderToolkit.loadEvents(new File(path));
            List<IResult> warnings = new ArrayList<>();
            for (Future<IResult> future : RulesToolkit.evaluateParallel(RuleRegistry.getRules(), events, null, 1).values()) {
                IResult result = future.get();
                if (result.getSeverity() == Severity.WARNING) warnings.add(result);
            }
            warnings.sort(Comparator.comparing(JmcRules::score).reversed().thenComparing(result -> result.getRule().getName()));
            System.out.println(path + "\t" + String.join(", ", warnings.stream().map(result -> result.getRule().getName()).toList()));
        }
        System.exit(0);
    }
}
