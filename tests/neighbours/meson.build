unit_tests += {
  'perf': files('perf.c'),
  'thread-dumps': files('thread_dumps.c'),
  'async-profiler-html': files('async_profiler_html.c'),
}
if yajl.found()
  unit_tests += {'json-profiles': files('json_profiles.c')}
endif
