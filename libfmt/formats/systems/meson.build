formats += ['art_trace', 'art_profile', 'async_profiler_text', 'yourkit_csv']
sources += files('art_profile.c', 'art_trace.c', 'async_profiler_text.c', 'yourkit.c', 'yourkit_csv.c')

formats += ['art_binary_profile', 'async_profiler_page', 'heap_dump', 'yourkit_list', 'yourkit_snapshot']
formats += ['bzip2', 'xz']
sources += files('refusals.c')

if yajl.found()
  formats += 'flink'
  sources += files('flink.c')
endif

expat = dependency('expat', required: get_option('xml'))
library_deps += expat
if expat.found()
  formats += 'yourkit_xml'
  sources += files('yourkit_xml.c')
endif
