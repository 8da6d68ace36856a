# Stacks of threads that wait for work. A pattern matches a whole name, with each '/' read as '.'.
# A task that is blocked, sleeping or reading is not idle.
idle:
  # Places that do nothing but wait for work.
  - frame: >-
      (?x) (?: .*ThreadPoolExecutor\.getTask | .*ForkJoinPool\.(?:awaitWork|tryAwaitWork)
      | java\.lang\.ref\.(?:Native)?ReferenceQueue\.remove0? | java\.lang\.ref\.Reference\.waitForReferencePendingList
      | .*\.QueuedThreadPool(?:\$Runner)?\.idleJobPoll | .*\$ReservedThread\.(?:waitForTask|reservedWait)
      | .*\.SingleThreadEventExecutor\.takeTask
      | .*\.TaskMailboxImpl\.take | .*\.CoroutineScheduler\$Worker\.park | java\.awt\.EventQueue\.getNextEvent
      | (?:java\.net\.ServerSocket|sun\.nio\.ch\.ServerSocketChannelImpl)\.accept | jdk\.jfr\.internal\.PlatformRecorder\.takeNap
      | org\.apache\.spark\.(?:rpc\.netty\.Dispatcher\.awaitTermination|scheduler\.TaskSchedulerImpl\.waitBackendReady)
      | java\.lang\.ProcessHandleImpl\.waitForProcessExit0 | .*\.SingleThreadEventExecutor\.confirmShutdown
      | org\.apache\.spark\.util\.logging\.FileAppender\.appendStreamToFile
      | Threads::destroy_vm | \(idle\) | do_idle | cpu_idle_loop ) (?:[:@(].*)?

  # Event loops in their selector. Hadoop and others also read from a socket through one.
  - frame: >-
      (?x) (?: sun\.nio\.ch\.(?:EPoll\.wait|WEPoll\.wait|KQueue\.poll|EPollArrayWrapper\.epollWait|KQueueArrayWrapper\.kevent0
      |WindowsSelectorImpl\$SubSelector\.poll0) | .*\.netty\.channel\.(?:epoll|kqueue)\.Native\.(?:epollWait0?|keventWait) ) (?:[:@(].*)?
    unless: >-
      (?x) (?: org\.apache\.spark\.executor\.Executor\$TaskRunner\.run | org\.apache\.flink\.runtime\.taskmanager\.Task\.run
      | .*\.SocketIOWithTimeout\.doIO | org\.apache\.kafka\.clients\.consumer\.KafkaConsumer\.poll ) (?:[:@(].*)?

  # A thread of its own that waits on a queue. In a pool's task, the same wait is that task's time.
  - frame: java\.util\.concurrent\.\w*(?:Queue|Deque)\.(?:take|poll)(?:First)?(?:[:@(].*)?
    waiting: .*(?:\.await(?:Nanos|Fulfill|Match)?|LockSupport\.park\w*|Unsafe\.park)(?:[:@(].*)?
    unless: >-
      (?x) (?: .*ThreadPoolExecutor\.runWorker | .*ForkJoinTask\.doExec | .*\.main | org\.apache\.spark\.sql\..*
      | org\.apache\.flink\.runtime\.taskmanager\.Task\.run | java\.lang\.VirtualThread\.run ) (?:[:@(].*)?

  # Loops that hand out work, while they wait for some.
  - frame: >-
      (?x) (?: org\.apache\.spark\.(?:MapOutputTrackerMaster\$MessageLoop\.run | rpc\.netty\.(?:MessageLoop\..*receiveLoop|Dispatcher\$MessageLoop\.run))
      ) (?:[:@(].*)?
    waiting: java\.util\.concurrent\.LinkedBlockingQueue\.take(?:[:@(].*)?
  - frame: (?:java\.util\.TimerThread\.mainLoop|java\.lang\.ref\.Reference(?:\.tryHandlePending|\$ReferenceHandler\.run))(?:[:@(].*)?
    waiting: java\.lang\.Object\.wait0?(?:[:@(].*)?
    unless: (?!java\.(?:util\.TimerThread|lang\.(?:Thread|ref\.Reference\$ReferenceHandler))\.).*\.run(?:[:@(].*)?

  # Consumers that wait on a socket for their next message, and servers for a client's next request.
  - frame: >-
      (?x) (?: redis\.clients\.jedis\.(?:\w+\.(?:b[lr]pop|brpoplpush|blmove|bzpop\w+|xread\w*)|\w*PubSub\w*\.process)
      | .*\.sqs\.\w+\.receiveMessage | com\.rabbitmq\.client\.impl\.AMQConnection\$MainLoop\.run
      | org\.postgresql\.jdbc\.PgConnection\.getNotifications | org\.apache\.coyote\.http11\.\w+\.parseRequestLine
      | sun\.rmi\.transport\.tcp\.TCPTransport\.handleMessages ) (?:[:@(].*)?
    waiting: (?:java\.net\.Socket\$?(?:Socket)?InputStream|sun\.nio\.ch\.SocketChannelImpl)\.read(?:[:@(].*)?
    unless: sun\.rmi\.transport\.Transport\.serviceCall(?:[:@(].*)?

  # Spark's driver while the executors work, and its workers while their executors do.
  - frame: org\.apache\.spark\.(?:scheduler\.DAGScheduler\.runJob|deploy\.worker\.ExecutorRunner\..*)(?:[:@(].*)?
    waiting: (?:.*\.awaitReady|java\.lang\.ProcessImpl\.waitFor)(?:[:@(].*)?

  # The JVM's own threads and the launcher's, parked.
  - frame: Thread::call_run|thread_native_entry|java_start|JLI_Launch|(?:__)?clone3?|_?(?:start_thread|pthread_start)
    waiting: >-
      (?x) (?:Posix|OSX)?Semaphore::wait | Monitor::wait.* | os::signal_wait | Profiler::timerLoop | ContinueInNewThread0?
      | \w*AttachListener::dequeue | WatcherThread::sleep | JfrThreadSampler::run | JfrSamplerThread::run | WallClock::timerLoop
    unless: JavaCalls::call.*|java\..*|JavaMain|JfrThreadSampler::task_stacktrace

  # Go's background goroutines.
  - frame: runtime\.(?:bgsweep|bgscavenge|forcegchelper|runfinq|runFinalizers|gcBgMarkWorker)
    waiting: runtime\.gopark
