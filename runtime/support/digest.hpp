#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace fftune {

constexpr size_t kDigestLength = 32;

// XXH3-128 in hexadecimal. It catches damage, not forgery.
std::string digest(std::string_view bytes);

}  // namespace fftune
