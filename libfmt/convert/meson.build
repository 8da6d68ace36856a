sources += files(
  'compare.c',
  'context.c',
  'events.c',
  'guard.c',
  'options.c',
  'plan.c',
  'read.c',
  'read_one.c',
  'recordings.c',
  'shape.c',
  'table.c',
  'write.c',
)
subdir('inputs')
