unit_tests += {'sample_tables': files('sample_tables.c')}
executable('print-values', 'print_values.c', dependencies: profformat_dep)
