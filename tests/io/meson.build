unit_tests += {'io_packing': files('packing.c'), 'io_system': files('system.c')}
if yajl.found()
  unit_tests += {'io_json': files('json.c')}
endif
