#pragma once

#include <functional>
#include <string>

#include "runtime/support/failure.hpp"

namespace fftune {

struct Thrown {
  std::string message = "nothing was thrown";
  fftune_status status = FFTUNE_OK;  // also for an exception that is no Failure
};

inline Thrown thrown_by(const std::function<void()>& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return {failure.what(), failure.status()};
  } catch (const std::exception& error) {
    return {error.what()};
  }
  return {};
}

}  // namespace fftune
