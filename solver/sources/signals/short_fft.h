// FFTs for the set-up of sources, which needs a few short ones of many lengths. They are as in kernels/fft/fft.h, and
// run on the calling thread.
#pragma once

#include <vector>

#include "kernels/fft/fft.h"
#include "solver/model/constants.h"

namespace wavetile {

std::vector<Complex> short_fft(std::vector<Complex> values, FftSign sign);
void short_fft(Rows<Complex> rows, FftSign sign);

}  // namespace wavetile
