format_version: 1
protocol: "dopsi-apsi"
preset: "paper"
large_size: 1048576
small_sizes: [2048]
synthetic: true
item_bits: 80
parameters:
  fhe.ring_degree: 32768
  fhe.security: "standard"
  fhe.towers: 8
  hashing.bins: 4096
  hashing.functions: 3
  options.partition_size: 55
held_sizes: [54154]
servers: [{"count": 1024, "large_size": 1048576, "slowdown": 1.0}]
dropouts: 0
extrapolate: true
fanout: null
live_servers: 1
threshold: 512
topology: "star"
links:
  leader:
    up: 10000000000.0
    down: 10000000000.0
    rtt: 0.0002
    jitter: 0.0
    loss: 0.0
    tcp: "warm"
  client:
    up: 10000000000.0
    down: 10000000000.0
    rtt: 0.0002
    jitter: 0.0
    loss: 0.0
    tcp: "warm"
  servers: [{"count": 1024, "link": {"up": 10000000000.0, "down": 10000000000.0, "rtt": 0.0002, "jitter": 0.0, "loss": 0.0, "tcp": "warm"}}]
threads:
  large: 1
  small: 1
sets:
  large: "sf16c2619ddfb64a"
  small: ["s6486ff803f0c22f"]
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
  protocol: "0833927c36a6ea1dd3c8ae3cc8feaa996636bc1d4bb5d18f53cf9918476770d0"
result: "intersection"
output_party: "small"
guarantees:
  circuit_privacy: "flooded"
  error_bound_log2: 0.0
  false_matches_log2: 11.28
  flooding_bits: 49
  hashing_failure_log2: -43.99
  noise_headroom_bits: 76
  security_bits: 128
notes: ["The run expects up to 2^11.3 false matches, which takes its errors past 2^-40. Each chunk of an item can be matched by another item, on any server. Raise sets.item_bits, or lower options.partition_size or the number of servers.", "1 of the 1024 servers are live. The others stand in: they reply and decrypt for real, and borrow the time of their evaluation."]
figures:
  ciphertext_bytes: 3932160
  depth: 11
  modulus_bits: 480
  plain_modulus: 65537
  query_tables: 1
  table_columns: 1045
disk_bytes: 440401920
may_fall_back: false
