library_deps += cc.find_library('m')
sources += files(
  'amount.c',
  'clock.c',
  'diff.c',
  'filter.c',
  'hot_set.c',
  'leak.c',
  'merge.c',
  'plan.c',
  'prune.c',
  'ranking.c',
  'read.c',
  'read_one.c',
  'select.c',
  'tally.c',
  'user_rules.c',
  'view.c',
  'write.c',
)
subdir('inputs')
