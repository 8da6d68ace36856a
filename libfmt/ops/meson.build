sources += files(
  'clock.c',
  'diff.c',
  'filter.c',
  'leak.c',
  'merge.c',
  'plan.c',
  'prune.c',
  'read.c',
  'read_one.c',
  'select.c',
  'user_rules.c',
  'view.c',
  'write.c',
)
subdir('inputs')
