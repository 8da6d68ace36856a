foreach name : ['diff']
  unit_tests += {'report_' + name: files(name + '.c', 'profiles.c')}
endforeach
