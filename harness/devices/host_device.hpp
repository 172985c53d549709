#pragma once

#include "probe/checks/device.hpp"

namespace fftune {

std::unique_ptr<Device> make_host_device();

}  // namespace fftune
