subdir('common')
subdir('jfr')
subdir('pprof')
subdir('collapsed')
subdir('pfz')
subdir('otlp')
subdir('table')

# A row for each small codec: the NAME of each `format_NAME` that it defines, its files, and any library that it needs.
codecs = [
  [['otlp_json'], ['otlp/json.c'], yajl],
  [['art_trace'], ['art_trace.c']],
  [['art_profile'], ['art_profile.c']],
  [['async_profiler_text'], ['async_profiler_text.c']],
  [['yourkit_csv'], ['yourkit/yourkit.c', 'yourkit/csv.c']],
  [['flink'], ['flink.c'], yajl],
  [['yourkit_xml'], ['yourkit/xml.c'], expat],
  [['perf'], ['perf/block.c', 'perf/events.c', 'perf/format.c', 'perf/frames.c', 'perf/line.c', 'perf/read.c']],
  [['simpleperf'], ['perf/simpleperf.c']],
  [
    ['thread_dump'],
    [
      'thread_dump/goroutines.c', 'thread_dump/hotspot.c', 'thread_dump/javacore.c', 'thread_dump/log.c',
      'thread_dump/text.c', 'thread_dump/threads.c',
    ],
  ],
  [['async_profiler_html'], ['async_profiler_html.c']],
  [['speedscope'], ['speedscope/format.c', 'speedscope/parse.c', 'speedscope/read.c', 'speedscope/write.c'], yajl],
  [['v8', 'chrome_trace'], ['v8/parse.c', 'v8/profile.c', 'v8/trace.c'], yajl],
  [['thread_dump_json'], ['thread_dump/json.c'], yajl],
  [[], ['absent.c']],
  [
    [
      'heap_dump', 'art_binary_profile', 'async_profiler_page', 'yourkit_list', 'yourkit_snapshot', 'simpleperf_text',
      'perfetto', 'perf_data', 'callgrind', 'jmh_result', 'massif', 'jemalloc', 'heaptrack', 'cprofile', 'memray', 'go_trace',
      'v8_snapshot', 'firefox_profile', 'flame_graph_svg', 'xz', 'bzip2',
    ],
    ['refusals.c'],
  ],
]

absent = ''
foreach codec : codecs
  if codec.length() == 2 or codec[2].found()
    formats += codec[0]
    sources += files(codec[1])
  else
    foreach name : codec[0]
      formats += 'absent_' + name
      absent += 'ABSENT(@0@, "@1@") '.format(name, name.replace('_', '-'))
    endforeach
  endif
endforeach
formats += yajl.found() ? [] : ['unread_json', 'unwritten_speedscope']
configure_file(output: 'absent_formats.h', configuration: {'ABSENT_FORMATS': absent})
