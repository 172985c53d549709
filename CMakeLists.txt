cmake_minimum_required(VERSION 3.25)

# PTX for the oldest architecture that CUDA 13 knows: the driver compiles these few helpers for any card.
set(CMAKE_CUDA_ARCHITECTURES "75-virtual;80-real;90-real" CACHE STRING "Architectures of the helper kernels")
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(fftune VERSION 0.1.0 DESCRIPTION "Runs tuned GPU FFT plans" LANGUAGES C CXX CUDA)

option(FFTUNE_BUILD_TUNER "Build the fftune command as well as the runtime" ON)
option(FFTUNE_BUILD_TESTS "Build the tests and benchmarks" ${FFTUNE_BUILD_TUNER})

include(cmake/Folders.cmake)

add_subdirectory(runtime)
if(FFTUNE_BUILD_TUNER)
  find_package(fmt REQUIRED)
  # A toolkit made of NVIDIA's wheels may lack this header, which has a wheel of its own.
  find_path(NVML_INCLUDE_DIR nvml.h REQUIRED HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES nvidia/cu13/include)
  include_directories(SYSTEM ${CUDAToolkit_INCLUDE_DIRS} ${NVML_INCLUDE_DIR})
  foreach(folder kernels probe harness plans_db reports tuner)
    add_subdirectory(${folder})
  endforeach()
endif()
include(cmake/Install.cmake)
if(FFTUNE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
