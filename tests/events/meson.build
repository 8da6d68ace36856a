foreach name : ['cursor', 'event_tables', 'sample_tables']
  unit_tests += {name: files(name + '.c')}
endforeach
unit_tests += {'cuts': files('cuts.c', '../formats/jfr/builder.c')}

executable('print-values', 'print_values.c', dependencies: profformat_dep)
