sources += files(
  'chunk.c',
  'copy.c',
  'legacy/describe.c',
  'legacy/metadata.c',
  'legacy/rewrite.c',
  'metadata.c',
  'reader.c',
  'record.c',
  'skip.c',
  'split.c',
  'varints.c',
)
