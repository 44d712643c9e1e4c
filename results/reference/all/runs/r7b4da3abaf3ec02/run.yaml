format_version: 1
protocol: "dh"
preset: null
large_size: 256
small_sizes: [256]
synthetic: true
item_bits: 32
parameters:
  options.group: "gls254"
  options.mask_bits: 57
threads:
  large: 1
  small: 1
sets:
  large: "sc3865328f1c0622"
  small: ["se4a1cc0f2f2d678"]
link:
  up: 10000000000.0
  down: 10000000000.0
  rtt: 0.0002
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "modelled"
sources:
  shared: "2f8409e1b3af3393fc953203efac6b27aa8a8d8c29c3ccbca50f034323067924"
  protocol: "83f4959e35bb1fca03b80ce157d573d1b438162a2fa09ac733b6db1e12d903de"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: null
  error_bound_log2: -41.0
  false_matches_log2: -41.0
  flooding_bits: null
  hashing_failure_log2: null
  security_bits: 128
notes: []
may_fall_back: false
