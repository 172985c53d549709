"""The backend "fftune" of torch.compile. `entry` lists its passes in their order."""
