include(${PROJECT_SOURCE_DIR}/cmake/EmbedTable.cmake)

fftune_test(fftune fftune_runtime fftw_oracle)
set_target_properties(runtime_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
fftune_embed_table(runtime_test version1 version1.fftune)

add_library(old_cufft MODULE fallback/old_cufft.cpp)
set_target_properties(old_cufft PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(runtime_test old_cufft)
