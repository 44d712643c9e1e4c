import sys

from psilab.cli import main

sys.exit(main())
