fault_support = files('command.c', 'examples.c', 'faults.c', 'wrappers.c')
foreach name : ['damage', 'failed_calls', 'files', 'limits', 'scaling', 'surprises', 'threads', 'unpacking']
  unit_tests += {'faults_' + name: files(name + '.c') + fault_support}
endforeach
foreach name : ['events', 'jfr_limits']
  unit_tests += {'faults_' + name: files(name + '.c', '../formats/jfr/builder.c') + fault_support}
endforeach
