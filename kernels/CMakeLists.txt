# The device headers become strings, and all of this folder a digest.
file(GLOB_RECURSE generator CONFIGURE_DEPENDS *.cpp *.hpp *.cuh)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=${embedded}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${generator} embed.cmake)

fftune_folder(PUBLIC fftune_runtime fmt::fmt)
target_sources(fftune_kernels PRIVATE ${embedded})
