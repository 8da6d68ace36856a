sources += files(
  'context.c',
  'index.c',
  'job.c',
  'memory.c',
  'pattern.c',
  'pipeline.c',
  'system.c',
  'text.c',
)
