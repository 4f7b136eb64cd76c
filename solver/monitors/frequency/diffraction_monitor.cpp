// Diffraction orders, from a spatial Fourier series of the fields along one period.
#include "solver/monitors/frequency/diffraction_monitor.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/model/errors.h"
#include "solver/monitors/frequency/clearance.h"
#include "solver/monitors/frequency/spectral_monitor.h"
#include "solver/sources/waves/plane_wave.h"
#include "solver/validation/checks.h"

namespace wavetile {
namespace {

// Splits the fields into plane waves that obey the grid's dispersion relation, and reports those that travel forward.
class DiffractionMonitor final : public SpectralMonitor {
 public:
  DiffractionMonitor(const DiffractionSpec& kind, const MonitorSpec& spec, const MonitorContext& context)
      : SpectralMonitor(spec, context),
        flux_lines_{unblended_flux_line(grid(), line_of(grid(), spec.place), sign_of(kind.direction.value()))},
        material_(uniform_material(scene(), flux_lines_, spec.key(), "move the line clear of the grating")),
        fixed_angle_wave_(fixed_angle_wave(context.sources)),
        lowest_order_(kind.orders[0]),
        order_count_(Index{kind.orders[1]} - kind.orders[0] + 1) {
    require_clear_of_sources(scene(), context.sources, flux_lines_, spec.key());
  }

 private:
  struct Order {
    double power = 0;   // W/m
    Complex amplitude;  // its squared size is the power, and its phase that of the z field at s = 0 on the line
  };

  // Format 1 has none, and the points of a sweep must be alike.
  [[nodiscard]] bool has_amplitude() const { return scene().model.format > 1; }

  [[nodiscard]] std::vector<Stencil> stencils() const override { return stencils_of(grid(), flux_lines_); }
  [[nodiscard]] Index stencil_count() const override { return stencil_count_of(flux_lines_); }
  [[nodiscard]] std::vector<DatasetLayout> results() const override {
    const Extents each{frequency_count(), order_count_};
    std::vector<DatasetLayout> all{{"order", ValueType::kInteger, {order_count_}, "1"},
                                   {"angle", ValueType::kDouble, each, "deg"},
                                   {"power", ValueType::kDouble, each, "W/m"}};
    if (!illumination().power.empty()) all.push_back({"fraction", ValueType::kDouble, each, "1"});
    const char* const units = illumination().power.empty() ? "sqrt(W/m)" : "1";
    if (has_amplitude()) all.push_back({"amplitude", ValueType::kComplexDouble, each, units});
    return all;
  }

  // An order's wavenumber along the line, on the grid and in the continuum.
  [[nodiscard]] std::pair<double, double> wavenumbers_of(Index order, double frequency) const {
    const Axis& along = flux_lines_.front().line.along(grid());
    const double own = kTwoPi * (static_cast<double>(order) + along.bloch) / along.domain.length();
    if (fixed_angle_wave_ == nullptr) return {own, own};
    return {own + fixed_angle_wave_->wavenumber_along(frequency),
            own + fixed_angle_wave_->true_wavenumber_along(frequency)};
  }

  // The forward wave of the order that has this wavenumber along the line.
  [[nodiscard]] Order order_of(const FluxLineFields& fields, double frequency, double wavenumber_along) const {
    const FluxLine& flux_line = flux_lines_.front();
    const Axis& along = flux_line.line.along(grid());
    const double step = flux_line.line.across(grid()).step;
    Complex z = 0;
    Complex tangent = 0;
    for (Index n = 0; n < along.cells; ++n) {
      const Complex weight =
          std::polar(1 / static_cast<double>(along.cells), -wavenumber_along * along.step * static_cast<double>(n));
      z += weight * fields.z[n];
      tangent += weight * fields.tangent[n];
    }
    const Complex stepped = std::sqrt(stepped_wavenumber_squared(grid(), material_, frequency) -
                                      std::pow(stepped_wavenumber(wavenumber_along, along.step), 2));
    if (stepped.real() == 0) return {};  // just past its cut-off on the grid
    const Complex wavenumber = 2 / step * std::asin(stepped * step / 2.0);
    const Complex admittance =
        stepped / (grid().stepped_omega(frequency) * in_plane_eps_or_mu(grid(), material_, frequency));
    const Complex wave = split_waves(grid(), flux_line, wavenumber, z, tangent / admittance).forward;
    const auto power_of = [&](double squared) {
      return along.domain.length() *
             conserved_flux(grid(), flux_line, wavenumber, squared * std::conj(admittance) / 2.0);
    };
    return {power_of(std::norm(wave)),
            wave * std::polar(std::sqrt(std::max(power_of(1), 0.0)), -wavenumber_along * along.centre(0))};
  }

  void write_results() override {
    std::vector<Index> orders(order_count_);
    std::iota(orders.begin(), orders.end(), lowest_order_);
    std::vector<double> power;
    std::vector<double> angles;
    std::vector<Complex> waves;
    for (Index f = 0; f < frequency_count(); ++f) {
      const std::vector<Complex> values = amplitudes(f);
      const FluxLineFields fields = fields_of(flux_lines_, values).front();
      const double frequency = frequencies()[f];
      const double launched = illumination().power.empty() ? 1 : illumination().power[f];
      for (const Index order : orders) {
        const auto [on_grid, in_continuum] = wavenumbers_of(order, frequency);
        angles.push_back(angle_from_normal(material_, frequency, in_continuum));
        const Order found = std::isnan(angles.back()) ? Order{} : order_of(fields, frequency, on_grid);
        power.push_back(found.power);
        waves.push_back(found.amplitude / std::sqrt(launched));
      }
    }
    put("order", orders);
    put("angle", angles);
    put("power", power);
    if (!illumination().power.empty()) put("fraction", divided_rows(power, illumination().power));
    if (has_amplitude()) put("amplitude", waves);
  }

  std::vector<FluxLine> flux_lines_;
  const Material& material_;
  const LinePlaneWave* fixed_angle_wave_;
  Index lowest_order_, order_count_;
};

}  // namespace

void DiffractionSpec::declare(Parameters& parameters) {
  declare_forward_direction(parameters, direction);
  parameters.defaulted("orders", orders, param::IntegerRange{{-10'000, 10'000}}, "The diffraction orders to report.");
  declare_frequencies(parameters, frequencies);
}

void DiffractionSpec::resolve(const Place& place, const Model& model, const std::string& key) {
  require_line_across_period(place, model, key, "a diffraction monitor");
  resolve_line_direction(direction, place, key);
  if (orders[0] > orders[1]) throw InputError(key + ".orders", "orders are written [low, high]");
}

std::unique_ptr<Monitor> DiffractionSpec::make_monitor(const MonitorSpec& spec, const MonitorContext& context) const {
  return std::make_unique<DiffractionMonitor>(*this, spec, context);
}

}  // namespace wavetile
