# Builds against an installed fftune: cmake -S examples -B DIR -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(fftune_examples LANGUAGES C CXX)

find_package(fftune 0.2 REQUIRED)
find_package(CUDAToolkit REQUIRED)

add_executable(minimal minimal.c)
set_target_properties(minimal PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(minimal PRIVATE fftune::fftune CUDA::cudart_static)

foreach(example poisson gross_pitaevskii)
  add_executable(${example} ${example}.cpp)
  target_compile_features(${example} PRIVATE cxx_std_17)
  target_link_libraries(${example} PRIVATE fftune::fftune CUDA::cudart_static)
endforeach()
