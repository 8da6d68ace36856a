foreach name : ['art', 'directories', 'jmh', 'spark', 'trees', 'yourkit']
  unit_tests += {name: files(name + '.c')}
endforeach
if yajl.found()
  unit_tests += {'json': files('json.c'), 'flink': files('flink.c')}
endif
