#include "protocols/apsi/parameter_file.hpp"

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "hashing/bin_load.hpp"
#include "polynomial/candidates.hpp"
#include "protocols/ring_keys.hpp"

namespace psilab::protocols::apsi {
namespace {

using nlohmann::json;

constexpr const char* kKey = "options.parameters";
constexpr std::uintmax_t kLargestFile = 1 << 20;

class File {
 public:
  explicit File(std::string path) : path_(std::move(path)) {
    std::error_code error;
    if (std::filesystem::file_size(path_, error) > kLargestFile) {
      refuse(error ? error.message() : "it is over the limit of 1 MB",
             "Give the path of an APSI parameter file.");
    }
    try {
      content_ = json::parse(std::ifstream(path_), nullptr, true, /*ignore_comments=*/true);
    } catch (const json::exception& fault) {
      // The rest of the message quotes the file's bytes, which need not be text.
      const std::string message = fault.what();
      const std::size_t start = message.find("] ") + 2;
      refuse(message.substr(start, message.find(':', start) - start), "It must be JSON, in UTF-8.");
    }
  }

  [[nodiscard]] bool has(const std::string& field) const {
    return content_.contains(json::json_pointer("/" + field));
  }

  [[nodiscard]] Count count(const std::string& field, Count least, Count most) const {
    return checked(field, at(field), least, most);
  }

  [[nodiscard]] Counts counts(const std::string& field, Count least, Count most) const {
    const json& list = at(field);
    if (!list.is_array() || list.size() > 63)
      refuse(field + " is no list of up to 63 numbers", "Write it as one.");
    Counts values;
    for (const json& value : list) values.push_back(checked(field, value, least, most));
    return values;
  }

  [[noreturn]] void refuse(const std::string& problem, const std::string& remedy) const {
    throw BadParameter(kKey, path_, ": ", problem, ". ", remedy);
  }

 private:
  [[nodiscard]] const json& at(const std::string& field) const {
    if (!has(field)) refuse(field + " is missing", "Add it, as in APSI's own parameter files.");
    return content_.at(json::json_pointer("/" + field));
  }

  [[nodiscard]] Count checked(const std::string& field, const json& value, Count least, Count most) const {
    if (!value.is_number_unsigned() || value < least || value > most) {
      refuse(text(field, " is ", value.is_structured() ? "a list or a map" : value.dump()),
             text("Give a whole number from ", least, " to ", most, "."));
    }
    return value.get<Count>();
  }

  std::string path_;
  json content_;
};

// The largest prime of that length that batches, as SEAL picks it.
Count plain_modulus(const File& file, std::size_t degree) {
  constexpr const char* kValue = "seal_params/plain_modulus";
  constexpr const char* kBits = "seal_params/plain_modulus_bits";
  if (file.has(kValue) && file.has(kBits))
    file.refuse("it has both plain_modulus and plain_modulus_bits", "Keep one.");
  if (file.has(kValue)) return file.count(kValue, 2, (Count{1} << fhe::kMaxPrimeBits) - 1);
  const Count bits = file.count(kBits, 2, fhe::kMaxPrimeBits);
  const Count prime = fhe::ring_from_bits(degree, Counts{bits}, {}).special_prime;
  if (prime == 0)
    file.refuse(text("no prime of ", bits, " bits batches at ring degree ", degree),
                "Raise plain_modulus_bits.");
  return prime;
}

}  // namespace

Request with_parameter_file(Request request, std::vector<std::string>& notes) {
  const auto path = request.parameters.get<std::string>(kKey);
  if (!path) return request;
  const File file(*path);
  Parameters& parameters = request.parameters;
  const auto take = [&]<class T>(const char* key, const T& value) {
    T kept = parameters.get<T>(key).value_or(value);
    parameters.set(key, kept);
    return kept;
  };

  const Count stated = file.count("table_params/hash_func_count", 1, hashing::kMaxFunctions);
  if (stated == 1)
    notes.emplace_back(
        "The parameter file has one hash function. Two are used, the fewest that cuckoo hashing takes.");
  const Count functions = take("hashing.functions", std::max<Count>(stated, 2));
  const Count bins = take("hashing.bins", file.count("table_params/table_size", 2, Count{1} << 28));
  // APSI adds a partition whenever one is full. Ours are padded to a public number, of no higher degree.
  const Count bin_size =
      hashing::max_bin_load(request.large_size * functions, bins, polynomial::kOverflowLog2);
  take("options.partitions",
       std::max<Count>(1, divide_up(bin_size, file.count("table_params/max_items_per_bin", 1, 1 << 20))));
  take("options.item_slots", file.count("item_params/felts_per_item", 1, 32));
  take("options.low_degree", file.count("query_params/ps_low_degree", 0, 8192));
  Counts powers = file.counts("query_params/query_powers", 1, 1 << 20);
  powers.push_back(1);  // APSI implies it
  take("options.powers", powers);

  const Count degree =
      take("fhe.ring_degree", file.count("seal_params/poly_modulus_degree", 1024, fhe::kMaxDegree));
  check_degree("fhe.ring_degree", degree);
  take("fhe.plain_modulus", plain_modulus(file, degree));
  Counts coeff_bits = file.counts("seal_params/coeff_modulus_bits", 12, fhe::kMaxPrimeBits);
  // A file with one prime needs no special prime in APSI. Our public key always has one.
  if (coeff_bits.size() == 1) {
    coeff_bits.push_back(ceil_log2(degree) + 7);
    notes.push_back(
        text("The parameter file has one prime. A special prime of ", coeff_bits.back(), " bits is added."));
  }
  take("fhe.coeff_bits", coeff_bits);
  return request;
}

}  // namespace psilab::protocols::apsi
