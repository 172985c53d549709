#pragma once

namespace fftune {

// The dlopen handle of the cuFFT that the program would have used without us. If there is none, this is null,
// and has said so on standard error.
void* real_cufft();

}  // namespace fftune
