# The fake has the real library's name, and the harness takes a library that the process already holds.
add_library(fake_nvml SHARED fake_nvml.cpp)
target_link_libraries(fake_nvml PRIVATE CUDA::toolkit)
target_include_directories(fake_nvml SYSTEM PRIVATE $<TARGET_PROPERTY:fftune_harness,INCLUDE_DIRECTORIES>)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 CXX_VISIBILITY_PRESET default
                                           LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

fftune_test(fftune_harness fake_nvml)
# An RPATH, unlike a RUNPATH, comes before an LD_LIBRARY_PATH that leads to the real library.
target_link_options(machine_test PRIVATE LINKER:--disable-new-dtags)
