subdir('page')
subdir('report')
