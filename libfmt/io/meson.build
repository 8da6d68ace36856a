sources += files(
  'archive.c',
  'cells.c',
  'decimal.c',
  'json_write.c',
  'pack.c',
  'sink.c',
  'source.c',
  'target.c',
  'timestamp.c',
  'unpack.c',
)
if yajl.found()
  sources += files('json.c', 'json_tokens.c')
endif
