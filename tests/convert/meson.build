foreach name : ['directories', 'jmh', 'once', 'spark']
  unit_tests += {'convert_' + name: files(name + '.c')}
endforeach
