foreach name : ['collapsed_writer', 'filters', 'merge', 'names', 'packing']
  unit_tests += {'core_' + name: files(name + '.c')}
endforeach
