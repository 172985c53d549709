// A generated kernel's text, joined with the headers of device/.
#pragma once

#include <string>
#include <string_view>

namespace fftune {

// Stands in a kernel where the headers go, after the settings that they depend on.
constexpr std::string_view kPreludeLine = "#include <fftune_prelude>\n";

// For NVRTC: the kernel with those definitions of the headers that it uses under its settings.
std::string gpu_source(const std::string& kernel);

// For the host's compiler.
std::string host_source(const std::string& kernel);

// What a compiler sees: the tokens, separated by spaces, without comments.
std::string bare_source(std::string_view source);

}  // namespace fftune
