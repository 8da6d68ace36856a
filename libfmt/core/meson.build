sources += files(
  'context.c',
  'crew.c',
  'heap.c',
  'index.c',
  'job.c',
  'memory.c',
  'parallel.c',
  'pattern.c',
  'pipeline.c',
  'system.c',
  'text.c',
)
