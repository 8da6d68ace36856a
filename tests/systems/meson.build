if yajl.found()
  unit_tests += {'json': files('json.c')}
endif
