// The kernel for tiles with poles on the z field, and few enough of them for the registers.
#include "kernels/cuda/step_tiles.cuh"

namespace wavetile::cuda {

template PassKernel tile_kernel<TileKernel::kDispersive>();

}  // namespace wavetile::cuda
