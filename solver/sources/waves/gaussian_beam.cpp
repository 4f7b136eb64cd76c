// The `gaussian_beam` source. The beam is an angular spectrum of the grid's own plane waves, so it needs no paraxial
// approximation. In the focal plane
//
//   exp(-ρ² / w²) = ∫ w / (2√π) × exp(-q² w² / 4) exp(iqρ) dq,  with q the wavenumber across the axis.
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "solver/model/errors.h"
#include "solver/sources/waves/angular_spectrum.h"
#include "solver/sources/waves/source_line.h"
#include "solver/sources/waves/uniform_medium.h"

namespace wavetile {
namespace {

// A Gaussian is 1e-7 of its peak at this many radii.
constexpr double kBeamRadii = 4;

// One plane wave of an angular spectrum.
struct PlaneWaveComponent {
  IncidentField unit;   // in the first cell, with an amplitude of 1
  double size = 0;      // its amplitude
  double at_focus = 0;  // what an amplitude of 1 adds to the field there
  double trust = 0;     // the weight of its correction for clipping: 1 in the beam, and 0 at the spectrum's ends
};

// The field at the focus when the `spectrum` of these rays is launched from only `cells` cells.
double field_at_focus(const std::vector<PlaneWaveComponent>& rays, const AngularSpectrum& spectrum, Index cells) {
  const std::vector<IncidentField> cut = spectrum.clipped_to(cells);
  Complex field;
  for (std::size_t n = 0; n < rays.size(); ++n) {
    const PlaneWaveComponent& ray = rays[n];
    field += ray.at_focus * ray.size;
    if (ray.trust < 1e-9) continue;
    field += ray.trust * ray.at_focus * ((cut[n].z / ray.unit.z + cut[n].flow / ray.unit.flow) / 2.0 - ray.size);
  }
  return std::abs(field);
}

class GaussianBeam final : public TfsfSource {
 public:
  GaussianBeam(const GaussianBeamSpec& beam, const SourceContext& context)
      : TfsfSource(context), source_line_(context, *beam.direction), waist_(beam.waist) {
    const Line& line = source_line_.line();
    if (!(waist_ > 0)) throw InputError(key() + ".waist", "a Gaussian beam needs a waist above 0");
    // Counter-clockwise turns +x toward +y, but +y toward -x.
    tilt_ = beam.angle * kPi / 180 * source_line_.sign() * (line.is_vertical ? 1 : -1);
    focus_along_ = line.is_vertical ? beam.focus->y : beam.focus->x;
    focus_ahead_ = source_line_.sign() * ((line.is_vertical ? beam.focus->x : beam.focus->y) - line.position);

    const double crossing = std::clamp(focus_along_ - focus_ahead_ * std::tan(tilt_), line.span.low, line.span.high);
    material_ = scene().medium.material_at(source_line_.cell_line().point(crossing));
    require_waves_in(scene().model, material_, band().high, key());
    require_line_to_hold_it();

    const auto [first, end] = cells_under(footprint(centre_frequency(), 2.2));
    material_ = source_line_.uniform_material(first, end, band().high, "a Gaussian beam");
    cells_ = cells_under(footprint(band().low / 2, kBeamRadii));
    paths_ = path_range();
  }

  // By Parseval's theorem.
  [[nodiscard]] std::optional<double> launched_power(double frequency) const override {
    const AngularSpectrum spectrum = angular_spectrum_at(frequency);
    if (spectrum.waves.empty()) return 0;
    const std::vector<IncidentField> cut = spectrum.clipped_to(lit_cells());
    double flux = 0;
    for (std::size_t n = 0; n < cut.size(); ++n) flux += flux_of({spectrum.waves[n].z, cut[n].flow});
    return flux * kTwoPi / spectrum.phase_spacing * source_line_.along().step;
  }

 private:
  // A point of the line in the beam's own frame, from its focus.
  struct BeamCoordinates {
    double ahead = 0, aside = 0;
  };

  [[nodiscard]] const Material& material() const { return scene().model.materials[material_]; }
  [[nodiscard]] Index lit_cells() const { return cells_[1] - cells_[0]; }

