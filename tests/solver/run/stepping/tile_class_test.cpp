// Tests each class of the GPU's tiles against the CPU, from random fields, in scenes that give it all its terms.
#include <gtest/gtest.h>

#include <random>

#include "solver/materials/medium.h"
#include "solver/plan/tiling.h"
#include "solver/validation/resolve.h"
#include "tests/support/devices.h"

namespace wavetile {
namespace {

constexpr int kClassDepth = 4, kClassPasses = 2, kRowsOfHopper = 32;

// The first material fills the lower left of the domain and runs into the PML. Rods of each lie along the top and the
// right edge, and across the first one's upper face.
Model scene_of_materials(Polarization polarization, const std::vector<Material>& materials) {
  constexpr double kSide = 20e-9;
  Model model{.polarization = polarization,
              .domain = {{0, 480 * kSide}, {0, 330 * kSide}, kSide},
              .boundaries = {Boundary::kPml, Boundary::kPml, Boundary::kPml, Boundary::kPml, 7},
              .run = {.steps = 10}};
  const int first = static_cast<int>(model.materials.size());
  model.materials.insert(model.materials.end(), materials.begin(), materials.end());
  model.geometry.push_back({Circle{{-300 * kSide, -500 * kSide}, 900 * kSide}, first});
  for (int n = 0; n < 24; ++n) {
    const int material = first + n % static_cast<int>(materials.size());
    const double radius = (5.3 + n % 3) * kSide;
    model.geometry.push_back({Circle{{(9 + 20.1 * n) * kSide, 320 * kSide}, radius}, material});
    model.geometry.push_back({Circle{{471 * kSide, (9 + 13.3 * n) * kSide}, radius}, material});
    if (n < 6) model.geometry.push_back({Circle{{(120 + 15.2 * n) * kSide, 275 * kSide}, radius}, material});
  }
  model.sources.push_back({.kind = CurrentSpec{field_of(polarization, Component::kZ)},
                           .place = at(400 * kSide, 200 * kSide),
                           .waveform = WaveformSpec{Burst{3e14, 28}}});
  resolve(model);
  return model;
}

std::vector<Model> scenes_for_classes() {
  const Material glass{.permittivity = 4}, silicon{.permittivity = 12}, lossy{.permittivity = 3, .conductivity = 2e4};
  const Material magnet{.permittivity = 2, .permeability = 3}, steel{.permeability = 30, .conductivity = 1e8};
  const Material drude{.permittivity = 2, .drude = {{1.2e15, 4e13}}};
  const Material lorentz{.permittivity = 2, .lorentz = {{0.8, 4e14, 3e14}}};
  const Material soil{.permittivity = 3, .debye = {{1.5, 2e-15}, {0.5, 3e-16}}};
  const Material dye{.permittivity = 2, .debye = {{1.5, 1e-15}}, .lorentz = {{0.8, 5e14, 4e14}}};
  const Material four{
      .permittivity = 2, .debye = {{1, 4e-15}, {0.3, 5e-16}}, .lorentz = {{0.8, 6e14, 5e14}, {0.3, 2e14, 2e14}}};
  std::vector<Model> scenes;
  for (const Polarization polarization : {Polarization::kEz, Polarization::kHz}) {
    for (const std::vector<Material>& materials : std::vector<std::vector<Material>>{{glass},
                                                                                     {silicon},
                                                                                     {lossy, steel},
                                                                                     {drude},
                                                                                     {lorentz},
                                                                                     {soil, magnet},
                                                                                     {dye, magnet},
                                                                                     {four, magnet},
                                                                                     {four, dye, steel, magnet}}) {
      scenes.push_back(scene_of_materials(polarization, materials));
    }
  }
  return scenes;
}

// A model's plan on one device, with sources and probes along a few columns.
class PlannedScene {
 public:
  PlannedScene(const Scene& scene, Device& device)
      : plan_(scene, 0, Patch(scene.grid, scene.grid.all_cells()), device,
              [](const Rect&, const std::vector<float>&) {}) {
    std::vector<QuadPlace> quads;
    for (const int x : {36, 160, 400, 508}) {
      for (int y = 32; y < plan_.tables().live.y1; ++y) quads.push_back({x, y});
    }
    std::erase_if(quads, [](QuadPlace quad) { return quad.y % 200 > 90 && quad.y < 300; });
    plan_.set_slots(kDrive, quads);
    plan_.set_slots(kProbes, quads);
    features_.emplace(device, plan_.layout().features.rects(), plan_.layout().features.of_rects());
  }

  [[nodiscard]] std::vector<Tile> cut(const CutRule& rule) const {
    return cut_into_tiles(plan_.device(), *features_, plan_.patch().tiled(), within_walls(rule));
  }

