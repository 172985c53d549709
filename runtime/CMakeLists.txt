find_package(nlohmann_json 3.10 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

fftune_folder(
  EXCEPT launch/c_api.cpp
  PUBLIC CUDA::cudart_static nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(fftune_runtime PUBLIC include)
target_include_directories(fftune_runtime SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

add_library(fftune SHARED launch/c_api.cpp)
target_include_directories(fftune PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(fftune PRIVATE fftune_runtime)
target_link_options(fftune PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/launch/exports.map
                                   LINKER:--no-undefined)
set_target_properties(fftune PROPERTIES SOVERSION 0)
add_library(fftune::fftune ALIAS fftune)
