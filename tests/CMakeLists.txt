find_package(GTest REQUIRED)
include(GoogleTest)

# Static, so that the tests can be carried to a GPU machine that lacks it.
find_library(FFTW_ARCHIVE libfftw3.a REQUIRED)
find_path(FFTW_INCLUDE_DIR fftw3.h REQUIRED)
add_library(fftw_oracle INTERFACE)
target_link_libraries(fftw_oracle INTERFACE ${FFTW_ARCHIVE})
target_include_directories(fftw_oracle SYSTEM INTERFACE ${FFTW_INCLUDE_DIR})

# Builds the *_test.cpp files of the current folder and its rooms into one program, linked to the arguments.
# A room with a CMakeLists.txt makes its own.
# Suites whose names start with Gpu skip themselves where there is none.
function(fftune_test)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp */*_test.cpp)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH room)
    file(GLOB theirs ${room}/*_test.cpp)
    list(REMOVE_ITEM sources ${theirs})
    add_subdirectory(${room})
  endforeach()
  add_executable(${folder}_test ${sources})
  target_include_directories(${folder}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${folder}_test PRIVATE FFTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # An index out of range then stops a test on every run, and not only on those where it breaks the heap.
  target_compile_definitions(${folder}_test PRIVATE _GLIBCXX_ASSERTIONS)
  target_compile_options(${folder}_test PRIVATE -O0)
  target_link_libraries(${folder}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  set_target_properties(${folder}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
