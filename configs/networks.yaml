# The built-in network profiles. A study adds its own under `networks`, with the same keys.
loopback: {}
lan: {bandwidth: 10 Gbit/s, rtt: 0.2 ms}
wan-200: {bandwidth: 200 Mbit/s, rtt: 80 ms}
wan-100: {bandwidth: 100 Mbit/s, rtt: 80 ms}
wan-10: {bandwidth: 10 Mbit/s, rtt: 80 ms}
wan-1: {bandwidth: 1 Mbit/s, rtt: 80 ms}
