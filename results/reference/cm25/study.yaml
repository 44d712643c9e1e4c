# The study as psilab resolved it. To run it, put the files that it names beside it.
title: Recurrent set intersection (cm25), measured again
seed: 1
repeats: 1
defaults: {protocol: cm25, threads: 4, extrapolate: true, model_above: 1 min}
experiments:
  headline:
    label: The runs behind the paper's claims
    compare_with: [cm25-table4]
    repeats: 5
    sets: {small: 4}
    cases:
    - {preset: fast-setup, options.packed: false, hashing.bins: 2^20, sets.large: 
        904934, network: lan}
    - {preset: fast-intersection, options.packed: false, hashing.bins: 2^20, 
        sets.large: 911705, network: wan-100}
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
  headline-emulated:
    label: cm25 on one thread, over emulated links
    repeats: 5
    fidelity: emulated
    threads: 1
    sets: {small: 4}
    cases:
    - {preset: fast-setup, options.packed: false, hashing.bins: 2^20, sets.large: 
        904934, network: lan}
    - {preset: fast-intersection, options.packed: false, hashing.bins: 2^20, 
        sets.large: 911705, network: wan-100}
  bins-20:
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
  bins-16:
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
  bins-24:
    label: At 2²⁴ bins
    compare_with: [cm25-table6]
    hashing: {bins: 2^24}
    cases:
    - {preset: fast-setup, sets.large: 14560060}
    - {preset: fast-intersection, sets.large: 14587293}
    sweep:
      sets.small: [4, 16, 64]
      network: [lan, wan-100]
  queries:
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
  rivals:
    label: The rivals from oblivious transfer
    compare_with: [cm25-table2, cm25-table3, cm25-table4, cm25-table5, 
        cm25-table6]
    sets: {item_bits: 32}
    hashing: {functions: 3}
    cases:
    - {protocol: kkrt16}
    - {protocol: pssz15, preset: paper}
    sweep:
      sets.large: [2^16, 2^20, 2^24]
      sets.small: [4, 16, 64]
      network: [lan, wan-100]
  clr17:
    label: The rival clr17
    compare_with: [cm25-table2, cm25-table3, cm25-table4, cm25-table5, 
        cm25-table6]
    protocol: clr17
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
  cm25-limits:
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
  published-sizes:
    kind: cuckoo
    label: The paper's table sizes, with and without distinct locations
    compare_with: [cuckoo-parameters]
    trials: 2^10
    cases:
    - items: 48094
      hashing: {functions: 3, bins: 2^16}
    - items: 56981
      hashing: {functions: 4, bins: 2^16}
    sweep:
      hashing.distinct: [false, true]
  fills:
    kind: cuckoo-fill
    label: Load at the first failure
    compare_with: [cm25-fig2]
    cases:
    - {hashing.bins: 2^16, trials: 64}
    - {hashing.bins: 2^18, trials: 8}
    - {hashing.bins: 2^20, trials: 2}
    sweep:
      hashing.functions: [2, 3, 4]
      hashing.max_evictions: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 
          4096, 8192, 2^14, 2^15, 2^16]
