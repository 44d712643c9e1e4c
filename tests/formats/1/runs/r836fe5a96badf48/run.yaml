format_version: 1
protocol: "ra18"
preset: "paper"
large_size: 1000
small_sizes: [10]
synthetic: true
item_bits: 32
parameters:
  hashing.bins: 822
  hashing.bucket_size: 3
  hashing.fingerprint_bits: 16
  hashing.load: 0.6666666666666666
  options.group: "gls254"
  options.updates.deletions: 0
  options.updates.insertions: 0
threads:
  large: 1
  small: 1
sets:
  large: "s5172328c2142cbb"
  small: ["s960ba61f8dfcd53"]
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
  protocol: "74a052854a8d7e5e58be846c540c526a27aa3912aff6a1759c1f693ceb8075ec"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: null
  error_bound_log2: -11.39
  false_matches_log2: -11.39
  flooding_bits: null
  hashing_failure_log2: -43.03
  security_bits: 128
notes: []
may_fall_back: true
