"""`python -m benchmarks [learning | speed | tables] [PATTERN ...]`

Measures whatever `benchmarks/results/` lacks, so it can be stopped and continued. Delete a line
there to measure it again.
"""

import argparse

from benchmarks import learning, speed, tables

parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("part", nargs="?", choices=["learning", "speed", "tables"])
parser.add_argument("patterns", nargs="*", default=["*"], help="such as push, or 'ablation.*:10'")
options = parser.parse_args()
if options.part in (None, "learning"):
    learning.main(options.patterns)
if options.part in (None, "speed"):
    speed.main(options.patterns)
if options.part in (None, "tables"):
    tables.main()
