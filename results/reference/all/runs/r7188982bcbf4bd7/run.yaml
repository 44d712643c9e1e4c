format_version: 1
protocol: "tclz23"
preset: "pub"
large_size: 65536
small_sizes: [1024]
synthetic: true
item_bits: 128
parameters:
  fhe.coeff_bits: [39, 39, 31]
  fhe.flooding_bits: 0
  fhe.plain_modulus: 65537
  fhe.ring_degree: 4096
  hashing.bins: 1365
  hashing.functions: 3
  hashing.max_evictions: 1024
  options.group: "gls254"
  options.item_bytes: 16
  options.item_slots: 6
  options.low_degree: 9
  options.oprf: true
  options.partitions: 3
  options.powers: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 30, 40]
  options.test: "pub"
threads:
  large: 1
  small: 1
sets:
  large: "sa2826fa77b22057"
  small: ["se5a94b1bddbf174"]
link:
  up: 100000000.0
  down: 100000000.0
  rtt: 0.08
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "2f8409e1b3af3393fc953203efac6b27aa8a8d8c29c3ccbca50f034323067924"
  protocol: "9723a52065ff2f19481ca5fcfff682fc85babf65f9ba25e6006c713f49f6fb32"
result: "union"
output_party: "large"
guarantees:
  circuit_privacy: "none"
  error_bound_log2: -42.46
  false_matches_log2: -42.82
  flooding_bits: 0
  hashing_failure_log2: -44.63
  security_bits: 128
notes: ["These moduli leave no room for flooding, so the run has no circuit privacy.", "The OPRF does not stand in for flooding in a union: the noise may show the small party the large set's OPRF values, and so which of its own items are shared."]
may_fall_back: false
