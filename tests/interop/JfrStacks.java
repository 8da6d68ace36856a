import java.io.FileInputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.*;
import jdk.jfr.consumer.*;
import org.openjdk.jmc.common.*;
import org.openjdk.jmc.common.item.*;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.internal.*;

/** Prints "parser TAB file TAB event TAB stack TAB count" as the JDK's parser and JMC's see each file. */
public class JfrStacks {
    static final Map<String, Long> counts = new TreeMap<>();

    static void count(String parser, String file, String event, List<String> leafFirst) {
        Collections.reverse(leafFirst);
        String stack = leafFirst.isEmpty() ? "[no_stack]" : String.join(";", leafFirst);
        counts.merge(String.join("\t", parser, file, event, stack), 1L, Long::sum);
    }

    static String frame(String type, String method, boolean isC) {
        return isC || type == null || type.isEmpty() ? method : type + "." + method;
    }

    /** C functions have these descriptors, and their library for a class. */
    static boolean isC(String descriptor, String type) {
        return descriptor.endsWith(")L;") && !type.toLowerCase().matches(".*(jit|inlined|interpreted).*");
    }

    static void readWithJdk(String file) throws Exception {
        for (RecordedEvent event : RecordingFile.readAllEvents(Path.of(file))) {
            List<String> frames = new ArrayList<>();
            if (event.getStackTrace() != null) {
                for (RecordedFrame frame : event.getStackTrace().getFrames()) {
                    RecordedMethod method = frame.getMethod();
                    frames.add(frame(method.getType().getName(), method.getName(), isC(method.getDescriptor(), frame.getType())));
                }
            }
            count("jdk", file, event.getEventType().getName(), frames);
        }
    }

    static void readWithJmc(String file) throws Exception {
        // Only this loader can be told to keep hidden frames.
        for (EventArray events : FlightRecordingLoader.loadStream(new FileInputStream(file), false, true).getArrays()) {
            IMemberAccessor<IMCStackTrace, IItem> traces = JfrAttributes.EVENT_STACKTRACE.getAccessor(events.getType());
            for (IItem event : events.getEvents()) {
                IMCStackTrace trace = traces == null ? null : traces.getMember(event);
                List<String> frames = new ArrayList<>();
                for (IMCFrame frame : trace == null ? List.<IMCFrame>of() : trace.getFrames()) {
                    IMCMethod method = frame.getMethod();
                    frames.add(frame(method.getType().getFullName(), method.getMethodName(),
                            isC(method.getFormalDescriptor(), frame.getType().getName())));
                }
                count("jmc", file, events.getType().getIdentifier(), frames);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        for (String file : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            if (arguments[0].contains("jdk")) readWithJdk(file);
            if (arguments[0].contains("jmc")) readWithJmc(file);
        }
        PrintStream out = new PrintStream(System.out, false, "UTF-8");
        counts.forEach((key, count) -> out.println(key + "\t" + count));
        out.flush();
    }
}
