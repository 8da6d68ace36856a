foreach name : ['roundtrip', 'damage', 'version1', 'pairs', 'merge']
  unit_tests += {'pfz_' + name: files(name + '.c', 'describe.c', 'random_model.c')}
endforeach
