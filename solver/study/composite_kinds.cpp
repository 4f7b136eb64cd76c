// The list of the kinds of job that take several runs.
#include "solver/study/composite_kinds.h"

#include <vector>

#include "solver/mode_jobs/guided_modes_job.h"
#include "solver/mode_jobs/resonance_fields_job.h"
#include "solver/s_matrix/s_matrix_job.h"

namespace wavetile {

std::unique_ptr<Composite> composite_of(const Model& model) {
  // Each returns null for a model that is not of its kind, and refuses by name one that is also of a later kind.
  using Maker = std::unique_ptr<Composite> (*)(const Model&);
  const std::vector<Maker> kinds{
      // One line for each kind.
      make_guided_modes_job,
      make_s_matrix_job,
      make_resonance_fields_job,
  };
  for (const Maker make : kinds) {
    if (std::unique_ptr<Composite> composite = make(model)) return composite;
  }
  return nullptr;
}

}  // namespace wavetile
