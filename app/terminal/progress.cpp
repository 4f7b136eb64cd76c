// Composes the progress line, and draws it.
#include "app/terminal/progress.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdio>

#include "app/terminal/log.h"
#include "io/job/amounts.h"

namespace wavetile {
namespace {

constexpr double kRedrawSeconds = 0.2;
constexpr double kLeastLogSeconds = 5, kMostLogSeconds = 300;

double share_done(const Progress& progress) {
  return static_cast<double>(progress.step) /
         static_cast<double>(std::max({progress.expected_steps, progress.step, Index{1}}));
}

// The bar is drawn without a line break, so the next log message wipes it.
void draw_bar(double share, const std::string& text) {
  constexpr int kWidth = 20;
  const std::string filled(static_cast<std::size_t>(share * kWidth), '#');
  // With wrapping off, a narrow terminal cuts the line instead of scrolling.
  std::fputs(fmt::format("\r\033[K\033[?7l[{:.<{}}] {}\033[?7h", filled, kWidth, text).c_str(), stderr);
}

}  // namespace

ProgressLine::ProgressLine()
    : is_terminal_(logs_to_terminal()), next_seconds_(is_terminal_ ? kRedrawSeconds : kLeastLogSeconds) {}

void ProgressLine::show(double seconds, double share_done, const std::string& text) {
  if (is_terminal_) {
    draw_bar(share_done, text);
    next_seconds_ = seconds + kRedrawSeconds;
  } else {
    spdlog::info(text);
    next_seconds_ = seconds + std::clamp(seconds / 2, kLeastLogSeconds, kMostLogSeconds);
  }
}

void show_sweep_progress(ProgressLine& line, Index ended, Index points, double seconds) {
  if (!line.is_due(seconds) || ended == points) return;
  const double share = static_cast<double>(ended) / static_cast<double>(points);
  line.show(seconds, share,
            fmt::format("{} of {} points, about {} left", ended, points, duration_in_words(seconds / share - seconds)));
}

std::string RunProgress::describe(const Progress& progress, double seconds) const {
  const Index steps = progress.step - first_->step;
  const char* const about = has_fixed_length_ ? "" : "about ";
  const Index steps_left = progress.expected_steps - progress.step;
  const std::string time_left =
      duration_in_words(seconds * static_cast<double>(steps_left) / static_cast<double>(steps));
  if (progress.counts_frequencies) {
    return fmt::format("{} of {} frequencies, {} left", progress.step, progress.expected_steps, time_left);
  }
  std::string text = fmt::format("step {}", progress.step);
  if (steps_left > 0) text += fmt::format(" of {}{}", about, progress.expected_steps);
  text += ", " + rate_in_words(grid_, steps, seconds);
  if (steps_left > 0) text += fmt::format(", {}{} left", about, time_left);
  if (progress.energy_share) text += fmt::format(", energy at {:.0e} of its peak", *progress.energy_share);
  return text;
}

void RunProgress::update(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (!first_) first_ = Mark{now, progress.step};
  const double seconds = std::chrono::duration<double>(now - first_->time).count();
  if (!line_.is_due(seconds) || progress.step == first_->step) return;
  line_.show(seconds, share_done(progress), describe(progress, seconds));
}

}  // namespace wavetile
