sources += files(
  'archives.c',
  'contents.c',
  'conventions.c',
  'gather.c',
  'grown.c',
  'inputs.c',
  'jmh.c',
  'kinds.c',
  'repeats.c',
  'sources.c',
  'survey.c',
  'unmarked.c',
  'walk.c',
)
if yajl.found()
  sources += files('jmh_result.c')
endif
