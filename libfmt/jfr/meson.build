sources += files(
  'chunk.c',
  'legacy/metadata.c',
  'legacy/rewrite.c',
  'metadata.c',
  'record.c',
  'varints.c',
)
