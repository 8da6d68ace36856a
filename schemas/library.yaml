# Code that is not the user's own. A pattern matches a whole name, with each '/' read as '.'; `file` matches a
# source file's path as it stands. `is` is "library" unless stated.
library:
  # The JDK, and the runtimes of the JVM's other languages.
  - frame: (?:javax?|jdk|sun|com\.sun|kotlinx?|scala|groovy|org\.codehaus\.groovy|clojure|android|dalvik|com\.android|libcore)\..*
    is: runtime
  # Generated classes, and what profilers put where a frame should be.
  - frame: .*\$\$(?:Lambda|FastClassBy|EnhancerBy|SpringCGLIB).*|.*\$Proxy\d*\..*|\[.*\]|\((?:program|idle|root|garbage collector)\)|.*0x[0-9a-f]+|unknown\w*
    is: runtime
  # In a Java program, all that is no Java method is the JVM, the C library or the kernel.
  - frame: (?!(?:[^ :(]*\.)?(?:[^a-z_. :(]|[^. :($]*\$)[^. :(]*\.(?!(?:so|part|isra|cold|constprop)\b)[^. :(\d][^. :(]*(?:[:@(_].*)?$).*
    beside: java\.(?:lang|util)\.[\w.]*[A-Z].*|JavaMain|Thread::call_run
    is: runtime
  # Go, Rust, C++ and C.
  - frame: >-
      (?x) (?: runtime | internal | syscall | sync | reflect | os | io | net | time | fmt | strings | strconv | bytes | bufio | sort
      | slices | maps | math | crypto | compress | encoding | regexp | context | unicode | hash | database | go | text | log ) \. .*
    beside: runtime\.(?:main|goexit|mallocgc|systemstack|mcall)
    is: runtime
  - frame: >-
      (?x) <?(?:std|core|alloc|__gnu_cxx)::.* | _start | __\w+ | _(?:int|IO|dl)_\w+ | start_thread | clone3? | pthread_\w+ | lib\w+\.so.*
      | (?:m|c|re)alloc | c?free | operator\ (?:new|delete).* | (?:mem|str)(?:cpy|move|set|cmp|len|chr) | .*_\[k\]
    is: runtime
  # Node and Python. py-spy has the file in the frame's name.
  - {file: 'node:.*|.*/lib/python[\d.]*/(?!(?:site|dist)-packages/).*', frame: '.* \(<frozen .*', is: runtime}
  - {file: '.*/(?:node_modules|(?:site|dist)-packages|pkg/mod|vendor|\.cargo/registry)/.*', frame: '.*\b(?:site|dist)-packages\..*'}

  # Well-known libraries of the JVM.
  - frame: >-
      (?x) (?: jakarta | akka | reactor | okhttp3 | okio | retrofit2 | feign | cats | zio | play | rx | oracle | redis\.clients | ch\.qos | one\.profiler
      | net\.(?:bytebuddy|jpountz|sf) | software\.amazon | it\.unimi\.dsi | androidx | datadog
      | org\.(?:apache|eclipse|springframework|hibernate|jboss|glassfish|h2|postgresql|mariadb|sqlite|mongodb|bson|jooq|mybatis
        |slf4j|junit|testng|mockito|openjdk|gradle|graalvm|codehaus|sparkproject|json4s|json|yaml|xerial|rocksdb|roaringbitmap|antlr
        |objectweb|bouncycastle|elasticsearch|opensearch|xnio|jctools|aspectj|thymeleaf|joda|quartz|reactivestreams)
      | com\.(?:google|fasterxml|zaxxer|mysql|microsoft\.sqlserver|amazonaws|datastax|datadoghq|esotericsoftware|squareup|typesafe
        |codahale|lmax|rabbitmq|mongodb|hazelcast|univocity|twitter\.chill|github\.(?:benmanes|luben))
      | io\.(?:netty|grpc|vertx|undertow|quarkus|micronaut|micrometer|helidon|ktor|reactivex|lettuce|opentelemetry|prometheus|dropwizard)
      ) \. .*

  # What the findings look for in stacks.
  - frame: >-
      (?x) (?: ObjectMonitor::(?:enter|EnterI|enter_internal) | java\.util\.concurrent\.locks\.
      (?:ReentrantLock|ReentrantReadWriteLock\$(?:Read|Write)Lock)\.lock(?:Interruptibly)? ) (?:[:@(].*)?
    is: locking
  - {frame: 'CompileBroker::compiler_thread_loop.*', is: compiling}
  - {frame: 'java\.lang\.Throwable\.(?:<init>|fillInStackTrace).*', is: throwing}

  # How long these take depends on what else the machine does, so the gate charges them to the code they interrupt.
  - frame: >-
      (?x) (?: (?:asm_)?(?:exc_)?(?:async_)?page_fault | (?:asm_)?(?:common_interrupt|sysvec_\w+) | apic_timer_interrupt | ret_from_intr
      | el0_(?:da|ia|interrupt) | el[01][ht]_64_irq | runtime\.asyncPreempt2? ) (?:_\[k\])?
    is: interrupting
