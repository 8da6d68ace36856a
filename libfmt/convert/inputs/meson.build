sources += files('conventions.c', 'gather.c', 'inputs.c', 'overlap.c', 'sources.c', 'summary.c', 'survey.c', 'walk.c')