  [[nodiscard]] BeamCoordinates beam_coordinates_at(double position) const {
    const double along = position - focus_along_;
    return {along * std::sin(tilt_) - focus_ahead_ * std::cos(tilt_),
            along * std::cos(tilt_) + focus_ahead_ * std::sin(tilt_)};
  }

  [[nodiscard]] double rayleigh_length(double frequency) const {
    return kPi * frequency * pulse_slowness(material(), frequency) * waist_ * waist_;
  }

  // The distance of a point of the line from the beam's axis, in units of the beam's local radius.
  [[nodiscard]] double radii_to(double position, double frequency) const {
    const BeamCoordinates spot = beam_coordinates_at(position);
    return spot.aside / (waist_ * std::hypot(1, spot.ahead / rayleigh_length(frequency)));
  }

  void require_line_to_hold_it() const {
    constexpr double kMostClipped = 0.01;
    const Interval span = source_line_.line().span;
    const auto share_before = [&](double position) {
      return std::erfc(-std::numbers::sqrt2 * radii_to(position, centre_frequency())) / 2;
    };
    const double clipped = 1 - (share_before(span.high) - share_before(span.low));
    if (clipped <= kMostClipped) return;
    throw InputError(key(), fmt::format("{:.2g}% of the beam's power misses its line at {:.4g} Hz, so it would be no "
                                        "Gaussian; lengthen the line, bring the focus nearer, or change the waist",
                                        100 * clipped, centre_frequency()));
  }

  // The part of the line within that many radii of the axis.
  [[nodiscard]] Interval footprint(double frequency, double radii) const {
    const Interval span = source_line_.line().span;
    Interval lit{span.high, span.low};
    const std::vector<double> positions = sample_positions(source_line_.along(), span);
    const double nearest = std::ranges::min(positions, {}, [&](double s) { return std::abs(radii_to(s, frequency)); });
    for (const double position : positions) {
      if (position != nearest && std::abs(radii_to(position, frequency)) > radii) continue;
      lit = {std::min(lit.low, position), std::max(lit.high, position)};
    }
    return lit;
  }

  [[nodiscard]] std::array<Index, 2> cells_under(Interval span) const {
    const Rect cells = cells_in(grid(), {span, span});
    return source_line_.line().is_vertical ? std::array{cells.y0, cells.y1} : std::array{cells.x0, cells.x1};
  }

  // The range of path lengths, measured from the focus, at which the beam's wave fronts reach the illuminated part of
  // the line. The beam has the waveform's own timing at the shortest path, where it first touches the line.
  [[nodiscard]] Interval path_range() const {
    constexpr int kSamples = 4096;
    const double rayleigh = rayleigh_length(centre_frequency());
    const Interval span = source_line_.line().span;
    Interval paths{HUGE_VAL, -HUGE_VAL};
    for (int sample = 0; sample <= kSamples; ++sample) {
      const double position = std::lerp(span.low, span.high, static_cast<double>(sample) / kSamples);
      if (std::abs(radii_to(position, centre_frequency())) > 3) continue;
      const auto [ahead, aside] = beam_coordinates_at(position);
      const double path = ahead + aside * aside * ahead / (2 * (ahead * ahead + rayleigh * rayleigh));
      paths = {std::min(paths.low, path), std::max(paths.high, path)};
    }
    return paths.length() >= 0 ? paths : Interval{-focus_ahead_ / std::cos(tilt_), -focus_ahead_ / std::cos(tilt_)};
  }

  // A direction with the same dispersion as that at this angle from the line's normal.
  [[nodiscard]] Point heading_at(double angle) const {
    const Point heading = heading_of(angle * 180 / kPi);
    return source_line_.line().is_vertical ? heading : Point{heading.y, heading.x};
  }

