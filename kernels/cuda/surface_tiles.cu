// The kernel for tiles with in-plane media or surface elements, and few enough poles for the registers.
#include "kernels/cuda/step_tiles.cuh"

namespace wavetile::cuda {

template PassKernel tile_kernel<TileKernel::kSurfaces>();

}  // namespace wavetile::cuda
