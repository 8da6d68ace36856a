unit_tests += {'jfr_writer': files('writer.c')}
foreach name : ['reader', 'cpu_estimates', 'estimates', 'incidents', 'large']
  unit_tests += {'jfr_' + name: files('builder.c', 'recorders.c', name + '.c')}
endforeach
