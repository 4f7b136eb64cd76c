// The kernel for tiles with any number of poles, which they keep in scratch rows.
#include "kernels/cuda/step_tiles.cuh"

namespace wavetile::cuda {

template PassKernel tile_kernel<TileKernel::kScratch>();

}  // namespace wavetile::cuda
