foreach name : ['collapsed_writer']
  unit_tests += {name: files(name + '.c')}
endforeach
