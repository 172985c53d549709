fftune_test(fftune_harness)
