// The kernel for tiles with the corner terms of the fitted mesh, and no poles.
#include "kernels/cuda/step_tiles.cuh"

namespace wavetile::cuda {

template PassKernel tile_kernel<TileKernel::kFittedMesh>();

}  // namespace wavetile::cuda
