// Tests the pass against the reference stepper, and that every schedule and device gives the same bits.
#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "solver/run/stepping/fields.h"
#include "solver/validation/resolve.h"
#include "tests/support/devices.h"
#include "tests/support/reference_stepper.h"
#include "tests/support/simulate.h"

namespace wavetile {
namespace {

constexpr double kCell = 20e-9;

struct Sketch {
  const char* name;
  Polarization polarization;
  Boundaries edges;
  double columns, rows;  // in cells; a fraction makes dx and dy differ
  std::vector<Material> materials;
  double clearance = 0;  // from the edges to the circles' centres, in cells
};

Boundaries periodic(bool along_x, bool along_y, std::array<double, 2> bloch = {}) {
  const Boundary x = along_x ? Boundary::kPeriodic : Boundary::kPml;
  const Boundary y = along_y ? Boundary::kPeriodic : Boundary::kPml;
  return {x, x, y, y, 7, bloch};
}

std::vector<Sketch> sketches() {
  const Material glass{.permittivity = 4};
  const Material silicon{.permittivity = 12};
  const Material magnet{.permittivity = 2, .permeability = 3};
  const Material pec{.is_pec = true};
  const Material lossy{.permittivity = 3, .conductivity = 2e4};
  const Material drude{.permittivity = 2, .drude = {{1.2e15, 4e13}}};
  const Material dye{.permittivity = 2, .conductivity = 1e3, .debye = {{1.5, 2e-15}}, .lorentz = {{0.8, 4e14, 3e13}}};
  // Only the first of these pairs would be passive alone.
  const Material pairs{.permittivity = 2,
                       .lorentz = {{3, 5e14, 2e14, 0.4}, {-0.1, 3.5e14, 1e14, -0.05}, {0, 2e14, 1e14, 0.2}}};
  const Material steel{.permeability = 30, .conductivity = 1e8};
  const Boundaries walls{Boundary::kPec, Boundary::kPmc, Boundary::kPmc, Boundary::kPec};
  const Boundaries open = periodic(false, false);
  std::vector<Sketch> all;
  for (const Polarization polarization : {Polarization::kEz, Polarization::kHz}) {
    all.push_back({"glass", polarization, open, 53, 38.5, {glass}});
    all.push_back({"high contrast", polarization, open, 27, 23.3, {silicon, glass}});
    all.push_back({"one pole", polarization, open, 47, 41, {drude, lossy}});
    all.push_back({"everything", polarization, open, 43.3, 37, {drude, dye, magnet, pec}});
    all.push_back({"pole pairs", polarization, open, 39, 35.4, {pairs, drude}});
    all.push_back({"conductor", polarization, open, 41, 36.2, {steel, glass}});
    all.push_back({"conductor and poles", polarization, open, 45.6, 38, {steel, dye, drude}});
    all.push_back({"walls", polarization, walls, 37, 32, {dye, glass, pec}});
    all.push_back({"glass at walls", polarization, walls, 21, 19.6, {glass}});
    all.push_back({"shared pole", polarization, open, 22, 19, {drude, {.permittivity = 3, .drude = {{7e14, 4e13}}}}});
    all.push_back({"periodic", polarization, periodic(true, true), 35, 33, {drude, dye, glass}});
    all.push_back({"two cells tall", polarization, periodic(false, true), 70, 2, {dye, glass}});
    all.push_back({"one cell wide", polarization, periodic(true, false), 1, 70, {dye, glass}});
    all.push_back({"Bloch", polarization, periodic(true, true, {0.3, -0.15}), 13, 34, {drude, glass}});
  }
  return all;
}

// Circles of each material in turn, and a current of each component, at seeded places. The
// currents are strongest after about a thousand steps.
Model model_of(const Sketch& sketch, int circles) {
  Model model{.polarization = sketch.polarization,
              .domain = {{0, sketch.columns * kCell}, {0, sketch.rows * kCell}, kCell},
              .boundaries = sketch.edges,
              .run = {.steps = 1000}};
  std::mt19937 random(7);
  const auto uniform = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(random()) * 0x1p-32;
  };
  const auto anywhere = [&](double gap = 0) {
    return Point{uniform(gap, model.domain.x.high - gap), uniform(gap, model.domain.y.high - gap)};
  };
  const int first = static_cast<int>(model.materials.size());
  model.materials.insert(model.materials.end(), sketch.materials.begin(), sketch.materials.end());
  for (int n = 0; n < circles; ++n) {
    model.geometry.push_back({Circle{anywhere(sketch.clearance * kCell), uniform(3, 8) * kCell},
                              first + n % static_cast<int>(sketch.materials.size())});
  }
  for (int n = 0; n < 3 * (circles / 8 + 1); ++n) {
    const Point place = anywhere();
    const Field field = field_of(sketch.polarization, static_cast<Component>(n % 3));
    model.geometry.push_back({Circle{place, 0.8 * kCell}, kVacuum});
    model.sources.push_back({.kind = CurrentSpec{field},
                             .place = at(place.x, place.y),
                             .amplitude = is_electric(field) ? 1 : kVacuumImpedance,
                             .waveform = WaveformSpec{Burst{3e14, 28}}});
  }
  resolve(model);
  return model;
}

// A model stepped by the product, with every field read out at the end and some recorded on the way.
class SteppedModel {
 public:
  explicit SteppedModel(Model model) : model_(std::move(model)) {
    for (const Component component : {Component::kX, Component::kY, Component::kZ}) {
      for (Index n = 0; n < grid_.cells(); ++n) {
        const Stencil stencil{{{component, n % grid_.x.cells, n / grid_.x.cells}, 1}};
        everywhere.push_back(stencil);
        if (n % (grid_.cells() / 9) == 3) traced.push_back(stencil);
      }
    }
  }

