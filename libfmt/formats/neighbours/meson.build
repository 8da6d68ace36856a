formats += ['perf', 'perf_data']
sources += files('perf/block.c', 'perf/events.c', 'perf/format.c', 'perf/frames.c', 'perf/line.c', 'perf/read.c')
