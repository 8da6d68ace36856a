#include "rules/java_patterns.h"

struct pattern *java_hidden_pattern(struct job *job)
{
    return pattern_new(
        job,
        "(?:.*\\$\\$Lambda[^(]*|java.lang.invoke.(?:LambdaForm\\$[A-Z]*MH.*|\\w+\\$Holder|VarHandleGuards))"
        "\\.[a-zA-Z]\\w*"
        "|java.lang.(?:Thread.runWith|VirtualThread\\$VThreadContinuation\\$1.run)"
        "|java.security.AccessController.executePrivileged"
        "|jdk.internal.(?:reflect.Direct\\w+HandleAccessor.invokeImpl|vm.Continuation.enter0?)",
        PATTERN_WHOLE | PATTERN_HOT, 0);
}

/* Go's packages are lower case, while a Java class starts with a capital or, as Scala's can, has a '$'. */
#define CLASS "(?:[^a-z0-9_./ :(*]|\\w*\\$)[^./+ :(*]*"
/* The tail of a hidden class, such as a lambda's: "+0x00007f/1234". */
#define TAIL "(?:[./+][0-9][0-9a-fx]*)*"
#define PARAMETERS "(?:\\(.*\\))?"

struct pattern *java_method_pattern(struct job *job)
{
    /* With dots alone, Go's "main.Server.Run" and "main.Serve.func1" differ from Java's only in the method.
     */
    return pattern_new(job,
                       "(?:[\\w$]++/)+" CLASS TAIL "\\.[^./ :(*]+" PARAMETERS
                       "|(?:[a-z_][\\w$]*+\\.)+" CLASS TAIL "\\.(?![A-Z0-9]|func[0-9])[^./ :(*]+" PARAMETERS,
                       PATTERN_WHOLE | PATTERN_HOT, 0);
}