  struct Outcome {
    std::vector<float> fields, traces;  // the traces of the last block
    Index traced_steps = 0;
    bool was_resident = false, stepped_lines = false;
  };

  Outcome run(Device& device, const Schedule& schedule, Index steps) {
    Sources sources = make_sources(scene, PortCache(scene));
    Plan plan(scene, pml_shift_for(scene, sources), Patch(grid_, grid_.all_cells()), device,
              [](const Rect&, const std::vector<float>&) {});
    Stepper stepper(plan, schedule, {});
    PointSetId point_set{};
    TraceId trace{};
    Fields fields(stepper, sources, [&](FieldAccess& access) {
      point_set = access.add_point_set(everywhere);
      trace = access.add_trace(traced);
      return Workload{steps, steps};
    });
    Index first_step = 0;
    while (fields.step() < steps) {
      const Index stop = std::min(steps, fields.block_end());
      fields.advance_toward(stop);
      if (fields.step() == stop) first_step = fields.close_record();
    }
    Buffer<float> values(device, grid_.parts() * std::ssize(everywhere));
    Buffer<float> rows(device, grid_.parts() * std::ssize(traced) * (steps - first_step));
    fields.read_point_set(point_set, values.data());
    fields.complete_point_reads();
    fields.read_trace(trace, rows.data(), steps - first_step);
    return {values.download(), rows.download(), steps - first_step, stepper.has_resident_tiles(),
            stepper.steps_lines()};
  }

  std::vector<Stencil> everywhere, traced;

 private:
  Model model_;
  Grid grid_ = make_grid(model_);
  Medium medium_{model_, grid_};

 public:
  Scene scene{model_, grid_, medium_};
};

// The largest difference over the largest size, with H in the units of E.
class Comparison {
 public:
  explicit Comparison(const Grid& grid) : grid_(grid) {}

