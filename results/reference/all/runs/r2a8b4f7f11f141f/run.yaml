format_version: 1
protocol: "tclz23"
preset: "sym"
large_size: 524288
small_sizes: [1024]
synthetic: true
item_bits: 128
parameters:
  fhe.coeff_bits: [49, 49, 49, 49]
  fhe.flooding_bits: 0
  fhe.plain_modulus: 557057
  fhe.ring_degree: 8192
  hashing.bins: 1365
  hashing.functions: 3
  hashing.max_evictions: 1024
  options.group: "gls254"
  options.item_bytes: 16
  options.item_slots: 6
  options.low_degree: 26
  options.oprf: true
  options.partitions: 2
  options.powers: [1, 5, 8, 27, 135, 216]
  options.test: "sym"
threads:
  large: 1
  small: 1
sets:
  large: "se67c83fe19a772b"
  small: ["s3694bb83a4ca225"]
link:
  up: 100000000.0
  down: 100000000.0
  rtt: 0.08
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
  error_bound_log2: -42.45
  false_matches_log2: -43.41
  flooding_bits: 0
  hashing_failure_log2: -43.5
  security_bits: 128
notes: ["These moduli leave no room for flooding, so the run has no circuit privacy.", "The OPRF does not stand in for flooding in a union: the noise may show the small party the large set's OPRF values, and so which of its own items are shared."]
may_fall_back: false
