sources += files(
  'plan.c',
  'read.c',
  'read_one.c',
  'table.c',
  'write.c',
)
subdir('inputs')
