# The readers of outside input, compiled again under sanitizers.
set(readers model/declared_operands.cpp model/hooks.cpp model/hooks_json.cpp model/program.cpp model/workload.cpp
            model/workload_name.cpp support/digest.cpp support/files.cpp table/lookup.cpp table/program_codec.cpp
            table/table.cpp)
list(TRANSFORM readers PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

fftune_test(${sanitizers})
target_sources(fuzz_test PRIVATE ${readers})
target_compile_options(fuzz_test PRIVATE ${sanitizers} -D_GLIBCXX_ASSERTIONS -UNDEBUG)
target_include_directories(fuzz_test PRIVATE $<TARGET_PROPERTY:fftune_runtime,INCLUDE_DIRECTORIES>)
set_target_properties(fuzz_test PROPERTIES UNITY_BUILD ON)
