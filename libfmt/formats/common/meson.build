sources += files(
  'calls.c',
  'java.c',
  'polls.c',
  'text.c',
  'tree.c',
)
