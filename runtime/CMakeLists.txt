fftune_folder(
  EXCEPT launch/c_api.cpp
  PUBLIC CUDA::cudart_static nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(fftune_runtime PUBLIC include)
target_include_directories(fftune_runtime SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

add_library(fftune SHARED launch/c_api.cpp)
target_include_directories(fftune PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(fftune PRIVATE fftune_runtime)
fftune_export_only_its_own(fftune)
target_compile_options(fftune_runtime PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections>
                                              $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13.0) # whose drivers all read it
  target_compile_options(fftune_runtime PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--compress-mode=size>)
endif()
set_target_properties(fftune PROPERTIES SOVERSION 0)
add_library(fftune::fftune ALIAS fftune)
