# A psilab study. `psilab check study.yaml` finds every problem in it, and `psilab run study.yaml` runs it.
title: My first study
seed: 1                  # Fixes the synthetic sets. Keys are always fresh.
repeats: 1               # Raise it for medians and spreads. Finished repeats are kept.

networks:                # Beside loopback, lan, wan-200, wan-100, wan-10 and wan-1.
  office: {bandwidth: 50 Mbit/s, rtt: 30 ms}

experiments:
  lookups:
    protocol: cm25       # `psilab protocols cm25` lists its presets and parameters.
    # preset: fast-intersection   # A paper's parameters. With none, psilab picks safe ones.
    sets:
      large: 2^16        # Synthetic items. For your own: {file: hosts.csv, column: Domain}
      small: 4           # For your own, one item a line: {file: suspects.txt}
      overlap: 0.5       # The share of a synthetic small set that is in the large one.
    sweep:               # Every combination runs. Any key may vary.
      sets.small: [4, 16]
      network: [lan, office]

report:                  # Beside the automatic figures and tables. Editing these reruns nothing.
  tables:
    query-times: {from: [lookups], rows: small_size, columns: network, values: online_seconds}
