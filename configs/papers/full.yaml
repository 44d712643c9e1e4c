# Every run of the five papers' own studies, ten times each. On two cores that takes days, and thread counts
# that the machine lacks are skipped. So it is for a cluster: psilab run full.yaml --profile slurm
#
# This file is generated from those studies: python -m psilab.study.reference
title: Five papers on private set intersection and union, in full
seed: 1
repeats: 10
experiments:
  cm25-headline:
    protocol: cm25
    threads: 4
    model_above: 1 min
    label: The runs behind the paper's claims
    compare_with: [cm25-table4]
    sets: {small: 4}
    cases:
    - {preset: fast-setup, options.packed: false, hashing.bins: 2^20, sets.large: 904934, network: lan}
    - {preset: fast-intersection, options.packed: false, hashing.bins: 2^20, sets.large: 911705, network: 
        wan-100}
    - protocol: clr17
      preset: SEAL8192-2
      options: {partitions: 32, window: 3}
      sets.large: 904934
      network: lan
    - protocol: clr17
      preset: SEAL8192-2
      options: {partitions: 32, window: 3}
      sets.large: 911705
      network: wan-100
  cm25-headline-emulated:
    protocol: cm25
    threads: 1
    label: cm25 on one thread, over emulated links
    fidelity: emulated
    sets: {small: 4}
    cases:
    - {preset: fast-setup, options.packed: false, hashing.bins: 2^20, sets.large: 904934, network: lan}
    - {preset: fast-intersection, options.packed: false, hashing.bins: 2^20, sets.large: 911705, network: 
        wan-100}
  cm25-bins-20:
    protocol: cm25
    threads: 4
    model_above: 1 min
    label: At 2²⁰ bins
    compare_with: [cm25-table4]
    hashing: {bins: 2^20}
    cases:
    - {preset: fast-setup, options.packed: false, sets.large: 904934}
    - {preset: fast-intersection, options.packed: false, sets.large: 911705}
    - {preset: fast-intersection, options.packed: true, sets.large: 911705}
    sweep:
      sets.small: [4, 16, 64]
      network: [lan, wan-100]
  cm25-bins-16:
    protocol: cm25
    threads: 4
    model_above: 1 min
    label: At 2¹⁶ bins
    compare_with: [cm25-table5]
    hashing: {bins: 2^16}
    sets: {item_bits: 28}
    cases:
    - {preset: fast-setup, sets.large: 55324}
    - {preset: fast-intersection, sets.large: 56981}
    sweep:
      sets.small: [4, 16, 64]
      network: [lan, wan-100]
  cm25-bins-24:
    protocol: cm25
    threads: 4
    model_above: 1 min
    label: At 2²⁴ bins
    compare_with: [cm25-table6]
    hashing: {bins: 2^24}
    cases:
    - {preset: fast-setup, sets.large: 14560060}
    - {preset: fast-intersection, sets.large: 14587293}
    sweep:
      sets.small: [4, 16, 64]
      network: [lan, wan-100]
  cm25-queries:
    protocol: cm25
    threads: 4
    model_above: 1 min
    label: Many queries, one set-up
    compare_with: [cm25-table2, cm25-table3]
    network: loopback
    hashing: {bins: 2^20}
    cases:
    - {preset: fast-setup, sets.large: 904934}
    - {preset: fast-intersection, sets.large: 911705}
    sweep:
      sets.small: [4, 16, 64]
      queries: [1, 4, 16, 64]
  cm25-rivals:
    protocol: cm25
    threads: 4
    model_above: 1 min
    label: The rivals from oblivious transfer
    compare_with: [cm25-table2, cm25-table3, cm25-table4, cm25-table5, cm25-table6]
    sets: {item_bits: 32}
    hashing: {functions: 3}
    cases:
    - {protocol: kkrt16}
    - {protocol: pssz15, preset: paper}
    sweep:
      sets.large: [2^16, 2^20, 2^24]
      sets.small: [4, 16, 64]
      network: [lan, wan-100]
  cm25-clr17:
    protocol: clr17
    threads: 4
    model_above: 1 min
    label: The rival clr17
    compare_with: [cm25-table2, cm25-table3, cm25-table4, cm25-table5, cm25-table6]
    cases:
    - preset: SEAL8192-2
      sets.large: 2^16
      options: {partitions: 8, window: 3}
    - preset: SEAL8192-2
      sets.large: 2^20
      options: {partitions: 32, window: 3}
    - preset: SEAL8192-1
      sets.large: 2^24
      options: {partitions: 64, window: 3}
    sweep:
      sets.small: [4, 16, 64]
      network: [lan, wan-100]
  clr17-headline:
    protocol: clr17
    sets: {item_bits: 32, large: 2^24, small: 5535}
    threads: {large: 1, small: 1}
    network: clr17-lan
    label: The runs behind the paper's claims
    compare_with: [clr17-table3, clr17-table5]
    fidelity: emulated
    cases:
    - preset: SEAL8192-1
      options: {partitions: 128, window: 2}
    - {protocol: psz16, hashing.functions: 3}
  clr17-rows:
    protocol: clr17
    sets: {item_bits: 32}
    threads: {large: 1, small: 1}
    network: clr17-lan
    model_above: 1 min
    label: The rows of Tables 3 and 4
    compare_with: [clr17-table2, clr17-table3, clr17-table4, clr17-table5]
    cases:
    - preset: SEAL16384-2
      sets: {large: 2^24, small: 11041}
      options: {partitions: 256, window: 1}
    - preset: SEAL16384-2
      sets: {large: 2^24, small: 11041}
      options: {partitions: 128, window: 2}
    - preset: SEAL16384-1
      sets: {large: 2^24, small: 11041}
      options: {partitions: 64, window: 3}
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 256, window: 1}
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 128, window: 2}
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 64, window: 3}
    - preset: SEAL16384-1
      sets: {large: 2^20, small: 11041}
      options: {partitions: 128, window: 1}
    - preset: SEAL16384-1
      sets: {large: 2^20, small: 11041}
      options: {partitions: 64, window: 2}
    - preset: SEAL16384-1
      sets: {large: 2^20, small: 11041}
      options: {partitions: 32, window: 3}
    - preset: SEAL8192-2
      sets: {large: 2^20, small: 5535}
      options: {partitions: 128, window: 1}
    - preset: SEAL8192-2
      sets: {large: 2^20, small: 5535}
      options: {partitions: 64, window: 2}
    - preset: SEAL8192-2
      sets: {large: 2^20, small: 5535}
      options: {partitions: 32, window: 3}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 16, window: 1}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 8, window: 2}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 4, window: 3}
    - preset: SEAL8192-2
      sets: {large: 2^16, small: 5535}
      options: {partitions: 32, window: 1}
    - preset: SEAL8192-2
      sets: {large: 2^16, small: 5535}
      options: {partitions: 16, window: 2}
    - preset: SEAL8192-2
      sets: {large: 2^16, small: 5535}
      options: {partitions: 8, window: 3}
    sweep:
      threads.large: [1, 4, 16, 64]
  clr17-slow-links:
    protocol: clr17
    sets: {item_bits: 32}
    threads: {large: 1, small: 1}
    network: clr17-lan
    model_above: 1 min
    label: Table 5's rows on slower links
    compare_with: [clr17-table5]
    cases:
    - preset: SEAL16384-2
      sets: {large: 2^24, small: 11041}
      options: {partitions: 128, window: 2}
    - preset: SEAL16384-1
      sets: {large: 2^24, small: 11041}
      options: {partitions: 64, window: 3}
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 256, window: 1}
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 128, window: 2}
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 64, window: 3}
    - preset: SEAL16384-1
      sets: {large: 2^20, small: 11041}
      options: {partitions: 32, window: 3}
    - preset: SEAL8192-2
      sets: {large: 2^20, small: 5535}
      options: {partitions: 32, window: 3}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 16, window: 1}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 8, window: 2}
    - preset: SEAL8192-2
      sets: {large: 2^16, small: 5535}
      options: {partitions: 16, window: 2}
    sweep:
      network: [clr17-wan-100, clr17-wan-10, clr17-wan-1]
      threads.large: [1, 4]
  clr17-rivals:
    protocol: clr17
    sets: {item_bits: 32}
    threads: {large: 1, small: 1}
    network: clr17-lan
    model_above: 1 min
    label: The rivals from oblivious transfer
    compare_with: [clr17-table5]
    hashing: {functions: 3}
    cases:
    - {protocol: kkrt16}
    - {protocol: psz16}
    - protocol: psz16
      threads: {large: 4, small: 4}
    sweep:
      sets.large: [2^16, 2^20, 2^24]
      sets.small: [5535, 11041]
      network: [clr17-lan, clr17-wan-100, clr17-wan-10, clr17-wan-1]
  clr17-auto:
    protocol: clr17
    sets: {item_bits: 32, small: 5535}
    threads: {large: 1, small: 1}
    network: clr17-lan
    model_above: 1 min
    label: Our own parameters, and the successor
    sweep:
      protocol: [clr17, apsi]
      sets.large: [2^16, 2^20]
      network: [wan-100, wan-1]
  ra18-headline:
    sets: {item_bits: 32, large: 2^24, small: 5535}
    model_above: 1 min
    label: The runs behind the paper's claims
    compare_with: [ra18-table1, ra18-table2]
    cases:
    - {protocol: ra18, preset: paper}
    - {protocol: psz16, hashing.functions: 3}
    sweep:
      network: [ra18-wan-100, ra18-wan-1]
  ra18-unbalanced:
    sets: {item_bits: 32}
    model_above: 1 min
    label: A large set against a small one
    compare_with: [ra18-table1, ra18-table2]
    cases:
    - {protocol: ra18, preset: paper}
    - {protocol: baldi}
    - {protocol: psz16, hashing.functions: 3}
    sweep:
      sets.large: [2^16, 2^20, 2^24]
      sets.small: [5535, 11041]
      network: [ra18-lan, ra18-wan-100, ra18-wan-10, ra18-wan-1]
  ra18-clr17:
    sets: {item_bits: 32}
    model_above: 1 min
    label: The rival from FHE
    compare_with: [ra18-table1, ra18-table2]
    protocol: clr17
    cases:
    - preset: SEAL16384-2
      sets: {large: 2^24, small: 11041}
      options: {partitions: 128, window: 2}
    - preset: SEAL16384-1
      sets: {large: 2^24, small: 11041}
      options: {partitions: 64, window: 3}
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 256, window: 1}
    - preset: SEAL8192-1
      sets: {large: 2^24, small: 5535}
      options: {partitions: 128, window: 2}
    - preset: SEAL16384-1
      sets: {large: 2^20, small: 11041}
      options: {partitions: 32, window: 3}
    - preset: SEAL8192-2
      sets: {large: 2^20, small: 5535}
      options: {partitions: 32, window: 3}
    - preset: SEAL16384-3
      sets: {large: 2^16, small: 11041}
      options: {partitions: 8, window: 2}
    - preset: SEAL8192-2
      sets: {large: 2^16, small: 5535}
      options: {partitions: 16, window: 2}
    sweep:
      network: [ra18-lan, ra18-wan-100, ra18-wan-10, ra18-wan-1]
  ra18-balanced:
    sets: {item_bits: 32}
    model_above: 1 min
    label: Sets of one size
    compare_with: [ra18-table4]
    cases:
    - {sets.large: 2^8, sets.small: 2^8}
    - {sets.large: 2^12, sets.small: 2^12}
    - {sets.large: 2^16, sets.small: 2^16}
    - {sets.large: 2^20, sets.small: 2^20}
    - {sets.large: 2^24, sets.small: 2^24}
    sweep:
      protocol: [ra18, dh, psz16]
      preset: [paper, auto]
      network: [ra18-lan, ra18-wan-100, ra18-wan-10, ra18-wan-1]
    exclude:
    - {protocol: ra18, preset: auto}
    - {protocol: dh, preset: paper}
    - {protocol: psz16, preset: paper}
  ra18-kiss17:
    sets: {item_bits: 32, large: 2^20, small: 5535}
    model_above: 1 min
    label: The rival with a Bloom filter
    compare_with: [ra18-kiss17]
    network: {bandwidth: 1 Gbit/s, rtt: 0.2 ms}
    cases:
    - {protocol: kiss17, preset: paper}
    - {protocol: kiss17, preset: paper-strict}
    - protocol: ra18
      preset: paper
      hashing: {bins: 2^16, bucket_size: 17, fingerprint_bits: 16}
    - protocol: ra18
      preset: paper
      hashing: {bins: 2^18, bucket_size: 5, fingerprint_bits: 32}
  ra18-false-positives:
    label: The filter's false positives
    kind: filter
    compare_with: [ra18-table3]
    hashing: {bucket_size: 3, fingerprint_bits: 16}
    trials: 2^24
    sweep:
      items: [2^8, 2^12, 2^16, 2^20, 2^24]
  ra18-updates:
    sets: {item_bits: 32, large: 2^20, small: 5535}
    model_above: 1 min
    label: Updates between queries
    protocol: ra18
    preset: paper
    network: wan-100
    queries: 4
    cases:
    - options.updates: {insertions: 100, deletions: 100}
    - options.updates: {insertions: 10000, deletions: 10000}
    - options.updates: {insertions: 200000, deletions: 0}
  ra18-everyone:
    sets: {item_bits: 32, large: 2^20, small: 5535}
    model_above: 1 min
    label: Every protocol at 2⁻⁴⁰
    network: ra18-wan-100
    sweep:
      protocol: [ra18, kiss17, baldi, dh, kkrt16, psz16, pssz15, rr22, apsi]
  tclz23-headline:
    sets: {small: 2^10, item_bits: 128, large: 2^20}
    label: The runs behind the paper's claims
    compare_with: [tclz23-table3, tclz23-table4]
    fidelity: emulated
    network: lan
    cases:
    - {protocol: tclz23, preset: pub}
    - {protocol: jsz22, hashing.functions: 3}
    - {protocol: zcl23, preset: tclz23}
  tclz23-unions:
    sets: {small: 2^10, item_bits: 128}
    model_above: 1 min
    label: Both presets, and their rivals
    compare_with: [tclz23-table3, tclz23-table4]
    cases:
    - {protocol: tclz23, preset: pub}
    - {protocol: tclz23, preset: sym}
    - {protocol: jsz22, hashing.functions: 3}
    - {protocol: zcl23, preset: tclz23}
    sweep:
      threads: [1, 2, 4, 8]
      network: [lan, wan-100, wan-10, wan-1]
      sets.large: [2^10, 2^11, 2^12, 2^13, 2^14, 2^15, 2^16, 2^17, 2^18, 2^19, 2^20]
  tclz23-flooding:
    sets: {small: 2^10, item_bits: 128, large: 2^20}
    label: What circuit privacy costs
    fidelity: emulated
    protocol: tclz23
    network: wan-10
    cases:
    - {preset: pub}
    - {options.test: pub}
    - {options.test: sym}
  dopsi26-headline:
    protocol: dopsi
    preset: paper
    sets: {large: 2^20, small: 2048}
    live_servers: 1
    extrapolate: true
    network: lan
    model_above: 1 min
    timeout: 2 h
    label: The runs behind the paper's claims
    compare_with: [dopsi26-table2, dopsi26-table6, dopsi26-table7]
    servers: 1024
    cases:
    - {model_above: 1 h}
    - {sets.small: 1}
    - {protocol: dopsi-apsi}
    - {protocol: dopsi-pepsi}
    - {servers: 1, sets.small: 1, options.npm: none}
    - {servers: 1, sets.small: 1, options.npm: probabilistic}
  dopsi26-headline-8192:
    protocol: dopsi
    preset: paper
    sets: {large: 2^20, small: 2048}
    live_servers: 1
    extrapolate: true
    network: lan
    model_above: 1 min
    timeout: 2 h
    label: 8,192 servers in the paper's star, and in our tree
    compare_with: [dopsi26-table6]
    servers: 8192
    cases:
    - {topology: star, network: lan, model_above: 1 h}
    - {topology: star, network: wan-200}
    - {topology: tree, network: lan}
    - {topology: tree, network: wan-200, model_above: 1 d}
  dopsi26-baselines:
    protocol: dopsi
    preset: paper
    sets: {large: 2^20, small: 2048}
    live_servers: 1
    extrapolate: true
    network: lan
    model_above: 1 min
    timeout: 2 h
    label: DO-PSI and its baselines
    compare_with: [dopsi26-table2, dopsi26-table3, dopsi26-table4, dopsi26-table6, dopsi26-table7]
    sweep:
      protocol: [dopsi, dopsi-apsi, dopsi-pepsi]
      sets.small: [1, 2048]
      servers: [16, 64, 256, 1024]
      network: [lan, wan-200]
  dopsi26-koirala:
    protocol: dopsi-koirala
    preset: paper
    sets: {large: 2^20, small: 1}
    live_servers: 1
    extrapolate: true
    network: lan
    model_above: 1 min
    timeout: 2 h
    label: The baseline of Koirala et al.
    compare_with: [dopsi26-table3, dopsi26-table4, dopsi26-table7]
    sweep:
      servers: [16, 64, 256, 1024]
      network: [lan, wan-200]
  dopsi26-apsi-rings:
    protocol: dopsi-apsi
    preset: paper
    sets: {large: 2^20, small: 1}
    live_servers: 1
    extrapolate: true
    network: lan
    model_above: 1 min
    timeout: 2 h
    label: The baseline APSI at the other numbers of servers
    compare_with: [dopsi26-table4]
    sweep:
      servers: [32, 128, 512]
  dopsi26-one-server:
    protocol: dopsi
    preset: paper
    sets: {large: 2^20, small: 1}
    live_servers: 1
    extrapolate: true
    network: lan
    model_above: 1 min
    timeout: 2 h
    label: One server's time, by equality test
    compare_with: [dopsi26-table6]
    servers: 1
    sweep:
      options.npm: [none, exact, probabilistic]
      sets.large: [2^15, 2^16, 2^17, 2^18, 2^19, 2^20, 2^21, 2^22, 2^23, 2^24]
  dopsi26-many-servers:
    protocol: dopsi
    preset: paper
    sets: {large: 2^20, small: 2048}
    live_servers: 1
    extrapolate: true
    network: lan
    model_above: 1 min
    timeout: 2 h
    label: The other numbers of servers
    compare_with: [dopsi26-table6]
    sweep:
      servers: [32, 128, 512, 2048, 4096]
      network: [lan, wan-200]
  dopsi26-poly:
    protocol: dopsi
    preset: paper
    sets: {large: 2^20, small: 2048, item_bits: 128}
    live_servers: 1
    extrapolate: true
    network: wan-200
    model_above: 1 min
    timeout: 2 h
    label: Our own protocol, dopsi-poly, on the same job
    servers: 1024
    cases:
    - {protocol: dopsi-poly, preset: auto, topology: tree}
    - {protocol: dopsi}
  hashing-clr17-8192:
    kind: cuckoo
    label: Failures at 8,192 bins
    compare_with: [clr17-lines]
    hashing: {functions: 3, bins: 8192, max_evictions: 150}
    trials: 2^22
    sweep:
      items: [5200, 5535, 5750, 6000, 6200, 6350, 6400, 6500, 6600, 6700, 6800, 6900, 6950, 7000]
  hashing-clr17-16384:
    kind: cuckoo
    label: Failures at 16,384 bins
    compare_with: [clr17-lines]
    hashing: {functions: 3, bins: 16384, max_evictions: 150}
    trials: 2^19
    sweep:
      items: [10400, 11041, 11700, 12400, 12800, 13000, 13200, 13400, 13600, 13800]
  hashing-cm25-three-functions:
    kind: cuckoo
    label: Failures at 2¹⁶ bins, with 3 functions
    compare_with: [cm25-table1]
    hashing: {functions: 3, bins: 2^16, max_evictions: 1024}
    trials: 2^16
    sweep:
      items: [55200, 56000, 56800, 57600, 58000, 58200, 58400, 58600, 58800]
  hashing-cm25-four-functions:
    kind: cuckoo
    label: Failures at 2¹⁶ bins, with 4 functions
    compare_with: [cm25-table1]
    hashing: {functions: 4, bins: 2^16, max_evictions: 1024}
    trials: 2^16
    sweep:
      items: [59200, 60000, 60800, 61400, 61900, 62100, 62300, 62500, 62700]
  hashing-cm25-limits:
    kind: cuckoo
    label: cm25's item counts under other eviction limits
    compare_with: [cm25-table1]
    hashing: {bins: 2^16}
    trials: 2^10
    cases:
    - {hashing.functions: 3, items: 48094}
    - {hashing.functions: 4, items: 56981}
    sweep:
      hashing.max_evictions: [128, 192, 256, 384, 512, 1024]
  hashing-published-sizes:
    kind: cuckoo
    label: Published table sizes, with and without distinct locations
    compare_with: [cuckoo-parameters]
    trials: 2^10
    cases:
    - items: 5535
      hashing: {functions: 3, bins: 8192, max_evictions: 150}
    - items: 11041
      hashing: {functions: 3, bins: 16384, max_evictions: 150}
    - items: 2048
      hashing: {functions: 3, bins: 4096}
    - items: 1024
      hashing: {functions: 3, bins: 1638}
    - items: 48094
      hashing: {functions: 3, bins: 2^16}
    - items: 56981
      hashing: {functions: 4, bins: 2^16}
    sweep:
      hashing.distinct: [false, true]
  hashing-protocol-tables:
    kind: cuckoo
    label: The protocols' own table
    hashing: {functions: 4, bins: 2^16, max_evictions: 1024, insertion: lookahead, distinct: true}
    trials: 2^11
    sweep:
      hashing.family: [ideal, permutation]
      items: [61400, 61800, 62200, 62600, 63000, 63200, 63300, 63400]
  hashing-fills:
    kind: cuckoo-fill
    label: Load at the first failure
    compare_with: [cm25-fig2]
    cases:
    - {hashing.bins: 2^16, trials: 64}
    - {hashing.bins: 2^18, trials: 16}
    - {hashing.bins: 2^20, trials: 4}
    - {hashing.bins: 2^22, trials: 2}
    - {hashing.bins: 2^24, trials: 1}
    sweep:
      hashing.functions: [2, 3, 4]
      hashing.max_evictions: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 2^14, 2^15, 2^16]
  hashing-clr17-bins:
    kind: bin-load
    label: Bin loads at clr17's sizes
    compare_with: [clr17-table1]
    hashing: {functions: 3}
    sweep:
      hashing.bins: [8192, 16384]
      options.failure_bits: [30, 40]
      items: [2^8, 2^12, 2^16, 2^20, 2^24, 2^28]
  hashing-dopsi26-bins:
    kind: bin-load
    label: Bin loads at dopsi26's sizes
    compare_with: [dopsi26-table5]
    hashing: {functions: 3}
    sweep:
      hashing.bins: [2048, 4096]
      items: [2^15, 2^16, 2^17, 2^18, 2^19, 2^20, 2^21, 2^22, 2^23]
  hashing-fullest-table:
    kind: bin-load
    label: The fullest of k tables
    sweep:
      hashing.tables: [2, 3, 4]
      items: [56981, 911705, 14587293, 2^30]
