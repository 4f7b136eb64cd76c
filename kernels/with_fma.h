// Lets a CPU loop use wider vectors than the baseline instruction set has.
#pragma once

// Compiles a function a second time for processors with vector FMA, and picks one when the program loads.
#ifdef __x86_64__
#define WAVETILE_WITH_FMA __attribute__((target_clones("fma", "default")))
#else
#define WAVETILE_WITH_FMA
#endif
