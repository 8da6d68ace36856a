foreach name : ['media', 'model', 'formats', 'control', 'options', 'bulk']
  unit_tests += {'api_' + name: files(name + '.c')}
endforeach
