"""Runs generated kernels on a device, and holds each against the same text compiled by g++."""

import argparse
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed

from tests.generated.batch import kernel_for, source_of
from tests.generated.running import run_batch


def main():
    parser = argparse.ArgumentParser("python -m tests.generated", description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--jobs", type=int, default=1, help="child processes at a time")
    parser.add_argument("--batch", type=int, default=60, help="kernels for each child process")
    parser.add_argument("--pin-every", type=int, default=5, help="seeds for each pinned build")
    parser.add_argument("--show", type=int, metavar="SEED", help="only print that kernel")
    options = parser.parse_args()
    if options.show is not None:
        kernel = kernel_for(options.show)
        print(f"{source_of([kernel])}// {kernel.launch}")
        return 0
    seeds = range(options.first, options.first + options.count)
    batches = [seeds[n : n + options.batch] for n in range(0, len(seeds), options.batch)]
    counts, failures, pinned = Counter(), 0, 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for done in as_completed(
            pool.submit(run_batch, each, options.device, options.pin_every) for each in batches
        ):
            for seed, language, verdict, problem, is_pinned in done.result():
                pinned += is_pinned
                counts[language, verdict] += 1
                if problem:
                    failures += 1
                    print(f"seed {seed} ({language}, {verdict}): {problem}", flush=True)
            print(f"{counts.total()} kernels, {failures} failed", file=sys.stderr)
    for (language, verdict), count in sorted(counts.items()):
        print(f"{count:6} {language}, {verdict}")
    print(f"{counts.total()} kernels on {options.device}, {pinned} also pinned, {failures} failed")
    return 1 if failures else 0


sys.exit(main())