  void add(const ReferenceStepper& reference, const GridPoint& point, const std::vector<float>& values, std::size_t n) {
    const double unit = is_electric(field_of(grid_.polarization, point.component)) ? 1 : kVacuumImpedance;
    const Complex got(values[n], grid_.parts() == 2 ? values[n + values.size() / 2] : 0);
    peak_ = std::max(peak_, unit * std::abs(reference.field(point)));
    const double error = unit * std::abs(got - reference.field(point));
    if (!(error <= error_)) error_ = error;
  }
  [[nodiscard]] double error() const { return error_ / peak_; }

 private:
  const Grid& grid_;
  double peak_ = 0, error_ = 0;
};

bool have_same_bits(const std::vector<float>& a, const std::vector<float>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(float)) == 0;
}

std::string label_of(const Sketch& sketch) {
  return sketch.name + std::string(sketch.polarization == Polarization::kEz ? ", Ez" : ", Hz");
}

// The Comparison's error of the fields after `steps`, and of the traces.
double error_of(const SteppedModel& stepped, const SteppedModel::Outcome& outcome, Index steps) {
  Sources sources = make_sources(stepped.scene, PortCache(stepped.scene));
  ReferenceStepper reference(stepped.scene, sources);
  Comparison comparison(stepped.scene.grid);
  for (Index t = outcome.traced_steps - steps; t < outcome.traced_steps; ++t) {
    reference.step();
    for (std::size_t n = 0; n < stepped.traced.size() && t >= 0; ++n) {
      comparison.add(reference, stepped.traced[n][0].point, outcome.traces, n * outcome.traced_steps + t);
    }
  }
  for (std::size_t n = 0; n < stepped.everywhere.size(); ++n) {
    comparison.add(reference, stepped.everywhere[n][0].point, outcome.fields, n);
  }
  return comparison.error();
}

using Passes = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(Passes);

// With a depth these small grids are cut into tiles. Without one, most are stepped as lines.
TEST_P(Passes, MatchADoublePrecisionStepperAfterAThousandSteps) {
  for (const Sketch& sketch : sketches()) {
    SteppedModel stepped(model_of(sketch, 6));
    EXPECT_LT(error_of(stepped, stepped.run(device(), {8}, 1000), 1000), 1e-5) << label_of(sketch);
  }
}

TEST_P(Passes, GiveTheSameBitsForEveryTileAndDepth) {
  const std::vector<Schedule> schedules = {{32, 500, 500}, {16, 96, 4}, {7, 20, 9}, {4, 4, 3}, {1, 36, 1}};
  for (const Sketch& sketch : sketches()) {
    if (sketch.edges.bloch[0] != 0) continue;  // its halos round differently with the depth
    SteppedModel stepped(model_of(sketch, 6));
    const SteppedModel::Outcome expected = stepped.run(device(), {}, 101);
    for (const Schedule& schedule : schedules) {
      const SteppedModel::Outcome got = stepped.run(device(), schedule, 101);
      EXPECT_TRUE(have_same_bits(got.fields, expected.fields)) << label_of(sketch) << ", depth " << *schedule.depth;
      EXPECT_TRUE(have_same_bits(got.traces, expected.traces)) << label_of(sketch) << ", depth " << *schedule.depth;
    }
  }
}

// Most tiles are far from most materials here, so that each class of tile has some to step.
std::vector<Sketch> wide_sketches() {
  std::vector<Sketch> wide;
  for (Sketch sketch : sketches()) {
    if (sketch.edges.x_min != Boundary::kPml || sketch.edges.y_min != Boundary::kPml) continue;
    sketch.columns += 250;
    sketch.rows += 190;
    wide.push_back(sketch);
  }
  return wide;
}

