format_version: 1
protocol: "dh"
preset: null
large_size: 65536
small_sizes: [65536]
synthetic: true
item_bits: 32
parameters:
  options.group: "gls254"
  options.mask_bits: 73
threads:
  large: 1
  small: 1
sets:
  large: "s9ba13a1fe270be2"
  small: ["sc8b54efac683ce6"]
link:
  up: 10000000.0
  down: 10000000.0
  rtt: 0.08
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
