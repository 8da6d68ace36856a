subdir('jfr')
subdir('pprof')
subdir('collapsed')
subdir('pfz')
subdir('otlp')

foreach name : ['art', 'async_profiler_html', 'names', 'perf', 'refusals', 'thread_dumps', 'trees', 'yourkit']
  unit_tests += {'formats_' + name: files(name + '.c')}
endforeach
foreach name : ['columns', 'simpleperf']
  unit_tests += {'formats_' + name: files(name + '.c', 'pprof/wire.c')}
endforeach
if yajl.found()
  unit_tests += {'formats_chrome': files('chrome.c')}
  unit_tests += {'formats_flink': files('flink.c'), 'formats_json_profiles': files('json_profiles.c')}
endif
