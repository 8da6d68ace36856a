subdir('common')
subdir('jfr')
subdir('pprof')
subdir('collapsed')
subdir('pfz')
subdir('otlp')

formats += ['art_trace', 'art_profile', 'async_profiler_text', 'yourkit_csv']
sources += files('art_profile.c', 'art_trace.c', 'async_profiler_text.c', 'yourkit/yourkit.c', 'yourkit/csv.c')

formats += ['art_binary_profile', 'async_profiler_page', 'heap_dump', 'yourkit_list', 'yourkit_snapshot']
formats += ['bzip2', 'xz']
sources += files('refusals.c')

if yajl.found()
  formats += 'flink'
  sources += files('flink.c')
endif

if expat.found()
  formats += 'yourkit_xml'
  sources += files('yourkit/xml.c')
endif

formats += ['perf', 'perf_data']
sources += files('perf/block.c', 'perf/events.c', 'perf/format.c', 'perf/frames.c', 'perf/line.c', 'perf/read.c')

formats += ['thread_dump', 'async_profiler_html']
sources += files('async_profiler_html.c', 'thread_dump/text.c', 'thread_dump/threads.c')

if yajl.found()
  formats += ['speedscope', 'v8', 'thread_dump_json']
  sources += files('speedscope/format.c', 'speedscope/parse.c', 'speedscope/read.c', 'speedscope/write.c')
  sources += files('thread_dump/json.c', 'v8.c')
else
  formats += 'absent_speedscope'
endif
sources += files('speedscope/absent.c')
