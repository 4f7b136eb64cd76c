// Writes the XDMF files of a result, and works around the file names that ParaView cannot read.
#include "io/result/xdmf.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <fstream>
#include <locale>

#include "io/result/output_claim.h"

namespace wavetile {
namespace {

constexpr const char* kDraftEnding = ".new";

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    const bool is_markup = std::string_view("&<>\"").find(character) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", static_cast<int>(character)) : std::string(1, character);
  }
  return escaped;
}

bool is_utf8(const std::string& text) {
  std::mbstate_t state{};
  const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::u8string bytes(text.begin(), text.end());
  return utf8.length(state, bytes.data(), bytes.data() + bytes.size(), bytes.size()) == std::ssize(bytes);
}

// Percent-encodes some bytes of the result's file name, as in a URL: backslashes, the non-ASCII bytes of a name that is
// not UTF-8, and those for which `also_odd` is true. If that makes the name too long, a hash replaces it.
template <class IsOdd>
std::filesystem::path escaped_path(const std::filesystem::path& result, IsOdd also_odd) {
  const std::string given = result.filename().string();
  const bool is_text = is_utf8(given);
  std::string name;
  for (const char character : given) {
    const auto code = static_cast<unsigned char>(character);
    const bool is_odd = character == '\\' || (code > 127 && !is_text) || also_odd(code, name.empty());
    name += is_odd ? fmt::format("%{:02X}", code) : std::string(1, character);
  }
  if (name != given && name.size() > kMostNameBytes)
    name = fmt::format("result-{:08x}.h5", std::hash<std::string>()(given) & 0xffffffff);
  return result.parent_path() / name;
}

// The path after which the XDMF files are named. It has no backslash, which ParaView would take for a path separator.
std::filesystem::path xdmf_stem(const std::filesystem::path& result) {
  return escaped_path(result, [](unsigned char /*code*/, bool /*is_first*/) { return false; });
}

// The name by which an XDMF file refers to its result. ParaView cuts names at : and | and trims spaces, and XML cannot
// hold control characters. A result with such a name is reached through a symbolic link that has this escaped name.
std::filesystem::path readable_path(const std::filesystem::path& result) {
  return escaped_path(result, [](unsigned char code, bool is_first) {
    return code == ':' || code == '|' || code < ' ' || (code == ' ' && is_first);
  });
}

// The first lines of an XDMF file. They name the result, by which remove_xdmf_files() recognises its own files.
std::string xdmf_opening(const std::filesystem::path& result) {
  return fmt::format("<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n<Domain Name=\"wavetile: {}\">\n",
                     xml_text(readable_path(result).filename().string()));
}

// A complex array that is shown in place. It is a "Matrix", since the XDMF 2 reader gives a "Vector" a third component.
// That reader needs the mesh's shape, and follows the reference to it. The XDMF 3 readers take the first item, because
// they are fifty times slower for a shape whose first axis is 1.
void write_xdmf_pairs(std::ostream& out, const View& view, const ViewArray& array, const std::string& source) {
  const std::string bytes =
      fmt::format(R"(NumberType="Float" Precision="4" Format="Binary" Seek="{}">{})", *array.file_offset, source);
  out << fmt::format(R"(  <Attribute Name="{0}" Center="Node" AttributeType="Matrix">
    <DataItem Reference="//DataItem[@Name='at{1}']" Dimensions="{2} 2" {5}</DataItem>
    <DataItem Name="at{1}" Dimensions="1 {3} {4} 2" {5}</DataItem>
  </Attribute>
)",
                     xml_text(array.name), *array.file_offset, view.y.count * view.x.count, view.y.count, view.x.count,
                     bytes);
}

