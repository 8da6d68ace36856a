unit_tests += {'io_packing': files('packing.c')}
if yajl.found()
  unit_tests += {'io_json': files('json.c')}
endif