TEST_P(Passes, GiveTheSameBitsWhereTilesDropTerms) {
  for (const Sketch& sketch : wide_sketches()) {
    SteppedModel stepped(model_of(sketch, 24));
    const SteppedModel::Outcome expected = stepped.run(device(), {4}, 150);
    for (const Schedule& schedule : {Schedule{8, 16, 12}, Schedule{3, 24, 20}, Schedule{12}}) {
      const SteppedModel::Outcome got = stepped.run(device(), schedule, 150);
      EXPECT_TRUE(have_same_bits(got.fields, expected.fields)) << label_of(sketch) << ", depth " << *schedule.depth;
      EXPECT_TRUE(have_same_bits(got.traces, expected.traces)) << label_of(sketch) << ", depth " << *schedule.depth;
    }
  }
}

// Short enough to run under a sanitizer.
TEST_P(Passes, AgreeWithOneCpuThreadInEveryClassOfTile) {
  for (const Sketch& sketch : wide_sketches()) {
    SteppedModel stepped(model_of(sketch, 24));
    const SteppedModel::Outcome expected = stepped.run(*Device::cpu(1), {}, 16);
    const SteppedModel::Outcome got = stepped.run(device(), {8, 24, 20}, 16);
    EXPECT_TRUE(have_same_bits(got.fields, expected.fields)) << label_of(sketch);
    EXPECT_TRUE(have_same_bits(got.traces, expected.traces)) << label_of(sketch);
  }
}

// Both devices have the same depth, because the rounding of a Bloch phase depends on it.
TEST_P(Passes, AgreeWithOneCpuThreadAtEveryKindOfBoundary) {
  for (const Sketch& sketch : sketches()) {
    SteppedModel stepped(model_of(sketch, 6));
    const SteppedModel::Outcome expected = stepped.run(*Device::cpu(1), {8}, 96);
    const SteppedModel::Outcome got = stepped.run(device(), {8, 24, 20}, 96);
    EXPECT_TRUE(have_same_bits(got.fields, expected.fields)) << label_of(sketch);
    EXPECT_TRUE(have_same_bits(got.traces, expected.traces)) << label_of(sketch);
  }
}

// Between them these have each class that can stay in a GPU's registers, with and without slots.
std::vector<Model> small_plain_models() {
  const auto model = [](Polarization polarization, const Boundaries& edges, const Material& material,
                        double clearance) {
    return model_of({"", polarization, edges, 291, 271, {material}, clearance}, 24);
  };
  const Boundaries open = periodic(false, false);
  const Boundaries walls{Boundary::kPec, Boundary::kPmc, Boundary::kPmc, Boundary::kPec};
  const Material glass{.permittivity = 4};
  return {model(Polarization::kEz, open, {.permittivity = 2, .drude = {{1.2e15, 4e13}}}, 130),
          model(Polarization::kEz, open, {.conductivity = 2e4}, 0), model(Polarization::kHz, open, glass, 20),
          model(Polarization::kHz, walls, glass, 20), model(Polarization::kEz, periodic(true, false), glass, 0)};
}

// Short enough to run under a sanitizer too.
TEST_P(Passes, AgreeWithOneCpuThreadInEveryClassOfResidentTile) {
  for (int number = 0; const Model& model : small_plain_models()) {
    SCOPED_TRACE(number++);
    SteppedModel stepped(model);
    // The z field alone: along a row, and up a column with ever wider gaps.
    stepped.traced.clear();
    for (Index i = 0; i < stepped.scene.grid.x.cells; i += 5) stepped.traced.push_back({{{Component::kZ, i, 3}, 1}});
    for (Index gap = 1, j = 60; gap < 12; j += gap++) stepped.traced.push_back({{{Component::kZ, 130, j}, 1}});
    const SteppedModel::Outcome expected = stepped.run(*Device::cpu(1), {}, 56);
    for (const int depth : {3, 7}) {
      const SteppedModel::Outcome got = stepped.run(device(), {depth}, 56);
      const bool has_room = device().is_gpu() && tiles_at_once(device()) >= 100;
      EXPECT_TRUE(got.was_resident || !has_room) << "depth " << depth;
      EXPECT_TRUE(have_same_bits(got.fields, expected.fields)) << "depth " << depth;
      EXPECT_TRUE(have_same_bits(got.traces, expected.traces)) << "depth " << depth;
    }
  }
}

