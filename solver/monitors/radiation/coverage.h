// Checks that a far field's or a projection's box or line catches the waves that the user will take it to catch.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "solver/monitors/radiation/surroundings.h"
#include "solver/sources/source.h"

namespace wavetile {

// Throws an InputError on `key` if the box or line at `place` runs through a source or crosses a plane wave's box, or
// if nothing lies behind the line. A box may lie inside a plane wave's box only if `may_be_lit`.
void require_sources_to_suit(const Scene& scene, const Sources& sources, const Surroundings& surroundings,
                             const Place& place, bool may_be_lit, const std::string& key);

// Warns of currents and objects whose fields are not counted, because they lie outside the box or ahead of the line.
void report_uncounted(const Scene& scene, const Surroundings& surroundings, const std::string& key,
                      std::vector<std::string>& warnings);

// Warns if a line lies past a plane wave's box, where a user may expect the transmitted field.
void report_missing_incident_wave(const Scene& scene, const Surroundings& surroundings, const Place& place,
                                  const std::string& key, std::vector<std::string>& warnings);

// The larger |z|² at the open ends of a line, over the largest along it. It is 0 for a box.
double share_at_ends(const Grid& grid, const Surroundings& surroundings, std::span<const Complex> amplitudes);

// Logs a warning if the largest of these shares is large enough to put ripples in the results.
void warn_of_cut_ends(std::span<const double> shares, const std::string& key);

}  // namespace wavetile
