# What stays behind when a recording's events are printed, cut or archived, unless secrets are asked for.
# `event` is a type's name, in which * stands for any text. With `fields`, those fields become null and the
# rest of the event stays. Without it, the whole event is left out.
secrets:
  # Environment variables, and system and security properties.
  - {event: jdk.InitialEnvironmentVariable}
  - {event: jdk.InitialSystemProperty}
  - {event: jdk.InitialSecurityProperty}
  - {event: jdk.SecurityPropertyModification}
  # The JVM's command line. Flags that take text hold parts of it, such as the command of OnError.
  - {event: jdk.JVMInformation, fields: [jvmArguments, jvmFlags, javaArguments]}
  - {event: jdk.StringFlag, fields: [value]}
  - {event: jdk.StringFlagChanged, fields: [oldValue, newValue]}
  # The options of agents.
  - {event: jdk.JavaAgent, fields: [options]}
  - {event: jdk.NativeAgent, fields: [options]}
  # Other processes, with their command lines.
  - {event: jdk.SystemProcess}
  - {event: profiler.ProcessSample}
  - {event: jdk.ProcessStart, fields: [command, directory]}
  # The same under the names of format 0.9 (Oracle's JDK 7 and 8, and JRockit).
  - {event: os.initial_environment_variable}
  - {event: os.environment}
  - {event: vm.initial_system_property}
  - {event: vm.system_properties}
  - {event: os.system_process}
  - {event: os.processes}
  - {event: vm.flag.string, fields: [value]}
  - {event: vm.flag.string_changed, fields: [old_value, new_value]}