// Low tiles of a lossy medium may take the class that has a pole too, though the run has none.
TEST_P(Passes, AgreeWithOneCpuThreadInEveryClassOfTileWithTermsThatTheRunLacks) {
  for (const double rows : {20, 40, 63}) {
    SteppedModel stepped(
        model_of({"", Polarization::kEz, periodic(true, false), 16, rows, {{.conductivity = 2e4}}}, 24));
    const std::vector<float> expected = stepped.run(*Device::cpu(1), {}, 16).fields;
    for (const int height : {4, 12, 24}) {
      const Schedule schedule{.depth = 4, .tile_height = height, .shares_device = true};
      EXPECT_TRUE(stepped.run(device(), schedule, 16).fields == expected) << rows << " rows in tiles of " << height;
    }
  }
}

// Turns each circle into a layer across the grid, or else into a rod that fits its `width`.
Model reshaped(Model model, bool has_layers, bool is_along_x, double width) {
  for (auto& object : model.geometry) {
    const auto [center, radius] = std::get<Circle>(object.shape);
    const double middle = is_along_x ? center.x : center.y;
    Place place;
    (is_along_x ? place.x : place.y) = Interval{middle - radius, middle + radius};
    object.shape = has_layers ? Shape(Rectangle{place}) : Circle{center, radius * width / 17};
  }
  return model;
}

// Grids a few cells wide, along each axis and in each polarization. The long ones take several windows on a CPU, and
// several blocks on a GPU.
std::vector<std::pair<std::string, Model>> narrow_models(bool with_phases) {
  using enum Boundary;
  struct Outline {
    const char* name;
    Boundary low_side, high_side, ends;
    double width, length;
    std::vector<Material> materials;
    bool has_layers = false;  // lines can step the elements of flat surfaces only
  };
  const Material steel{.permeability = 30, .conductivity = 1e8};
  const Material glass{.permittivity = 4}, silicon{.permittivity = 12}, lossy{.permittivity = 3, .conductivity = 2e4};
  const Material drude{.permittivity = 2, .drude = {{1.2e15, 4e13}}};
  const Material six_poles{.permittivity = 2,
                           .debye = {{1.5, 2e-15}, {0.5, 7e-15}},
                           .drude = {{5e14, 9e13}},
                           .lorentz = {{0.8, 4e14, 3e13}, {0.3, 6e14, 5e13}, {0.2, 2e14, 4e13}}};
  const std::vector<Outline> outlines{{"one line", kPeriodic, kPeriodic, kPml, 1, 70, {steel, glass, lossy}, true},
                                      {"rods", kPeriodic, kPeriodic, kPml, 2, 830.4, {glass, silicon}},
                                      {"poles", kPeriodic, kPeriodic, kPml, 3, 600, {drude, six_poles, glass}, true},
                                      {"walls", kPec, kPmc, kPml, 4, 420, {glass, silicon}},
                                      {"box", kPmc, kPec, kPec, 5, 47, {glass}},
                                      {"ring of lines", kPec, kPec, kPeriodic, 3, 400, {glass, drude}, true},
                                      {"cell", kPeriodic, kPeriodic, kPeriodic, 11, 16, {silicon}},
                                      {"long cell", kPeriodic, kPeriodic, kPeriodic, 6.3, 207, {glass, silicon}}};
  std::vector<std::pair<std::string, Model>> models;
  for (const auto& [name, low, high, ends, width, length, materials, has_layers] : outlines) {
    const double across = with_phases && low == kPeriodic ? 0.3 : 0,
                 along = with_phases && ends == kPeriodic ? -0.15 : 0;
    if (with_phases && across == 0 && along == 0) continue;
    for (const Polarization polarization : {Polarization::kEz, Polarization::kHz}) {
      // In Hz steel has poles on the z field, which a GPU's lines cannot step together with in-plane media.
      std::vector<Material> used = materials;
      if (polarization == Polarization::kHz)
        std::erase_if(used, [](const Material& one) { return one.permeability != 1; });
      const Sketch along_x{name, polarization, {ends, ends, low, high, 7, {along, across}}, length, width, used};
      const Sketch along_y{name, polarization, {low, high, ends, ends, 7, {across, along}}, width, length, used};
      for (const bool is_along_x : {true, false}) {
        const Model model = model_of(is_along_x ? along_x : along_y, 3 + static_cast<int>(length / 110));
        models.emplace_back(label_of(along_x) + (is_along_x ? ", along x" : ", along y"),
                            reshaped(model, has_layers, is_along_x, width));
      }
    }
  }
  return models;
}

