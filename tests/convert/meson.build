foreach name : ['directories', 'jmh', 'spark']
  unit_tests += {'convert_' + name: files(name + '.c')}
endforeach
