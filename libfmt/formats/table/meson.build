formats += ['csv', 'jsonl']
sources += files('columns.c', 'table.c')
