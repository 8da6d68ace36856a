import java.util.Arrays;
import javax.tools.ToolProvider;

/** Runs javac again and again. Usage: Compile ROUNDS ARGUMENT... */
public class Compile {
    public static void main(String[] arguments) {
        String[] options = Arrays.copyOfRange(arguments, 1, arguments.length);
        for (int left = Integer.parseInt(arguments[0]); left > 0; left--) {
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, options) != 0) System.exit(1);
        }
    }
}
