cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

environment = {
  'PGEN': pgen.full_path(),
  'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
}
# Tests lean on "zero means the usual".
test_arguments = ['-Wno-missing-field-initializers', '-DIS_SANITIZED=@0@'.format(get_option('b_sanitize') == 'none' ? 0 : 1)]

support = static_library(
  'support',
  files(
    'support/check.c',
    'support/fixture.c',
    'support/fixture_records.c',
    'support/fixture_storage.c',
    'support/toy.c',
  ),
  c_args: test_arguments,
  dependencies: [libpgen, cmocka],
  build_by_default: false,
)

foreach name : [
  'base',
  'branches',
  'cli',
  'containers',
  'disasm',
  'events',
  'limits',
  'mappings',
  'matching',
  'profile',
  'property',
  'timeline',
]
  program = executable(
    'test_' + name,
    'unit/test_@0@.c'.format(name),
    c_args: test_arguments,
    link_with: support,
    dependencies: [libpgen, cmocka],
    build_by_default: false,
  )
  test(name, program, env: environment, depends: pgen, protocol: 'tap', suite: 'unit', timeout: 300)
endforeach