// The mesh is written as one layer of a 3D mesh, with its axes in the order z, y, x. ParaView would put a 2D mesh in
// the yz plane.
void write_xdmf_frame(std::ostream& out, const View& view, const ViewFrame& frame, const std::string& source) {
  const std::string shape = fmt::format("1 {} {}", view.y.count, view.x.count);
  constexpr std::string_view kTriple = R"(<DataItem Dimensions="3" NumberType="Float" Precision="8" Format="XML">)";
  out << fmt::format("<Grid Name=\"{}\" GridType=\"Uniform\">\n", xml_text(view.name));
  if (!view.unit.empty()) out << fmt::format("  <Time Value=\"{:.12g}\"/>\n", frame.position);
  out << fmt::format("  <Topology TopologyType=\"3DCoRectMesh\" Dimensions=\"{}\"/>\n", shape)
      << "  <Geometry GeometryType=\"ORIGIN_DXDYDZ\">\n"
      << fmt::format("    {}0 {} {}</DataItem>\n", kTriple, view.y.origin, view.x.origin)
      << fmt::format("    {0}{1} {2} {1}</DataItem>\n", kTriple, view.x.step, view.y.step) << "  </Geometry>\n";
  for (const ViewArray& array : frame.arrays) {
    if (array.file_offset) {
      write_xdmf_pairs(out, view, array, source);
      continue;
    }
    out << fmt::format(R"(  <Attribute Name="{}" Center="Node">
    <DataItem Dimensions="{}" NumberType="Float" Precision="{}" Format="HDF">{}:{}</DataItem>
  </Attribute>
)",
                       xml_text(array.name), shape, array.value_bytes, source, xml_text(array.dataset));
  }
  out << "</Grid>\n";
}

void write_xdmf(std::ostream& out, const View& view, const std::filesystem::path& result) {
  const bool is_series = !view.unit.empty();
  const std::string source = xml_text(readable_path(result).filename().string());
  out << xdmf_opening(result);
  if (is_series) {
    out << fmt::format("<Grid Name=\"{} ({})\" GridType=\"Collection\" CollectionType=\"Temporal\">\n",
                       xml_text(view.name), view.unit);
  }
  for (const ViewFrame& frame : view.frames) write_xdmf_frame(out, view, frame, source);
  out << (is_series ? "</Grid>\n" : "") << "</Domain>\n</Xdmf>\n";
}

bool file_starts_with(const std::filesystem::path& file, const std::string& text) {
  std::string head(text.size(), '\0');
  std::ifstream(file).read(head.data(), std::ssize(head));
  return head == text;
}

// Chooses a name that does not replace an XDMF file of another result or another program. Names can collide, since the
// results `o` and `o.h5` have the same stem.
std::filesystem::path vacant_name(const std::filesystem::path& result, const std::string& view) {
  std::filesystem::path name = beside(xdmf_stem(result), "." + view + ".xdmf");
  for (int number = 2; has_contents(name) && !file_starts_with(name, xdmf_opening(result)); ++number) {
    name = beside(xdmf_stem(result), fmt::format(".{}.{}.xdmf", view, number));
  }
  return name;
}

}  // namespace

XdmfDrafts::Draft::~Draft() {
  std::error_code ignored;
  std::filesystem::remove(path, ignored);
}

XdmfDrafts::XdmfDrafts(std::filesystem::path result, const std::vector<View>& views) : result_(std::move(result)) {
  for (const View& view : views) {
    Draft& draft = drafts_.emplace_back();
    draft.destination = vacant_name(result_, view.name);
    draft.path = draft.destination.string() + kDraftEnding;
    std::ofstream out(draft.path);
    write_xdmf(out, view, result_);
    out.close();
    if (!out) throw RunError(draft.destination.string() + ": " + std::generic_category().message(errno));
  }
}

std::vector<std::filesystem::path> XdmfDrafts::publish() {
  if (const std::filesystem::path link = readable_path(result_); link != result_) {
    std::filesystem::create_symlink(result_.filename(), link);
  }
  std::vector<std::filesystem::path> files;
  for (const Draft& draft : drafts_) {
    std::filesystem::rename(draft.path, draft.destination);
    files.push_back(draft.destination);
  }
  return files;
}

void remove_xdmf_files(const std::filesystem::path& result) {
  const std::string prefix = beside(xdmf_stem(result), ".").filename().string();
  const std::string opening = xdmf_opening(result);
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator(result.parent_path() / ".", unlisted)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(prefix) && name.ends_with(".xdmf") && file_starts_with(entry, opening)) {
      std::filesystem::remove(entry);
    }
  }
  if (const std::filesystem::path link = readable_path(result); link != result && std::filesystem::is_symlink(link)) {
    std::filesystem::remove(link);
  }
}

}  // namespace wavetile
