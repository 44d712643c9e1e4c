format_version: 1
protocol: "baldi"
preset: null
large_size: 65536
small_sizes: [5535]
synthetic: true
item_bits: 32
parameters:
  options.group: "gls254"
  options.mask_bits: 70
threads:
  large: 1
  small: 1
sets:
  large: "s9ba13a1fe270be2"
  small: ["sfce3a39a8842946"]
link:
  up: 1000000.0
  down: 1000000.0
  rtt: 0.08
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "2f8409e1b3af3393fc953203efac6b27aa8a8d8c29c3ccbca50f034323067924"
  protocol: "35ece83944f216de2794bf9de06bc32e7991cec6dcdb002c655163e79ca77af4"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: null
  error_bound_log2: -41.56
  false_matches_log2: -41.56
  flooding_bits: null
  hashing_failure_log2: null
  security_bits: 128
notes: []
may_fall_back: false
