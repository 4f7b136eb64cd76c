// A material's permittivity as it was measured or published, before any poles are fitted to it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "solver/model/constants.h"
#include "solver/model/place.h"

namespace wavetile {

// A row that cannot be right. It matters only to a run that asks for frequencies within its reach.
struct DataFault {
  Interval reach;
  std::string message;
};

// One data set. Frequencies are in Hz.
struct DataSet {
  Interval band;
  std::function<Complex(double frequency)> permittivity;
  std::vector<double> rows;  // the rising frequencies of a table; none for a formula
  std::string source;        // for messages
  std::vector<DataFault> faults;
  double n_rounding = 0;  // the most by which a table's n is off, where it has few digits
};

struct Measurement {
  std::string file;                    // an absolute path,
  std::string library_name;            // or the name in the library
  std::vector<DataSet> sets;           // a run takes the first that covers its frequencies
  std::vector<DataSet> format_1_sets;  // if there are any, work begun in format 1 takes these instead
};

// Interpolates a table's n or k, linearly in the wavelength, from its values at the rising frequencies `rows`. Beyond
// the rows it is constant.
std::function<double(double frequency)> linear_in_wavelength(std::vector<double> rows, std::vector<double> values);

// The permittivity (n + ik)².
std::function<Complex(double frequency)> permittivity_of(std::function<double(double)> n,
                                                         std::function<double(double)> k);

}  // namespace wavetile
