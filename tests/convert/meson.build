foreach name : ['directories', 'jmh', 'once', 'spark']
  unit_tests += {'convert_' + name: files(name + '.c')}
endforeach
if libarchive.found()
  unit_tests += {'convert_archives': files('archives.c', '../faults/wrappers.c')}
endif
if yajl.found()
  unit_tests += {'convert_jmh_operations': files('jmh_operations.c')}
endif
