foreach name : ['filters', 'merge']
  unit_tests += {'ops_' + name: files(name + '.c')}
endforeach
