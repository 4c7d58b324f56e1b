"""Kernels as people write them: raw pointers, int indices, and their sizes as arguments.

The product has been tuned on these. Those in fresh_problems.py were written afterwards.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from benchmarks.dialects import Problem, floats, random, zeros


def tuned_on(side: int) -> Iterator[Problem]:
    """`side` multiplies each side of a square problem, and so its square any other's length."""
    length = side * side
    h, w = 1000 * side, 1200 * side
    yield Problem(
        "5 x 5 convolution",
        """
        float sum = 0;
        for (int u = -r; u <= r; ++u)
            for (int v = -r; v <= r; ++v)
                sum += image[(Y + r + u) * w + X + r + v] * weights[(u + r) * (2 * r + 1) + v + r];
        out[Y * (w - 2 * r) + X] = sum;""",
        {"w": w, "r": 2},
        {"image": floats(h, w), "weights": floats(5, 5)},
        zeros(h - 4, w - 4),
        (h - 4, w - 4),
    )
    n = 512 * side
    yield Problem(
        "tiled product",
        """
        LOCAL(float, left, 256);
        LOCAL(float, right, 256);
        float sum = 0;
        for (int start = 0; start < n; start += 16) {
            left[LY * 16 + LX] = a[Y * n + start + LX];
            right[LY * 16 + LX] = b[(start + LY) * n + X];
            BARRIER;
            for (int k = 0; k < 16; ++k) sum += left[LY * 16 + k] * right[k * 16 + LX];
            BARRIER;
        }
        out[Y * n + X] = sum;""",
        {"n": n},
        {"a": floats(n, n), "b": floats(n, n)},
        zeros(n, n),
        (n, n),
        (16, 16),
    )
    n = 4_000_000 * length
    groups = -(-n // 256)
    yield Problem(
        "tree reduction",
        """
        LOCAL(float, part, 256);
        part[LX] = X < n ? x[X] : 0;
        BARRIER;
        for (int step = size / 2; step > 0; step /= 2) {
            if (LX < step) part[LX] += part[LX + step];
            BARRIER;
        }
        if (LX == 0) out[GROUP] = part[0];""",
        {"n": n, "size": 256},
        {"x": floats(n)},
        zeros(groups),
        (groups * 256,),
        (256,),
    )
    n = 300_000 * length
    yield Problem(
        "k-means assignment",
        """
        float best = 1e30f;
        int nearest = 0;
        for (int c = 0; c < k; ++c) {
            float distance = 0;
            for (int j = 0; j < d; ++j) {
                float gap = points[X * d + j] - centres[c * d + j];
                distance += gap * gap;
            }
            if (distance < best) best = distance, nearest = c;
        }
        out[X] = nearest;""",
        {"k": 12, "d": 4},
        # Whole numbers, so that no tie depends on how a contender rounds.
        {"points": np.floor(floats(n, 4) * 100), "centres": np.floor(floats(12, 4) * 100)},
        zeros(n, dtype="i4"),
        (n,),
    )
    n = 200_000 * length
    starts = np.r_[0, np.cumsum(random.integers(4, 20, n))].astype("i4")
    rows = np.repeat(np.arange(n), np.diff(starts))
    columns = ((rows + random.integers(-2000, 2000, rows.size)) % n).astype("i4")
    yield Problem(
        "sparse product",
        """
        float sum = 0;
        for (int j = starts[X]; j < starts[X + 1]; ++j) sum += values[j] * x[columns[j]];
        out[X] = sum;""",
        {},
        {"starts": starts, "columns": columns, "values": floats(rows.size), "x": floats(n)},
        zeros(n),
        (n,),
        indices_from_data=True,
    )
    n = 2_000_000 * length
    yield Problem(
        "histogram",
        """
        LOCAL(int, counts, 256);
        counts[LX] = 0;
        BARRIER;
        for (int j = X; j < n; j += stride) ATOMIC_ADD(counts[(int)(x[j] * bins)], 1);
        BARRIER;
        if (LX < bins) out[GROUP * bins + LX] = counts[LX];""",
        {"n": n, "stride": 256 * 64 * length, "bins": 200},
        {"x": floats(n) * np.float32(0.999)},
        zeros(64 * length, 200, dtype="i4"),
        (256 * 64 * length,),
        (256,),
        indices_from_data=True,
    )
    d, h, w = 60 * side, 150 * side, 170
    yield Problem(
        "3-D stencil",
        """
        int at = ((Z + 1) * h + Y + 1) * w + X + 1;
        out[at] = u[at] + 0.1f * (u[at - 1] + u[at + 1] + u[at - w] + u[at + w]
                                  + u[at - h * w] + u[at + h * w] - 6 * u[at]);""",
        {"h": h, "w": w},
        {"u": floats(d, h, w)},
        zeros(d, h, w),
        (d - 2, h - 2, w - 2),
    )
    h, w = 900 * side, 1300 * side
    yield Problem(
        "box blur, clamped at the edges",
        """
        int sum = 0;
        for (int u = -r; u <= r; ++u)
            for (int v = -r; v <= r; ++v)
                sum += image[min(max(Y + u, 0), h - 1) * w + min(max(X + v, 0), w - 1)];
        out[Y * w + X] = sum / ((2 * r + 1) * (2 * r + 1));""",
        {"h": h, "w": w, "r": 1},
        {"image": random.integers(256, size=(h, w), dtype="u1")},
        zeros(h, w, dtype="u1"),
        (h, w),
    )
    n, channels, h, w = 16 * length, 8, 62, 70
    yield Problem(
        "convolution layer",
        """
        float sum = 0;
        for (int c = 0; c < channels; ++c)
            for (int u = 0; u < k; ++u)
                for (int v = 0; v < k; ++v)
                    sum += maps[(c * h + Y + u) * w + X + v]
                           * weights[((Z * channels + c) * k + u) * k + v];
        out[(Z * (h - k + 1) + Y) * (w - k + 1) + X] = sum > 0 ? sum : 0;""",
        {"channels": channels, "h": h, "w": w, "k": 3},
        {"maps": floats(channels, h, w), "weights": floats(n, channels, 3, 3) - np.float32(0.4)},
        zeros(n, h - 2, w - 2),
        (n, h - 2, w - 2),
    )
    h, w = 1024 * side, 1536 * side
    yield Problem(
        "tiled transpose",
        """
        LOCAL(float, tile, 16 * 17);
        tile[LY * 17 + LX] = a[Y * w + X];
        BARRIER;
        out[(X - LX + LY) * h + Y - LY + LX] = tile[LX * 17 + LY];""",
        {"h": h, "w": w},
        {"a": floats(h, w)},
        zeros(w, h),
        (h, w),
        (16, 16),
    )
    n = 250_000 * length
    yield Problem(
        "variance of short rows",
        """
        float mean = 0, squares = 0;
        for (int j = 0; j < m; ++j) mean += x[X * m + j];
        mean /= m;
        for (int j = 0; j < m; ++j) squares += (x[X * m + j] - mean) * (x[X * m + j] - mean);
        out[X] = squares / m;""",
        {"m": 6},
        {"x": floats(n, 6)},
        zeros(n),
        (n,),
    )
    n = 2048 * 512 * length
    yield Problem(
        "prefix sums in groups",
        """
        LOCAL(int, sums, 128);
        sums[LX] = x[X];
        BARRIER;
        for (int step = 1; step < size; step *= 2) {
            int left = LX >= step ? sums[LX - step] : 0;
            BARRIER;
            sums[LX] += left;
            BARRIER;
        }
        out[X] = sums[LX];""",
        {"size": 128},
        {"x": random.integers(100, size=n, dtype="i4")},
        zeros(n, dtype="i4"),
        (n,),
        (128,),
    )
    h, w = 700 * side, 1500 * side
    yield Problem(
        "row filter, zero beyond the edges",
        """
        float sum = 0;
        for (int v = -r; v <= r; ++v)
            if (X + v >= 0 && X + v < w) sum += image[Y * w + X + v] * taps[v + r];
        out[Y * w + X] = sum;""",
        {"w": w, "r": 4},
        {"image": floats(h, w), "taps": floats(9)},
        zeros(h, w),
        (h, w),
    )
    h, w = 1080 * side, 1000 * side
    yield Problem(
        "Sobel edges",
        """
        if (X == 0 || Y == 0 || X == w - 1 || Y == h - 1) return;
        int at = Y * w + X;
        float gx = a[at - w + 1] + 2 * a[at + 1] + a[at + w + 1]
                   - a[at - w - 1] - 2 * a[at - 1] - a[at + w - 1];
        float gy = a[at + w - 1] + 2 * a[at + w] + a[at + w + 1]
                   - a[at - w - 1] - 2 * a[at - w] - a[at - w + 1];
        out[at] = sqrt(gx * gx + gy * gy);""",
        {"h": h, "w": w},
        {"a": floats(h, w)},
        zeros(h, w),
        (h, w),
    )
    h, w = 600 * side, 900 * side
    yield Problem(
        "game of life on a torus",
        """
        int around = 0;
        for (int u = -1; u <= 1; ++u)
            for (int v = -1; v <= 1; ++v) around += cells[(Y + u + h) % h * w + (X + v + w) % w];
        out[Y * w + X] = around == 3 || (around == 4 && cells[Y * w + X]);""",
        {"h": h, "w": w},
        {"cells": random.integers(2, size=(h, w), dtype="i4")},
        zeros(h, w, dtype="i4"),
        (h, w),
    )
