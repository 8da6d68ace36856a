formats += 'collapsed'
sources += files('format.c', 'write.c')
