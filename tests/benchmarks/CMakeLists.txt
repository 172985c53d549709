# Benchmarks judge speed and memory, so they are built with the tests and never run by them.
find_package(benchmark REQUIRED)

function(fftune_benchmark name)
  add_executable(${name}_benchmark ${name}_benchmark.cpp)
  target_include_directories(${name}_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_benchmark PRIVATE ${ARGN})
  set_target_properties(${name}_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

fftune_benchmark(dropin CUDA::cufft CUDA::cudart_static)
fftune_benchmark(on_demand fftune fftune_probe)
add_dependencies(on_demand_benchmark fftune_planner_library)
fftune_benchmark(cost_model fftune_kernels fftune_plans_db)
fftune_benchmark(permutation fftune_harness benchmark::benchmark)
fftune_benchmark(runtime fftune fftune_runtime benchmark::benchmark)
fftune_benchmark(store fftune_reports)
