#pragma once

#include <stdexcept>
#include <string>

#include "fftune/fftune.h"

namespace fftune {

// An error that knows its C status. The message names the thing, the cause and the way out.
class Failure : public std::runtime_error {
 public:
  Failure(fftune_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  fftune_status status() const { return status_; }

 private:
  fftune_status status_;
};

[[noreturn]] inline void refuse(const std::string& message) { throw Failure(FFTUNE_ERROR_ARGUMENT, message); }

}  // namespace fftune
