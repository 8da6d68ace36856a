unit_tests += {'otlp': [files('binary.c'), wire]}
if yajl.found()
  unit_tests += {'otlp_json': files('json.c')}
endif
