// The kernel for the common tiles.
#include "kernels/cuda/step_tiles.cuh"

namespace wavetile::cuda {

template PassKernel tile_kernel<TileKernel::kRegister>();

}  // namespace wavetile::cuda
