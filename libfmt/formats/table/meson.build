formats += ['csv', 'jsonl', 'table']
sources += files('columns.c', 'table.c')
