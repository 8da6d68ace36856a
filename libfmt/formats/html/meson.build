formats += 'html'
sources += files('format.c', 'data.c', 'data_samples.c', 'data_tree.c', 'unreverse.c')

# The scripts are joined into one, so a file's top level can use only the files before it.
page_files = {
  'page_markup': ['page/page.html'],
  'page_style': ['page/page.css'],
  'page_script': [
    'page/dom.js',
    'page/sums.js',
    'page/data.js',
    'page/words.js',
    'page/state.js',
    'page/selection.js',
    'page/boxes.js',
    'page/search.js',
    'page/colours.js',
    'page/paint.js',
    'page/details.js',
    'page/graph.js',
    'page/timeline.js',
    'page/functions.js',
    'page/table.js',
    'page/controls.js',
    'page/main.js',
  ],
}
foreach name, inputs : page_files
  sources += custom_target(output: name + '.h', input: inputs, command: [embed, name, '@OUTPUT@', '@INPUT@'])
endforeach
