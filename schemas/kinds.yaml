# What can be measured. Where an output has room for one kind and the input has neither cpu nor wall, the
# first here that has samples is taken. Columns are <name>_samples and <name> unless stated.
kinds:
  - {name: cpu, unit: nanoseconds, count: samples}
  - {name: wall, unit: nanoseconds}
  - {name: native}
  - {name: alloc, unit: bytes, total: alloc_space, other_count: alloc_objects, class_leaf: true}
  - {name: live, unit: bytes, count: inuse_samples, total: inuse_space, other_count: inuse_objects, class_leaf: true}
  - {name: nativemem, unit: bytes}
  - {name: lock, unit: nanoseconds, count: contentions, total: delay, class_leaf: true}
  - {name: wait, unit: nanoseconds}
  - {name: nativelock, unit: nanoseconds}
  - {name: trace, unit: nanoseconds}
  - {name: io, unit: nanoseconds}
  - {name: exception}
  - {name: nativefree, on_request: true}