// The devices' blocks may differ in length, so this compares the steps that both last blocks have.
bool have_same_traces(const SteppedModel::Outcome& a, const SteppedModel::Outcome& b) {
  const auto tails = [steps = std::min(a.traced_steps, b.traced_steps)](const SteppedModel::Outcome& outcome) {
    std::vector<float> values;
    for (Index n = 0; n < std::ssize(outcome.traces); ++n) {
      if (n % outcome.traced_steps >= outcome.traced_steps - steps) values.push_back(outcome.traces[n]);
    }
    return values;
  };
  return have_same_bits(tails(a), tails(b));
}

// The next two are short enough to run under a sanitizer.
TEST_P(Passes, OfLinesGiveTheBitsOfTilesInEveryClassOfGrid) {
  for (const auto& [label, model] : narrow_models(false)) {
    SteppedModel stepped(model);
    const SteppedModel::Outcome expected = stepped.run(*Device::cpu(1), {8}, 131);
    for (int set = 0; set <= (device().is_gpu() ? 0 : static_cast<int>(best_instruction_set())); ++set) {
      const SteppedModel::Outcome got =
          stepped.run(device(), {.instruction_set = static_cast<InstructionSet>(set)}, 131);
      EXPECT_TRUE(got.stepped_lines) << label;
      EXPECT_TRUE(have_same_bits(got.fields, expected.fields)) << label << ", set " << set;
      EXPECT_TRUE(have_same_traces(got, expected)) << label << ", set " << set;
    }
  }
}

// Unlike tiles, lines round a Bloch phase in the same way however the work is divided.
TEST_P(Passes, OfLinesAgreeWithOneCpuThreadInEveryClassOfBlochGrid) {
  for (const auto& [label, model] : narrow_models(true)) {
    SteppedModel stepped(model);
    const SteppedModel::Outcome expected =
        stepped.run(*Device::cpu(1), {.instruction_set = InstructionSet::kPortable}, 131);
    const SteppedModel::Outcome got = stepped.run(device(), {}, 131);
    EXPECT_TRUE(got.stepped_lines) << label;
    EXPECT_TRUE(have_same_bits(got.fields, expected.fields)) << label;
    EXPECT_TRUE(have_same_traces(got, expected)) << label;
  }
}

TEST_P(Passes, OfLinesMatchADoublePrecisionStepperUnderBlochPhases) {
  for (const auto& [label, model] : narrow_models(true)) {
    SteppedModel stepped(model);
    EXPECT_LT(error_of(stepped, stepped.run(device(), {}, 500), 500), 1e-5) << label;
  }
}

TEST(CpuPasses, GiveTheSameBitsInTilesAsWideAsTheRingAllows) {
  for (Sketch sketch : wide_sketches()) {
    sketch.columns = 1300;
    sketch.rows = 20;
    SteppedModel stepped(model_of(sketch, 40));
    const SteppedModel::Outcome expected = stepped.run(*Device::cpu(1), {5, 100}, 96);
    const SteppedModel::Outcome got = stepped.run(*Device::cpu(1), {32, 5000}, 96);
    EXPECT_TRUE(have_same_bits(got.fields, expected.fields)) << label_of(sketch);
  }
}

