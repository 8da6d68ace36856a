foreach name : ['roundtrip', 'damage', 'versions', 'pairs', 'merge']
  unit_tests += {'pfz_' + name: files(name + '.c', 'describe.c', 'random_model.c')}
endforeach
