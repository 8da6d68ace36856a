sources += files(
  'amount.c',
  'hot_set.c',
  'prune.c',
  'ranking.c',
  'tally.c',
  'weight.c',
)
