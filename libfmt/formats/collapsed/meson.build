formats += ['collapsed', 'collapsed_diff']
sources += files('format.c', 'line.c', 'long_names.c', 'probe.c', 'read.c', 'stack_parser.c', 'write.c')