  [[nodiscard]] AngularSpectrum angular_spectrum_at(double frequency) const {
    const bool is_vertical = source_line_.line().is_vertical;
    const Axis& along = source_line_.along();
    const UniformMedium bulk(grid(), material(), frequency);
    const auto wavenumber_at = [&](double angle) { return bulk.wavenumber(heading_at(angle)); };
    const Complex on_axis = wavenumber_at(tilt_);
    const double k = on_axis.real();
    // A gain that falls to 0 at frequencies which the material or the grid stops within a wavelength.
    const double passed =
        std::exp(-std::pow(std::max(on_axis.imag() / k, k * std::max(along.step, source_line_.step()) / 2.4), 16));
    if (!(passed > 1e-9)) return {};

    const auto wavenumber_along = [&](double angle) { return wavenumber_at(angle).real() * std::sin(angle); };
    const double grazing = wavenumber_along(kPi / 2);
    const double opening = std::asin(std::min(1.0, 2 * kBeamRadii / (k * waist_)));
    const Interval range{wavenumber_along(std::max(tilt_ - opening, -kPi / 2)),
                         wavenumber_along(std::min(tilt_ + opening, kPi / 2))};
    // In format 1 the z field is Gaussian in place of E, and the amplitude is not corrected for what the line clips.
    const bool is_format_1 = scene().model.format == 1;
    // A discrete spectrum repeats along the line, and its periodic images must stay clear of the illuminated cells.
    const double first = along.centre(cells_[0]) - focus_along_;
    const double room = (std::abs(focus_ahead_) + kBeamRadii * waist_) / std::cos(tilt_);
    const double reach = std::max(std::abs(first), std::abs(along.centre(cells_[1]) - focus_along_)) + room;
    // The number of waves is the same over the whole band, since a change in it would be a jump in the spectrum, which
    // rings.
    const double widest =
        std::min(3 * kTwoPi * band().high * pulse_slowness(material(), band().high), 4.1 * kBeamRadii / waist_);
    const auto count = static_cast<Index>(64 + std::max(range.length(), is_format_1 ? 0 : widest) * reach / kPi);
    const double spacing = range.length() / static_cast<double>(count);

    AngularSpectrum spectrum{.first_phase = (range.low + spacing / 2) * along.step,
                             .phase_spacing = spacing * along.step};
    const bool has_e_in_plane = !is_format_1 && grid().polarization == Polarization::kHz;
    std::vector<PlaneWaveComponent> rays;
    for (Index wave = 0; wave < count; ++wave) {
      const double k_along = range.low + (static_cast<double>(wave) + 0.5) * spacing;
      const Complex k_across = bulk.wavenumber_across(is_vertical, k_along);
      const double q = k_along * std::cos(tilt_) - k_across.real() * std::sin(tilt_);
      const double slope = std::sin(k_along * along.step) / along.step /
                           (std::sin(k_across * source_line_.step()).real() / source_line_.step());
      // Waves that graze the line are faded out, since they would never leave it.
      const double leaving = -std::expm1(-std::pow(std::max(0.0, 1 - std::pow(k_along / grazing, 2)) / 0.02, 2));
      // A ray that meets the line far past the illuminated cells would come back as part of an image.
      const double near = is_format_1 ? 1 : std::erfc(3 * (std::abs(slope * focus_ahead_) - reach) / room) / 2;
      // With `Hz`, E across the axis is the cosine of the ray's angle from the axis, and dq has that factor too.
      const double dq_by_dk = std::abs(std::cos(tilt_) + slope * std::sin(tilt_));
      const double secant = std::hypot(1, slope);
      const double size = passed * leaving * near * spacing * (has_e_in_plane ? secant : dq_by_dk) * waist_ /
                          (2 * std::sqrt(kPi)) * std::exp(-q * q * waist_ * waist_ / 4);
      // The way to the focus takes only the real wavenumber, so that a lossy medium attenuates the beam from the line
      // on.
      const Complex z = bulk.unit_field() * exp_i(k_along * first - k_across.real() * focus_ahead_ - k * paths_.low);
      rays.push_back(
          {.unit = source_line_.field_at_face(z, z * bulk.admittance(k_across, source_line_.step()), k_across),
           .size = size,
           .at_focus = has_e_in_plane ? dq_by_dk / secant : 1,
           .trust = leaving * std::exp(-std::pow(q * waist_ / (1.5 * kBeamRadii), 8))});
      spectrum.waves.push_back(rays.back().unit.times(size));
    }

    // A gain restores the amplitude at the focus. It levels off toward DC, where the waist is a small part of a
    // wavelength.
    constexpr double kMostGain = 4;
    const double share = field_at_focus(rays, spectrum, lit_cells()) / passed;
    const double gain = is_format_1 ? 1 : std::pow(std::pow(share, 8) + std::pow(kMostGain, -8), -1.0 / 8);
    for (IncidentField& wave : spectrum.waves) wave = wave.times(gain);
    return spectrum;
  }