TEST(CpuPasses, GiveTheSameBitsWhereTheySkipPagesThatNoWaveHasReached) {
  const Material dye{.permittivity = 9, .conductivity = 1e3, .lorentz = {{0.8, 4e14, 3e13}}};
  for (const Sketch& sketch : {Sketch{"open", Polarization::kEz, periodic(false, false), 500, 330, {dye}},
                               Sketch{"periodic", Polarization::kHz, periodic(true, true), 510, 446, {dye}},
                               Sketch{"Bloch", Polarization::kEz, periodic(true, false, {0.3, 0}), 350, 420, {dye}}}) {
    SteppedModel stepped(model_of(sketch, 7));
    const std::vector<float> skipping = stepped.run(*Device::cpu(2), {20, 200, 150}, 190).fields;
    EXPECT_GT(std::ranges::count(skipping, 0.0F), std::ssize(skipping) / 20) << label_of(sketch);
    const Schedule all{.depth = 20, .steps_all_cells = true};
    EXPECT_TRUE(have_same_bits(skipping, stepped.run(*Device::cpu(1), all, 190).fields)) << label_of(sketch);
  }
}

// In a large block of one material a CPU takes the coefficients from a list. Tiles of one quad are too narrow.
TEST(CpuPasses, GiveTheSameBitsInUniformMedia) {
  const Material glass{.permittivity = 2, .permeability = 1.5}, lossy{.conductivity = 2e4},
      drude{.drude = {{6e14, 4e13}}};
  const Material dye{.debye = {{1.5, 2e-15}}, .lorentz = {{0.8, 4e14, 3e13}}};
  for (const Polarization polarization : {Polarization::kEz, Polarization::kHz}) {
    for (const Material& lower : {drude, dye}) {
      Model model = model_of({"", polarization, periodic(false, false), 170, 90, {lower, glass, lossy}}, 8);
      const int first = static_cast<int>(model.materials.size()) - 3;
      for (int n = 0; n < 3; ++n) {
        const Place slab{Interval{(9 + 5 * n) * kCell, 161 * kCell},
                         Interval{(3.3 + 28 * n) * kCell, (29 + 28 * n) * kCell}};
        model.geometry.insert(model.geometry.begin(), {Rectangle{slab}, first + n});
      }
      SteppedModel stepped(model);
      const std::vector<float> expected = stepped.run(*Device::cpu(1), {1, 4, 200}, 120).fields;
      for (int set = 0; set <= static_cast<int>(best_instruction_set()); ++set) {
        const Schedule schedule{.depth = 12, .instruction_set = static_cast<InstructionSet>(set)};
        EXPECT_TRUE(have_same_bits(stepped.run(*Device::cpu(1), schedule, 120).fields, expected)) << "set " << set;
      }
    }
  }
}

TEST(CpuPasses, GiveTheSameBitsForEveryInstructionSetAndThreadCount) {
  for (const Sketch& sketch : sketches()) {
    SteppedModel stepped(model_of(sketch, 6));
    const SteppedModel::Outcome expected = stepped.run(*Device::cpu(1), {8}, 60);
    for (int set = 0; set <= static_cast<int>(best_instruction_set()); ++set) {
      const Schedule schedule{8, 32, 16, static_cast<InstructionSet>(set)};
      const SteppedModel::Outcome got = stepped.run(*Device::cpu(2 + set), schedule, 60);
      EXPECT_TRUE(have_same_bits(got.fields, expected.fields)) << label_of(sketch) << ", set " << set;
      EXPECT_TRUE(have_same_bits(got.traces, expected.traces)) << label_of(sketch) << ", set " << set;
    }
  }
}

}  // namespace
}  // namespace wavetile
