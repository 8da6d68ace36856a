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