  // The range of the grid's dk/dω along the axis, in s/m.
  [[nodiscard]] Interval group_slowness() const {
    constexpr int kSamples = 8;
    constexpr double kShift = 1e-3;
    const auto k = [&](double f) { return UniformMedium(grid(), material(), f).wavenumber(heading_at(tilt_)).real(); };
    Interval range{HUGE_VAL, 0};
    for (int sample = 0; sample <= kSamples; ++sample) {
      const double f = std::lerp(band().low / 2, band().high, static_cast<double>(sample) / kSamples);
      const double slowness =
          std::fmin(std::fmax((k(f + kShift * f) - k(f)) / (kTwoPi * kShift * f), front_slowness(material())),
                    2 * pulse_slowness(material(), f));
      range = {std::min(range.low, slowness), std::max(range.high, slowness)};
    }
    return range;
  }

  // Gives each cell its own arrival, so that a tilted or curved front lengthens no cell's window. With z ahead of the
  // focus and R the Rayleigh length, which grows as k does, the phase is kz + kρ² z / 2(z² + R²). Its derivative by k
  // is the path that a pulse takes: z, plus the excess of a straight ray times z² (z² - R²) / (z² + R²)².
  void time_arrivals(IncidentSites& sites) const {
    const Interval slowness = group_slowness();
    const std::array rayleigh_lengths{rayleigh_length(band().low / 2), rayleigh_length(centre_frequency()),
                                      rayleigh_length(2 * band().high)};
    sites.spread = 0;
    for (Index site = 0; site < lit_cells(); ++site) {
      const auto [ahead, aside] = beam_coordinates_at(source_line_.along().centre(cells_[0] + site));
      const double excess = std::copysign(std::hypot(ahead, aside) - std::abs(ahead), ahead);
      Interval path{HUGE_VAL, -HUGE_VAL};
      for (const double rayleigh : rayleigh_lengths) {
        const double far = ahead * ahead / (ahead * ahead + rayleigh * rayleigh);
        if (aside * aside * (1 - far) > kBeamRadii * kBeamRadii * waist_ * waist_ && path.length() >= 0) break;
        const double own = ahead + excess * far * (2 * far - 1) - paths_.low;
        path = {std::min(path.low, own), std::max(path.high, own)};
      }
      sites.arrivals[site] = std::max(path.low * slowness.low, 0.0);
      sites.spread = std::max(sites.spread, path.high * slowness.high - sites.arrivals[site]);
    }
  }

  [[nodiscard]] TfsfSurface make_surface() const override {
    TfsfSurface surface;
    for (Index cell = cells_[0]; cell < cells_[1]; ++cell)
      surface.faces.push_back(source_line_.face(cell, cell - cells_[0]));
    surface.sites = {
        .arrivals = std::vector<double>(surface.faces.size()),
        .spread = paths_.length() * pulse_slowness(material(), centre_frequency()),
        .response_at = [this](double frequency) { return angular_spectrum_at(frequency).sum_in(lit_cells()); }};
    if (scene().model.format > 1) time_arrivals(surface.sites);
    return surface;
  }

  SourceLine source_line_;
  double waist_;
  double tilt_ = 0;  // in radians from the line's normal, toward its high end
  double focus_along_ = 0, focus_ahead_ = 0;
  int material_ = kVacuum;
  std::array<Index, 2> cells_{};  // the illuminated cells along the line: the first, and one past the last
  Interval paths_;
};

}  // namespace

std::unique_ptr<Source> make_source(const GaussianBeamSpec& beam, const SourceContext& context) {
  return std::make_unique<GaussianBeam>(beam, context);
}

}  // namespace wavetile
