sources += files(
  'compare.c',
  'context.c',
  'guard.c',
  'plan.c',
  'read.c',
  'read_one.c',
  'table.c',
  'write.c',
)
subdir('inputs')
