formats += 'svg'
sources += files('colours.c', 'format.c', 'text.c')
