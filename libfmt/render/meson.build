subdir('page')
subdir('report')
sources += files('events.c')
