# Makes names the same from run to run. Rules apply in order, each to the result of the one before.
names:
  # The JDK writes a hidden class's package with dots, and async-profiler with slashes.
  - contains: /
    in: frame
    match: '(?:^(?=[^/]*\.[^/]*/(?:0x[0-9a-f]+|\d+)(?:\.[^./]+)?$)|\G(?!^))([^./]*)\.(?=[^/]*/)'
    replace: '$1/'
  - {contains: java.lang.invoke.LambdaForm$, in: frame, match: '^java\.lang\.invoke\.(?=LambdaForm\$[DB]?MH\b)', replace: java/lang/invoke/}

  # Lambdas lose their counter and tail; Flink leaves $$Lambda$0/0x0, $$Lambda$0/0 or $$Lambda0/0x0.
  - contains: $$Lambda
    match: '\$\$Lambda(?:\$\d+|0(?=/))?(?:[+/.](?:0x[0-9a-f]+|\d+)\b)*'
    replace: '$$$$Lambda'
  - {contains: $, match: '(LambdaForm\$[A-Za-z]+|\$\$InjectedInvoker)\d*(?:[+/.](?:0x[0-9a-f]+|\d+)\b)+', replace: $1}
  # Any other hidden class.
  - {contains: '0x0', match: '(?<=[\w$])[+/.]0x[0-9a-f]{9,16}(?:[/.]\d+)?(?=\.[^./]+$|(?:\[\])*$)(?<!\.so\+0x.{16})', replace: ''}
  - {contains: '0x7', match: '(?<=[\w$])[/.]0x[0-9a-f]{9,16}(?=\.[^./]+$|(?:\[\])*$)', replace: ''}
  - {in: class, match: '(?<=[\w$])\.\d{5,10}(?=(?:\[\])*$)', replace: ''}
  - {contains: /, match: '^([\w$./]*[A-Z][\w$]*)/\d{5,10}(?=\.[^./]+$)', replace: $1}

  - {contains: $Proxy, match: '\$Proxy\d+', replace: $$Proxy}
  - {contains: $Proxy, in: frame, match: '^(?:com/sun/proxy|jdk/proxy\d+)/(?=\$Proxy)', replace: jdk/proxy/}
  - {contains: $Proxy, match: '^(?:com\.sun\.proxy|jdk\.proxy\d+)\.(?=\$Proxy)', replace: jdk.proxy.}
  - contains: Accessor
    match: '^(?:sun|jdk[./]internal)([./])reflect[./](Generated(?:Method|Constructor|SerializationConstructor)Accessor)\d+'
    replace: 'jdk${1}internal${1}reflect$1$2'
  - {contains: Accessor, match: '(Generated\w+Accessor)\d+', replace: $1}
  - {contains: CGLIB$$, match: '(CGLIB)\$\$[0-9a-f]+\b', replace: $1}
  - {contains: $ByteBuddy$, match: '(\$ByteBuddy)\$\w{8}\b', replace: $1}
  - {contains: $MockitoMock$, match: '(\$MockitoMock)\$\w+', replace: $1}

  # Spark numbers its generated classes and methods by their place in the query.
  - {contains: GeneratedClass, match: '(?<=GeneratedIteratorForCodegenStage)\d+|(?:_\d+)+(?=[$._\[]|$)', replace: ''}

  # JNI libraries unpacked under random names, which stand for frames without symbols.
  - contains: .so
    match: '^(?:/\S*/)?(?=[\w.+-]{0,200}?(?:\d{9}|-[0-9a-f]{12}))([\w.+-]*?[A-Za-z][\w+-]*?)(?:-[\d.-]*\d)?[-_]?(?:\d{9,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})([\w.-]*\.so)'
    replace: $1$2

  # A thread has one name for a whole chunk, so the task in a Spark worker's name is false for most samples.
  - {in: thread, contains: Executor task launch worker, match: '(?<=^Executor task launch worker) for task .*', replace: ''}
  # A JVM whose main method has returned records the main thread under this name.
  - {in: thread, contains: DestroyJavaVM, match: '^DestroyJavaVM$', replace: main}

  # A pool is a thread's name less its counters, ids and addresses.
  - {in: pool, match: '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=@)[0-9a-f]{6,8}\b|\b(?=[a-f]*\d)[0-9a-f]{16,}\b', replace: '0'}
  - {in: pool, match: ' ?\(\d+/\d+\)|(?<!\b[CG]|\d)[-_ #.:@]*(?<!\b[CG])\d+(?![A-Za-z\d])', replace: ''}
