sources += files(
  'pack.c',
  'sink.c',
  'source.c',
  'target.c',
  'unpack.c',
)
