sources += files(
  'pack.c',
  'sink.c',
  'source.c',
  'target.c',
  'unpack.c',
)
if zip.found()
  sources += files('unzip.c')
endif
