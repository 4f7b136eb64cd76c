// The kernel for tiles with many coefficients of the in-plane fields, and no poles.
#include "kernels/cuda/step_tiles.cuh"

namespace wavetile::cuda {

template PassKernel tile_kernel<TileKernel::kTensors>();

}  // namespace wavetile::cuda
