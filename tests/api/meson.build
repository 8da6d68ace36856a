foreach name : ['media', 'model', 'formats', 'control']
  unit_tests += {'api_' + name: files(name + '.c')}
endforeach
