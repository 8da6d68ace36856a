foreach name : ['filters', 'merge', 'spans', 'views']
  unit_tests += {'ops_' + name: files(name + '.c')}
endforeach
