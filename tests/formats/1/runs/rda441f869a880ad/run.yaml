format_version: 1
protocol: "cm25"
preset: null
large_size: 1000
small_sizes: [10]
synthetic: true
item_bits: 55
parameters:
  fhe.coeff_bits: [36, 36, 36, 36]
  fhe.flooding_bits: 40
  fhe.plain_modulus: 17592186175489
  fhe.receiver_coeff_bits: [38, 38, 38, 38, 38]
  fhe.receiver_ring_degree: 8192
  fhe.ring_degree: 8192
  hashing.bins: 8192
  hashing.functions: 4
  hashing.max_evictions: 1024
  hashing.tables: 1
  options.packed: true
threads:
  large: 1
  small: 1
sets:
  large: "sf806e92bf568ae5"
  small: ["s6f850a57cbf2476"]
link:
  up: 100000000.0
  down: 100000000.0
  rtt: 0.08
  jitter: 0.0
  loss: 0.0
  tcp: "warm"
fidelity: "emulated"
sources:
  shared: "5e8dab19306edff5bacb7f706c11d0dd49de699ea51b7f836d3eac9becc0e5f6"
  protocol: "bc729e50ae02f51299f1bb5517e7f731ce541a5335590d0eeeece19bcd9b8a3e"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: "flooded"
  error_bound_log2: -94.21
  false_matches_log2: null
  flooding_bits: 40
  hashing_failure_log2: -146.74
  security_bits: 128
notes: []
may_fall_back: true
