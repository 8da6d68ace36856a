foreach name : ['command', 'diff', 'gate', 'report']
  unit_tests += {'report_' + name: files(name + '.c', 'profiles.c')}
endforeach
unit_tests += {'analysis_findings': files('../../analysis/findings.c')}
