# Which JFR event feeds which kind. Events of two ranks measure the same thing, so where they cover the same
# time only the lower rank counts. docs/estimates.md describes each `estimate`.
events:
  - {event: jdk.CPUTimeSample, kind: cpu, total: samplingPeriod, state: RUNNABLE, estimate: lost_samples}
  - {event: datadog.ExecutionSample, kind: cpu, rank: 2, count: weight, total: period}
  - {event: jdk.ExecutionSample, kind: cpu, rank: 3, total: period, async_profiler_kind: by settings,
     estimate: thread_cpu}
  - {event: profiler.WallClockSample, kind: wall, count: samples, total: period, batch_span: timeSpan}
  - {event: datadog.MethodSample, kind: wall, count: weight, total: period, estimate: drawn_threads}
  - {event: jdk.NativeMethodSample, kind: native, estimate: native_cpu,
     waiting: [wait, Wait, poll, Poll, kevent, select, accept, Accept, connect, recv, receive, socketRead,
               SocketDispatcher.read, DatagramDispatcher.read, unix/FileDescriptor.read, ioUringEnter,
               QueuedCompletionStatus, AddressImpl.lookup, AddressImpl.getHost, .sleep, .park, .yield,
               .sync, .force, .lock]}

  - {event: jdk.ObjectAllocationInNewTLAB, kind: alloc, total: [tlabSize, allocationSize], class: objectClass,
     estimate: objects, interval: alloc}
  - {event: jdk.ObjectAllocationOutsideTLAB, kind: alloc, total: allocationSize, class: objectClass,
     estimate: interval, interval: alloc}
  - {event: datadog.ObjectSample, kind: alloc, rank: 2, total: size, factor: weight, class: objectClass}
  - {event: jdk.ObjectAllocationSample, kind: alloc, rank: 3, total: weight, class: objectClass,
     estimate: first_allocation}
  - {event: profiler.LiveObject, kind: live, total: allocationSize, class: objectClass,
     estimate: live_objects, interval: alloc}
  - {event: datadog.HeapLiveObject, kind: live, total: size, factor: weight, class: objectClass,
     estimate: last_snapshot}
  - {event: jdk.OldObjectSample, kind: live, rank: 2, class: object, time: allocationTime,
     estimate: leak_candidates}
  - {event: profiler.Malloc, kind: nativemem, total: size, factor: weight, estimate: interval, interval: nativemem}
  - {event: datadog.NativeMemoryAllocation, kind: nativemem, total: size, factor: weight}
  - {event: profiler.Free, kind: nativefree}

  - {event: jdk.JavaMonitorEnter, kind: lock, total: duration, class: monitorClass, estimate: interval, interval: lock}
  - {event: jdk.ThreadPark, kind: wait, async_profiler_kind: lock, total: duration, class: parkedClass,
     lock_classes: [java.util.concurrent.locks.Reentrant, java.util.concurrent.locks.StampedLock,
                    java.util.concurrent.Semaphore],
     estimate: interval, interval: lock}
  - {event: jdk.JavaMonitorWait, kind: wait, total: duration, class: monitorClass}
  - {event: jdk.ThreadSleep, kind: wait, total: duration}
  - {event: profiler.NativeLock, kind: nativelock, total: duration, estimate: interval, interval: nativelock}
  - {event: jdk.MethodTrace, kind: trace, total: duration, leaf: method}
  - {event: jdk.VirtualThreadPinned, kind: pinned, total: duration}
  - {event: jdk.FileRead, kind: io, total: duration, estimate: throttled}
  - {event: jdk.FileWrite, kind: io, total: duration, estimate: throttled}
  - {event: jdk.FileForce, kind: io, total: duration}
  - {event: jdk.SocketRead, kind: io, total: duration, estimate: throttled}
  - {event: jdk.SocketWrite, kind: io, total: duration, estimate: throttled}

  # The constructors of Throwable and of Error both record an Error.
  - {event: jdk.JavaExceptionThrow, kind: exception, class: thrownClass, unless_leaf: java/lang/Error.<init>,
     estimate: exceptions}
  - {event: datadog.ExceptionSample, kind: exception, rank: 2, estimate: sampled_exceptions}
  - {event: jdk.JavaErrorThrow, kind: exception, rank: 3, class: thrownClass, estimate: exceptions}

# Event fields that become labels, beside the thread, its state and the class.
labels:
  - {label: span_id, field: spanId}
  - {label: root_span_id, field: localRootSpanId}
  - {label: span_name, field: spanName}
  - {label: operation, field: _dd.trace.operation}
  - {label: context_id, field: contextId}
  - {label: reason, field: pinnedReason, kind: pinned}
  - {label: root, field: object, kind: live}
  - {label: endpoint, field: [host, address], port: port, kind: io, sensitive: true}
  - {label: path, field: path, kind: io, sensitive: true}
  - {label: owner, field: previousOwner, kind: lock, sensitive: true}
  - {label: address, field: address, kind: nativemem, on_request: true}
  - {label: address, field: address, kind: nativefree, on_request: true}
