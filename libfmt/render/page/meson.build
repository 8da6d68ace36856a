formats += 'html'
sources += files('data.c', 'discretion.c', 'findings.c', 'format.c', 'header.c', 'samples.c', 'timeline.c', 'tree.c')

# The scripts are joined into one, so a file's top level can use only the files before it.
page_files = {
  'page_markup': ['web/page.html'],
  'page_style': ['web/page.css'],
  'page_script': [
    'web/dom.js',
    'web/sums.js',
    'web/data.js',
    'web/tree.js',
    'web/words.js',
    'web/state.js',
    'web/selection.js',
    'web/tally.js',
    'web/groups.js',
    'web/boxes.js',
    'web/search.js',
    'web/colours.js',
    'web/paint.js',
    'web/image.js',
    'web/details.js',
    'web/graph.js',
    'web/bars.js',
    'web/tracks.js',
    'web/timeline.js',
    'web/list.js',
    'web/cells.js',
    'web/table.js',
    'web/controls.js',
    'web/findings.js',
    'web/main.js',
  ],
}
foreach name, inputs : page_files
  sources += custom_target(output: name + '.h', input: inputs, command: [embed, name, '@OUTPUT@', '@INPUT@'])
endforeach
