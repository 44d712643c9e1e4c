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
  large: "s683750e2ca549fc"
  small: ["s92da1032a332e6d"]
link:
  up: 10000000000.0
  down: 10000000000.0
  rtt: 0.0002
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "36e347d85c0e1d69e2ffa3542ccb04c5a8b76d0f0c501b41f7b92c26277362e5"
  protocol: "02d3079120784f413072ecd3c27a83a0c058ba952e742045b6d52f98bbba4e3e"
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
