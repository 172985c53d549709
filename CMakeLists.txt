cmake_minimum_required(VERSION 3.25)

# Build folders of fftune 0.1 have cached its default.
if(NOT CMAKE_CUDA_ARCHITECTURES OR CMAKE_CUDA_ARCHITECTURES STREQUAL "75-virtual;80-real;90-real")
  set(every_architecture ON)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(fftune VERSION 0.3.0 DESCRIPTION "Runs tuned GPU FFT plans" LANGUAGES NONE)

option(FFTUNE_BUILD_TUNER "Build the fftune command as well as the runtime" ON)
option(FFTUNE_BUILD_PLANNER "Build the library that makes plans on demand, even without the command" OFF)
option(FFTUNE_BUILD_TESTS "Build the tests and benchmarks" ${FFTUNE_BUILD_TUNER})

include(cmake/Requirements.cmake)

# The helper kernels are native on each major architecture that this nvcc knows, since a driver refuses PTX from a
# toolkit newer than itself. The PTX for sm_90 is for cards yet to come.
if(every_architecture AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120-real)
endif()
if(every_architecture AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13.0)
  list(APPEND CMAKE_CUDA_ARCHITECTURES 110-real)
endif()

include(cmake/Folders.cmake)

add_subdirectory(runtime)
if(FFTUNE_BUILD_TUNER OR FFTUNE_BUILD_PLANNER)
  include_directories(SYSTEM ${CUDAToolkit_INCLUDE_DIRS})
  foreach(folder kernels probe planner)
    add_subdirectory(${folder})
  endforeach()
endif()
if(FFTUNE_BUILD_TUNER)
  include_directories(SYSTEM ${NVML_INCLUDE_DIR})
  foreach(folder dropin harness plans_db reports tuner)
    add_subdirectory(${folder})
  endforeach()
endif()
include(cmake/Install.cmake)
if(FFTUNE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
