foreach name : ['reader', 'writer']
  unit_tests += {'collapsed_' + name: files(name + '.c')}
endforeach
