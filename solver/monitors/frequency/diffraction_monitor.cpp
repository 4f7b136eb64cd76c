// Diffraction orders, from a spatial Fourier series of the fields along one period.
#include "solver/monitors/frequency/diffraction_monitor.h"

#include <cmath>
#include <numeric>

#include "solver/model/errors.h"
#include "solver/monitors/frequency/clearance.h"
#include "solver/monitors/frequency/spectral_monitor.h"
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
        lowest_order_(kind.orders[0]),
        order_count_(Index{kind.orders[1]} - kind.orders[0] + 1) {
    require_clear_of_sources(scene(), context.sources, flux_lines_, spec.key());
  }

 private:
  [[nodiscard]] std::vector<Stencil> stencils() const override { return stencils_of(grid(), flux_lines_); }
  [[nodiscard]] Index stencil_count() const override { return stencil_count_of(flux_lines_); }
  [[nodiscard]] std::vector<DatasetLayout> results() const override {
    const Extents each{frequency_count(), order_count_};
    std::vector<DatasetLayout> all{{"order", ValueType::kInteger, {order_count_}, "1"},
                                   {"angle", ValueType::kDouble, each, "deg"},
                                   {"power", ValueType::kDouble, each, "W/m"}};
    if (!illumination().power.empty()) all.push_back({"fraction", ValueType::kDouble, each, "1"});
    return all;
  }

  // The forward power, in W/m, of the order that has this wavenumber along the line.
  [[nodiscard]] double power_of(const FluxLineFields& fields, double frequency, double wavenumber_along) const {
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
    if (stepped.real() == 0) return 0;  // just past its cut-off on the grid
    const Complex wavenumber = 2 / step * std::asin(stepped * step / 2.0);
    const Complex admittance =
        stepped / (grid().stepped_omega(frequency) * in_plane_eps_or_mu(grid(), material_, frequency));
    const Complex wave = split_waves(grid(), flux_line, wavenumber, z, tangent / admittance).forward;
    return along.domain.length() *
           conserved_flux(grid(), flux_line, wavenumber, std::norm(wave) * std::conj(admittance) / 2.0);
  }

  void write_results() override {
    const Axis& along = flux_lines_.front().line.along(grid());
    std::vector<Index> orders(order_count_);
    std::iota(orders.begin(), orders.end(), lowest_order_);
    std::vector<double> power;
    std::vector<double> angles;
    for (Index f = 0; f < frequency_count(); ++f) {
      const std::vector<Complex> values = amplitudes(f);
      const FluxLineFields fields = fields_of(flux_lines_, values).front();
      for (const Index order : orders) {
        const double wavenumber = kTwoPi * (static_cast<double>(order) + along.bloch) / along.domain.length();
        angles.push_back(angle_from_normal(material_, frequencies()[f], wavenumber));
        power.push_back(std::isnan(angles.back()) ? 0 : power_of(fields, frequencies()[f], wavenumber));
      }
    }
    put("order", orders);
    put("angle", angles);
    put("power", power);
    if (!illumination().power.empty()) put("fraction", divided_rows(power, illumination().power));
  }

  std::vector<FluxLine> flux_lines_;
  const Material& material_;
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
