sources += files(
  'calls.c',
  'clock.c',
  'columns.c',
  'java.c',
  'polls.c',
  'text.c',
  'tree.c',
)