  // The state after some passes, followed by the record of the last.
  [[nodiscard]] std::vector<float> step(const CutRule& rule) const {
    const GridTables& tables = plan_.tables();
    std::mt19937 random(5);
    std::uniform_real_distribution<float> noise(-1, 1);
    std::vector<float> start(tables.part_size), drive(tables.drive.count * kSlotFloats * kClassDepth);
    for (Index y = tables.live.y0; y < tables.live.y1; ++y) {
      for (Index x = tables.live.x0; x < tables.live.x1; ++x) {
        start[kPlaneZ * tables.frame.plane_size() + y * tables.frame.width + x] = noise(random);
      }
    }
    std::ranges::generate(drive, [&] { return noise(random); });

    Device& device = plan_.device();
    Buffer<float> from(device, start), to(device, tables.part_size), record(device, std::ssize(drive));
    const Buffer<float> driven(device, drive);
    Buffer<Overflow> overflow(device, 1);
    Tiling tiling(plan_, *features_, std::vector{plan_.patch().tiled()}, within_walls(rule), {.steps_all_cells = true});
    for (int pass = 0; pass < kClassPasses; ++pass, std::swap(from, to)) {
      tiling.run({.from = from.data(),
                  .to = to.data(),
                  .steps = kClassDepth,
                  .drive = driven.data(),
                  .record = record.data(),
                  .overflow = overflow.data()});
    }
    std::vector<float> values = from.download();
    std::ranges::copy(record.download(), std::back_inserter(values));
    return values;
  }

 private:
  [[nodiscard]] CutRule within_walls(CutRule rule) const {
    rule.live = plan_.tables().live;
    return rule;
  }

  Plan plan_;
  std::optional<RectIndex> features_;
};

// A rule that takes one class wherever it can. Its tiles are small and many, so that a block steps several in a row.
CutRule rule_that_prefers(int number, int shared_rows) {
  CutRule rule = gpu_cut_rule(kClassDepth, 1 << 20, shared_rows);
  rule.widths = {16};
  for (TileClass& kind : rule.classes) kind.cost *= 1000;
  rule.classes[number].cost = 1;
  return rule;
}

// What the tiles of one class have had between them.
struct Coverage {
  Features features = 0;
  int poles = -1;

  // Returns whether the tiles add to it.
  bool add(const std::vector<Tile>& tiles, int number) {
    const Coverage before = *this;
    for (const Tile& tile : tiles) {
      if (tile.tile_class != number) continue;
      features |= (tile.features & ~kPoleMarks) | ((tile.features & kZPoles) != 0 ? kZPoles : 0);
      poles = std::max(poles, std::popcount(tile.features & kPoleMarks));
    }
    return features != before.features || poles != before.poles;
  }
};

using TileClasses = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(TileClasses);

// Without a GPU this checks only that the scenes reach every class with all its terms.
TEST_P(TileClasses, EachAgreeWithOneCpuThread) {
  const int shared_rows = device().is_gpu() ? shared_scratch_rows(device()) : kRowsOfHopper;
  const std::unique_ptr<Device> cpu = Device::cpu(1);
  std::array<Coverage, kGpuClassCount> covered;
  for (int scene_number = 0; const Model& model : scenes_for_classes()) {
    const Grid grid = make_grid(model);
    const Medium medium(model, grid);
    const Scene scene{model, grid, medium};
    const PlannedScene planned(scene, device());
    const std::vector<float> expected =
        device().is_gpu() ? PlannedScene(scene, *cpu).step(cpu_cut_rule(kClassDepth, grid.all_cells(), 1, 4))
                          : std::vector<float>{};
    for (int number = 0; number < kGpuClassCount; ++number) {
      const CutRule rule = rule_that_prefers(number, shared_rows);
      if (!covered[number].add(planned.cut(rule), number) || !device().is_gpu()) continue;
      EXPECT_TRUE(planned.step(rule) == expected) << "class " << number << " in scene " << scene_number;
    }
    if (device().is_gpu()) {
      EXPECT_TRUE(planned.step(gpu_cut_rule(kClassDepth, 1 << 20, shared_rows)) == expected)
          << "scene " << scene_number;
    }
    ++scene_number;
  }
  for (int number = 0; number < kGpuClassCount; ++number) {
    const GpuClass& shape = kGpuClasses[number];
    if (shape.shared_rows() > shared_rows) continue;
    EXPECT_EQ(shape.features & ~(covered[number].features | kPoleMarks | kUnmarkedPoles), 0U) << "class " << number;
    EXPECT_GE(covered[number].poles, shape.poles == kAnyPoles ? kMostHeldPoles + 1 : shape.poles) << "class " << number;
  }
}

}  // namespace
}  // namespace wavetile
