"""Prints the peak FLOP/s of a square matrix multiplication. Usage: matmul_rate.py SIZE REPEATS"""

import sys
import timeit

import torch

size, repeats = map(int, sys.argv[1:])
a, b, out = torch.ones(3, size, size)
print(2 * size**3 / min(timeit.repeat(lambda: torch.mm(a, b, out=out), number=1, repeat=repeats)))
