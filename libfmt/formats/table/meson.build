formats += ['csv', 'jsonl']
sources += files('table.c')
