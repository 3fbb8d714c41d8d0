cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

environment = {
  'PGEN': pgen.full_path(),
  'SOURCES': meson.project_source_root() / 'src',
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
  'contexts',
  'counts_files',
  'disasm',
  'events',
  'inference',
  'layers',
  'limits',
  'machine_profiles',
  'mappings',
  'matching',
  'profile',
  'property',
  'report',
  'script',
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

python = find_program('python3', required: false)
decode = executable('decode', 'e2e/decode.c', dependencies: libpgen, build_by_default: false)
option_lists = executable('option_lists', 'option_lists.c', dependencies: libpgen, build_by_default: false)
environment += {
  'BUILD': meson.project_build_root(),
  'DECODE': decode.full_path(),
  'PGEN_TEST_CACHE': get_option('test_cache') != '' ? get_option('test_cache') : meson.current_build_dir() / 'cache',
  'PYTHONDONTWRITEBYTECODE': '1',
}
foreach name : python.found() ? ['bolt', 'contexts', 'debug_info', 'decoder', 'gcc', 'install', 'memory', 'peer', 'perf', 'report', 'vtables'] : []
  test(
    name,
    python,
    args: files('e2e/test_@0@.py'.format(name)),
    env: environment,
    depends: [pgen, decode, option_lists],
    protocol: 'tap',
    suite: name in ['decoder', 'gcc', 'install', 'memory', 'perf', 'vtables'] ? ['e2e', 'serial'] : 'e2e', # TSan would find no threads in those
    priority: 1,
    timeout: 900,
  )
endforeach

if get_option('fuzz')
  subdir('fuzz')
endif
