sources += files(
  'compare.c',
  'context.c',
  'guard.c',
  'options.c',
  'plan.c',
  'read.c',
  'read_one.c',
  'shape.c',
  'table.c',
  'write.c',
)
subdir('inputs')
