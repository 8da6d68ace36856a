# Makes names the same from run to run. Rules apply in order, each to the result of the one before.
# In `contains`, 0 stands for any digit.
names:
  # The JDK writes a hidden class's package with dots, and async-profiler with slashes.
  - contains: /0
    in: frame
    match: '(?:^(?=[^/]*/(?:0x[0-9a-f]+|\d+)(?:\.[^./]+)?$)|\G(?!^))([^./]*)\.(?=[^/]*/)'
    replace: '$1/'
  - contains: java.lang.invoke.LambdaForm$
    in: frame
    match: '^java\.lang\.invoke\.(?=LambdaForm\$[DB]?MH\b)'
    replace: java/lang/invoke/

  # Lambdas lose their counter and tail. Flink leaves $$Lambda$0/0x0, $$Lambda$0/0 or $$Lambda0/0x0.
  - contains: $$Lambda
    match: '\$\$Lambda(?:\$\d+|0(?=[/.]0))?+(?:[+/.](?:0x[0-9a-fA-F]+|[0-9A-F]{16}|\d+)\b)*+(?<!Lambda)'
    replace: '$$$$Lambda'
  - {contains: LambdaForm$, match: '(LambdaForm\$[A-Za-z]+)\d*(?:[+/.](?:0x[0-9a-f]+|\d+)\b)+', replace: $1}
  # Any other hidden class. A library's "+0x" is an offset, and stays.
  - {contains: 0x0, match: '(?<=[\w$])(?<!\.so)[+/.]0x[0-9a-f]{9,16}(?:[/.]\d+)?(?=\.[^./]+$|(?:\[\])*$)', replace: ''}
  - {contains: '.00000', in: class, match: '(?<=[\w$])\.\d{5,10}(?=(?:\[\])*$)', replace: ''}
  - {contains: /00000, match: '^((?:[\w$]++[./])*[A-Z][\w$]*+)/\d{5,10}(?=\.[^./]+$)', replace: $1}

  - {contains: $Proxy0, match: '\$Proxy\d+', replace: $$Proxy}
  - {contains: /$Proxy, match: '^(?:com/sun/proxy|jdk/proxy\d+)/(?=\$Proxy)', replace: jdk/proxy/}
  - {contains: .$Proxy, match: '^(?:com\.sun\.proxy|jdk\.proxy\d+)\.(?=\$Proxy)', replace: jdk.proxy.}
  - {contains: Accessor0, match: '^sun([./])(?=reflect[./]Generated)', replace: 'jdk${1}internal$1'}
  - {contains: Accessor0, match: '(Generated\w+Accessor)\d+', replace: $1}
  - {contains: _0000000000000-, match: '(EventHandler(?:Proxy)?)\d+_\d+-\d+', replace: $1}
  - {contains: CGLIB$$, match: '(CGLIB)\$\$[0-9a-f]+\b', replace: $1}
  - {contains: $ByteBuddy$, match: '(\$ByteBuddy)\$\w{8}\b', replace: $1}
  - {contains: $MockitoMock$, match: '(\$MockitoMock)\$\w+', replace: $1}

  # Spark numbers its generated classes and methods by their place in the query. A stage's number leads to the SQL
  # plan, so it goes only where two runs must match.
  - {contains: GeneratedClass, match: '(?:_\d+)++(?=[$._\[]|$)', replace: ''}
  - {contains: CodegenStage0, only_in_comparisons: true, match: '(?<=GeneratedIteratorForCodegenStage)\d+', replace: ''}

  # The JVM's stubs between interpreted and compiled code are named with their address.
  - {contains: '@0x', in: frame, match: '^(I2C/C2I adapters.*)@0x[0-9a-f]+$', replace: $1}
  # py-spy, rbspy and Austin put the sampled line into the name: "fib (w.py:2)", "fib - w.rb:2", "w.py:fib:2".
  - {contains: '0)', in: frame, match: '^.+ \(.+\K:\d+(?=\)$)', replace: ''}
  - {contains: '.rb:0', in: frame, match: '^.+ - .+\.rb\K:\d+$', replace: ''}
  - {contains: '.py:', in: frame, match: '.\.py:[^:]+\K:\d+$', replace: ''}
  - {contains: '>:', in: frame, match: '.>:[^:]+\K:\d+$', replace: ''}
  # V8 tells perf which of its compilers made the code.
  - {contains: ':', in: frame, match: '^(?:JS|LazyCompile|Function):[*~^+]''?', replace: 'JS:'}

  # JNI libraries unpacked under random names. A frame without a symbol is named after its library.
  - contains: .so
    in: frame
    match: '^(?:/\S*/)?(?=[^/]{0,200}\.so\b[^/]*$)([\w.+-]{1,200}?)[-_]?(?:\d{9,}+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=[-_])[0-9a-f]{20,}+)(?=[\w.-]*\.so)'
    replace: $1

  # A thread has one name for a whole chunk, so the task in a Spark worker's name is false for most samples.
  - {in: thread, contains: Executor task launch worker, match: '(?<=^Executor task launch worker) for task .*', replace: ''}
  # A JVM whose main method has returned records the main thread under this name.
  - {in: thread, contains: DestroyJavaVM, match: '^DestroyJavaVM$', replace: main}

  # async-profiler's stand-in for the name of a thread that had ended.
  - {in: pool, contains: '[tid=0', match: '^\[tid=\d+\]$', replace: '[unnamed]'}
  # A pool is a thread's name less its ids and counters. C1, C2 and G1 are names.
  - in: pool
    contains: '0'
    match: '[-_ #.:@]{0,3}(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=@)[0-9a-f]{6,8}\b|\b[0-9a-f]{16,}\b|\(\d+/\d+\)|(?<!\b[CG]|\d)\d++(?![A-Za-z]))'
    replace: ''
