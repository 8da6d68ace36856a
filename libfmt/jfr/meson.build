sources += files(
  'chunk.c',
  'legacy/metadata.c',
  'legacy/rewrite.c',
  'metadata.c',
  'reader.c',
  'record.c',
  'skip.c',
  'split.c',
  'varints.c',
)
