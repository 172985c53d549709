cmake_minimum_required(VERSION 3.25)
project(embedded LANGUAGES CXX)

find_package(fftune 0.1 REQUIRED)  # as programs for the first release ask
add_executable(embedded main.cpp)
set_target_properties(embedded PROPERTIES CXX_STANDARD 11 CXX_EXTENSIONS OFF)
target_link_libraries(embedded PRIVATE fftune::fftune)
fftune_embed_table(embedded version1 "${TABLE}")
