# Which JFR event feeds which kind. Events of two ranks measure the same thing, so where they cover the same
# time only the lower rank counts.
events:
  - {event: jdk.CPUTimeSample, kind: cpu, total: samplingPeriod, state: RUNNABLE}
  - {event: datadog.ExecutionSample, kind: cpu, rank: 2, count: weight, total: period}
  - {event: jdk.ExecutionSample, kind: cpu, rank: 3, total: period, async_profiler_kind: by settings}
  - {event: profiler.WallClockSample, kind: wall, count: samples, total: period, batch_span: timeSpan}
  - {event: datadog.MethodSample, kind: wall, count: weight, total: period}
  - {event: jdk.NativeMethodSample, kind: native}

  - {event: jdk.ObjectAllocationInNewTLAB, kind: alloc, total: [tlabSize, allocationSize], class: objectClass}
  - {event: jdk.ObjectAllocationOutsideTLAB, kind: alloc, total: allocationSize, class: objectClass}
  - {event: datadog.ObjectSample, kind: alloc, rank: 2, total: size, factor: weight, class: objectClass}
  - {event: jdk.ObjectAllocationSample, kind: alloc, rank: 3, total: weight, class: objectClass}
  - {event: profiler.LiveObject, kind: live, total: allocationSize, class: objectClass}
  - {event: datadog.HeapLiveObject, kind: live, total: size, factor: weight, class: objectClass}
  - {event: profiler.Malloc, kind: nativemem, total: size, factor: weight}
  - {event: datadog.NativeMemoryAllocation, kind: nativemem, total: size, factor: weight}
  - {event: profiler.Free, kind: nativefree}

  - {event: jdk.JavaMonitorEnter, kind: lock, total: duration, class: monitorClass}
  - event: jdk.ThreadPark
    kind: wait
    async_profiler_kind: lock
    total: duration
    class: parkedClass
    lock_classes:
      - java.util.concurrent.locks.Reentrant
      - java.util.concurrent.locks.StampedLock
      - java.util.concurrent.Semaphore
  - {event: jdk.JavaMonitorWait, kind: wait, total: duration, class: monitorClass}
  - {event: jdk.ThreadSleep, kind: wait, total: duration}
  - {event: profiler.NativeLock, kind: nativelock, total: duration}
  - {event: jdk.MethodTrace, kind: trace, total: duration, leaf: method}
  - {event: jdk.FileRead, kind: io, total: duration}
  - {event: jdk.FileWrite, kind: io, total: duration}
  - {event: jdk.FileForce, kind: io, total: duration}
  - {event: jdk.SocketRead, kind: io, total: duration}
  - {event: jdk.SocketWrite, kind: io, total: duration}

  # The constructors of Throwable and of Error both record an Error.
  - {event: jdk.JavaExceptionThrow, kind: exception, class: thrownClass, unless_leaf: java/lang/Error.<init>}
  - {event: datadog.ExceptionSample, kind: exception, rank: 2}
  - {event: jdk.JavaErrorThrow, kind: exception, rank: 3, class: thrownClass}

# Event fields that become labels, beside the thread, its state and the class.
labels:
  - {label: span_id, field: spanId}
  - {label: root_span_id, field: localRootSpanId}
  - {label: span_name, field: spanName}
  - {label: operation, field: _dd.trace.operation}
  - {label: context_id, field: contextId}
  - {label: address, field: address, kind: nativemem, on_request: true}
  - {label: address, field: address, kind: nativefree, on_request: true}
