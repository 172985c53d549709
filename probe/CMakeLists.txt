# Its link to the driver's stub would keep the tool from starting on a machine with no driver.
set_target_properties(CUDA::nvrtc PROPERTIES INTERFACE_LINK_LIBRARIES "")

fftune_folder(PUBLIC fftune_kernels PRIVATE CUDA::nvrtc)
target_link_options(fftune_probe INTERFACE LINKER:--as-needed)
