# All five papers in one report: their 23 tables, their figures, and a verdict on their headline claims.
#
# It has a part of the runs of each paper's own study, each timed once, and so fills a part of each table.
title: Five papers on private set intersection and union, measured again
seed: 1

defaults:
  model_above: 1 min
  timeout: 2 h

experiments:
  # Chielle and Maniatakos (NDSS 2025). A size is a number of bins, and the items in them are its Table I's.
  cm25:
    label: cm25 at 2²⁰ bins
    compare_with: [cm25-table2, cm25-table3, cm25-table4]
    <<: &four-threads {threads: 4, extrapolate: true} # as in the paper
    protocol: cm25
    hashing: {bins: 2^20}
    cases:
      - {preset: fast-setup, options.packed: false, sets.large: 904934}
      - {preset: fast-intersection, options.packed: false, sets.large: 911705}
      - {preset: fast-intersection, options.packed: true, sets.large: 911705}
    sweep: &cm25-sweep
      sets.small: [4, 16, 64]
      network: [lan, wan-100]

  cm25-16:
    label: cm25 at 2¹⁶ bins
    compare_with: [cm25-table5]
    <<: *four-threads
    protocol: cm25
    hashing: {bins: 2^16}
    sets: {item_bits: 28} # with so few bins, what is left of a 32-bit item does not fit the presets' moduli
    cases:
      - {preset: fast-setup, sets.large: 55324}
      - {preset: fast-intersection, sets.large: 56981}
    sweep: *cm25-sweep

  cm25-24:
    label: cm25 at 2²⁴ bins
    compare_with: [cm25-table6]
    <<: *four-threads
    protocol: cm25
    hashing: {bins: 2^24}
    cases:
      - {preset: fast-setup, sets.large: 14560060}
      - {preset: fast-intersection, sets.large: 14587293}
    sweep: {sets.small: [4, 64], network: [lan, wan-100]}

  cm25-rivals:
    label: cm25's rivals
    compare_with: [cm25-table2, cm25-table3, cm25-table4, cm25-table5]
    <<: *four-threads
    sets: {item_bits: 32}
    cases:
      - {protocol: clr17, preset: SEAL8192-2, sets.large: 2^16, options: {partitions: 8, window: 3}}
      - {protocol: clr17, preset: SEAL8192-2, sets.large: 2^20, options: {partitions: 32, window: 3}}
      - {protocol: kkrt16, hashing.functions: 3, sets.large: 2^16}
      - {protocol: kkrt16, hashing.functions: 3, sets.large: 2^20}
      - {protocol: pssz15, preset: paper, sets.large: 2^16}
      - {protocol: pssz15, preset: paper, sets.large: 2^20}
    sweep: *cm25-sweep

  cm25-lead:
    label: cm25's best rival, on cm25's own sets
    compare_with: [cm25-table4]
    <<: *four-threads
    protocol: clr17
    preset: SEAL8192-2
    options: {partitions: 32, window: 3}
    sets: {small: 4}
    cases:
      - {sets.large: 904934, network: lan}
      - {sets.large: 911705, network: wan-100}

  # Chen, Laine and Rindal (CCS 2017).
  clr17:
    label: clr17, the rows of its Tables 3 and 4
    compare_with: [clr17-table2, clr17-table3, clr17-table4]
    protocol: clr17
    network: clr17-lan
    cases:
      - {preset: SEAL16384-2, sets: {large: 2^24, small: 11041}, options: {partitions: 128, window: 2}}
      - {preset: SEAL8192-1, sets: {large: 2^24, small: 5535}, options: {partitions: 128, window: 2}}
      - {preset: SEAL16384-1, sets: {large: 2^20, small: 11041}, options: {partitions: 128, window: 1}}
      - {preset: SEAL16384-1, sets: {large: 2^20, small: 11041}, options: {partitions: 64, window: 2}}
      - {preset: SEAL16384-1, sets: {large: 2^20, small: 11041}, options: {partitions: 32, window: 3}}
      - {preset: SEAL8192-2, sets: {large: 2^20, small: 5535}, options: {partitions: 128, window: 1}}
      - {preset: SEAL8192-2, sets: {large: 2^20, small: 5535}, options: {partitions: 64, window: 2}}
      - {preset: SEAL8192-2, sets: {large: 2^20, small: 5535}, options: {partitions: 32, window: 3}}
      - {preset: SEAL16384-3, sets: {large: 2^16, small: 11041}, options: {partitions: 16, window: 1}}
      - {preset: SEAL16384-3, sets: {large: 2^16, small: 11041}, options: {partitions: 8, window: 2}}
      - {preset: SEAL16384-3, sets: {large: 2^16, small: 11041}, options: {partitions: 4, window: 3}}
      - {preset: SEAL8192-2, sets: {large: 2^16, small: 5535}, options: {partitions: 32, window: 1}}
      - {preset: SEAL8192-2, sets: {large: 2^16, small: 5535}, options: {partitions: 16, window: 2}}
      - {preset: SEAL8192-2, sets: {large: 2^16, small: 5535}, options: {partitions: 8, window: 3}}

  clr17-links:
    label: clr17 on four links
    compare_with: [clr17-table3, clr17-table4, clr17-table5]
    protocol: clr17
    cases:
      - {preset: SEAL8192-1, sets: {large: 2^24, small: 5535}, options: {partitions: 256, window: 1}}
      - {preset: SEAL8192-1, sets: {large: 2^24, small: 5535}, options: {partitions: 128, window: 2}}
      - {preset: SEAL16384-1, sets: {large: 2^20, small: 11041}, options: {partitions: 32, window: 3}}
      - {preset: SEAL8192-2, sets: {large: 2^20, small: 5535}, options: {partitions: 32, window: 3}}
      - {preset: SEAL16384-3, sets: {large: 2^16, small: 11041}, options: {partitions: 8, window: 2}}
      - {preset: SEAL8192-2, sets: {large: 2^16, small: 5535}, options: {partitions: 16, window: 2}}
    sweep:
      network: &clr17-links [clr17-lan, clr17-wan-100, clr17-wan-10, clr17-wan-1]

  clr17-rivals:
    label: clr17's rivals
    compare_with: [clr17-table5]
    sets: {small: 5535, item_bits: 32}
    hashing: {functions: 3}
    sweep:
      protocol: [kkrt16, psz16]
      sets.large: [2^16, 2^20, 2^24]
      network: *clr17-links

  # Resende and Aranha (FC 2018).
  ra18-rival:
    label: clr17 as ra18 quotes it
    compare_with: [ra18-table1, ra18-table2]
    protocol: clr17
    cases:
      - {preset: SEAL8192-1, sets: {large: 2^24, small: 5535}, options: {partitions: 256, window: 1}}
      - {preset: SEAL8192-2, sets: {large: 2^20, small: 5535}, options: {partitions: 32, window: 3}}
      - {preset: SEAL8192-2, sets: {large: 2^16, small: 5535}, options: {partitions: 16, window: 2}}
    sweep:
      network: &ra18-links [ra18-lan, ra18-wan-100, ra18-wan-10, ra18-wan-1]

  unbalanced:
    label: ra18 and the classic protocols, on a large set and a small one
    compare_with: [ra18-table1, ra18-table2]
    sets: {item_bits: 32}
    cases:
      - {protocol: ra18, preset: paper}
      - {protocol: baldi}
      - {protocol: psz16, hashing.functions: 3}
    sweep:
      sets.large: [2^16, 2^20, 2^24]
      sets.small: [5535, 11041]
      network: *ra18-links
    exclude:
      - {sets.large: 2^24, sets.small: 11041}
      - {sets.large: 2^24, protocol: baldi}

  balanced:
    label: ra18 and the classic protocols, on sets of one size
    compare_with: [ra18-table4]
    sets: {item_bits: 32}
    cases:
      - {sets.large: 2^8, sets.small: 2^8}
      - {sets.large: 2^12, sets.small: 2^12}
      - {sets.large: 2^16, sets.small: 2^16}
    sweep:
      protocol: [ra18, dh, psz16]
      preset: [paper, auto]
      network: *ra18-links
    exclude:
      - {protocol: ra18, preset: auto}
      - {protocol: dh, preset: paper}
      - {protocol: psz16, preset: paper}

  ra18-kiss17:
    label: ra18's set-up against that of kiss17
    compare_with: [ra18-kiss17]
    network: {bandwidth: 1 Gbit/s, rtt: 0.2 ms}
    sets: {large: 2^20, small: 5535}
    cases:
      - {protocol: kiss17, preset: paper}
      - {protocol: kiss17, preset: paper-strict}
      - {protocol: ra18, preset: paper, hashing: {bins: 2^16, bucket_size: 17, fingerprint_bits: 16}}
      - {protocol: ra18, preset: paper, hashing: {bins: 2^18, bucket_size: 5, fingerprint_bits: 32}}

  ra18-filter:
    label: The false positives of ra18's filter
    kind: filter
    compare_with: [ra18-table3]
    hashing: {bucket_size: 3, fingerprint_bits: 16}
    trials: 2^24
    sweep:
      items: [2^8, 2^12, 2^16, 2^20, 2^24]

  # Tu, Chen, Liu and Zhang (CCS 2023).
  unions:
    label: tclz23's two presets, and their rivals
    compare_with: [tclz23-table3, tclz23-table4]
    sets: {small: 2^10, item_bits: 128}
    cases:
      - {protocol: tclz23, preset: pub}
      - {protocol: tclz23, preset: sym}
      - {protocol: jsz22, hashing.functions: 3}
      - {protocol: zcl23, preset: tclz23}
    sweep:
      sets.large: [2^10, 2^13, 2^16, 2^19, 2^20]
      network: [lan, wan-100, wan-10, wan-1]

  # Paik, Koirala, Nero, Son, Kim, Seo and Jung (AsiaCCS 2026). One server is live and evaluates a part of its
  # set. The others stand in, and are aggregated and decrypt for real.
  dopsi:
    label: DO-PSI and its baselines
    compare_with: [dopsi26-table2, dopsi26-table3, dopsi26-table4, dopsi26-table6, dopsi26-table7]
    <<: &outsourced {preset: paper, live_servers: 1, extrapolate: true}
    sets: {large: 2^20}
    cases:
      - {protocol: dopsi, sets.small: 1, servers: 16}
      - {protocol: dopsi, sets.small: 1, servers: 1024}
      - {protocol: dopsi, sets.small: 2048, servers: 16}
      - {protocol: dopsi, sets.small: 2048, servers: 1024}
      - {protocol: dopsi-apsi, sets.small: 1, servers: 16}
      - {protocol: dopsi-apsi, sets.small: 2048, servers: 16}
      - {protocol: dopsi-apsi, sets.small: 2048, servers: 1024}
      - {protocol: dopsi-pepsi, sets.small: 2048, servers: 1024}
    sweep:
      network: [lan, wan-200]

  dopsi-koirala:
    label: DO-PSI's baseline of Koirala et al.
    compare_with: [dopsi26-table3, dopsi26-table4, dopsi26-table7]
    <<: *outsourced
    protocol: dopsi-koirala
    sets: {large: 2^20, small: 1}
    sweep:
      servers: [16, 1024]
      network: [lan, wan-200]

  dopsi-tests:
    label: One DO-PSI server's time, by equality test
    compare_with: [dopsi26-table6]
    <<: *outsourced
    protocol: dopsi
    servers: 1
    sets: {small: 1} # a membership test has no dummies, so its slots are its items
    sweep:
      options.npm: [none, exact, probabilistic]
      sets.large: [2^16, 2^20]

  star-or-tree:
    label: DO-PSI's star against our tree
    <<: *outsourced
    protocol: dopsi
    network: wan-200
    sets: {large: 2^20, small: 2048}
    servers: 1024
    sweep: {topology: [star, tree]}

  # Hashing, from clr17, cm25 and dopsi26.
  clr17-8192:
    kind: cuckoo
    label: Cuckoo failures at 8,192 bins
    compare_with: [clr17-lines]
    hashing: {functions: 3, bins: 8192, max_evictions: 150} # the paper gives no limit; 150 fits its lines
    trials: 2^20
    sweep:
      items: [5535, 6000, 6350, 6500, 6600, 6700, 6800, 6900, 7000]

  clr17-16384:
    kind: cuckoo
    label: Cuckoo failures at 16,384 bins
    compare_with: [clr17-lines]
    hashing: {functions: 3, bins: 16384, max_evictions: 150}
    trials: 2^18
    sweep:
      items: [11041, 12400, 12800, 13000, 13200, 13400, 13600, 13800]

  cm25-three-functions:
    kind: cuckoo
    label: Cuckoo failures at 2¹⁶ bins, with 3 functions
    compare_with: [cm25-table1]
    hashing: {functions: 3, bins: 2^16, max_evictions: 1024}
    trials: 2^14
    sweep:
      items: [56800, 58000, 58200, 58400, 58600, 58800]

  cm25-four-functions:
    kind: cuckoo
    label: Cuckoo failures at 2¹⁶ bins, with 4 functions
    compare_with: [cm25-table1]
    hashing: {functions: 4, bins: 2^16, max_evictions: 1024}
    trials: 2^14
    sweep:
      items: [60800, 61900, 62100, 62300, 62500, 62700]

  cm25-limits: # explains the gap between Table I and ours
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

  fills:
    kind: cuckoo-fill
    label: Load at the first failure
    compare_with: [cm25-fig2]
    cases: # the larger a table, the less its load varies
      - {hashing.bins: 2^16, trials: 64}
      - {hashing.bins: 2^18, trials: 8}
      - {hashing.bins: 2^20, trials: 2}
    sweep:
      hashing.functions: [2, 3, 4]
      hashing.max_evictions: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 2^14, 2^15, 2^16]

  clr17-bins:
    kind: bin-load
    label: Bin loads at clr17's sizes
    compare_with: [clr17-table1]
    hashing: {functions: 3}
    sweep:
      hashing.bins: [8192, 16384]
      options.failure_bits: [30, 40]
      items: [2^8, 2^12, 2^16, 2^20, 2^24, 2^28]

  dopsi26-bins:
    kind: bin-load
    label: Bin loads at dopsi26's sizes
    compare_with: [dopsi26-table5]
    hashing: {functions: 3}
    sweep:
      hashing.bins: [2048, 4096]
      items: [2^15, 2^16, 2^17, 2^18, 2^19, 2^20, 2^21, 2^22, 2^23]
