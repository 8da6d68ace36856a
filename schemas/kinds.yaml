# What can be measured. Where an output has room for one kind and the input has neither cpu nor wall, the
# first here that has samples is taken. Columns are <name>_samples and <name> unless stated.
# The aliases are the columns of Datadog's and Pyroscope's agents. A name may have "-" in place of "_".
# A user's rules may declare a replaceable kind anew. Every kind that is added to this table must be one.
kinds:
  - {name: cpu, unit: nanoseconds, count: samples, total_aliases: [cpu_time]}
  - {name: wall, unit: nanoseconds, count: wall_samples, total_aliases: [wall_time]}
  - {name: native}
  - {name: alloc, unit: bytes, total: alloc_space, other_count: alloc_objects, class_leaf: true, total_aliases: [alloc_size]}
  - {name: live, unit: bytes, count: inuse_samples, total: inuse_space, other_count: inuse_objects, class_leaf: true,
     count_aliases: [heap_live_samples], total_aliases: [heap_live_size, heap_space]}
  - {name: nativemem, unit: bytes}
  - {name: lock, unit: nanoseconds, count: contentions, total: delay, class_leaf: true,
     count_aliases: [lock_count, lock_acquire], total_aliases: [lock_time, lock_acquire_wait]}
  - {name: wait, unit: nanoseconds}
  - {name: off_cpu, unit: nanoseconds, replaceable: true}
  - {name: nativelock, unit: nanoseconds}
  - {name: trace, unit: nanoseconds}
  - {name: io, unit: nanoseconds}
  - {name: pinned, unit: nanoseconds, replaceable: true}
  - {name: exception}
  - {name: nativefree, on_request: true}
