"""More kernels as people write them. Nothing in the product has been tuned on these."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from benchmarks.dialects import Problem, floats, random, zeros


def written_afterwards(side: int) -> Iterator[Problem]:
    yield from _on_grids(side)
    yield from _on_lists(side * side)


def _on_grids(side: int) -> Iterator[Problem]:
    h, w = 800 * side, 1400 * side
    yield Problem(
        "grey from interleaved colours",
        """
        int at = (Y * w + X) * channels;
        out[Y * w + X] = (77 * a[at] + 150 * a[at + 1] + 29 * a[at + 2]) >> 8;""",
        {"w": w, "channels": 3},
        {"a": random.integers(256, size=(h, w, 3), dtype="u1")},
        zeros(h, w, dtype="u1"),
        (h, w),
    )
    n, m = 700 * side, 900 * side
    yield Problem(
        "distances between all pairs",
        """
        float sum = 0;
        for (int j = 0; j < d; ++j) {
            float gap = a[Y * d + j] - b[X * d + j];
            sum += gap * gap;
        }
        out[Y * m + X] = sqrt(sum);""",
        {"m": m, "d": 3},
        {"a": floats(n, 3), "b": floats(m, 3)},
        zeros(n, m),
        (n, m),
    )
    h, w = 950 * side, 1100 * side
    yield Problem(
        "quarter turn of an image",
        "out[Y * h + X] = a[(h - 1 - X) * w + Y];",
        {"h": h, "w": w},
        {"a": floats(h, w)},
        zeros(w, h),
        (w, h),
    )
    d, h, w = 32 * side, 220 * side, 260
    yield Problem(
        "max pooling",
        """
        float most = -1e30f;
        for (int u = 0; u < k; ++u)
            for (int v = 0; v < k; ++v)
                most = max(most, maps[(Z * h + Y * k + u) * w + X * k + v]);
        out[(Z * (h / k) + Y) * (w / k) + X] = most;""",
        {"h": h, "w": w, "k": 2},
        {"maps": floats(d, h, w)},
        zeros(d, h // 2, w // 2),
        (d, h // 2, w // 2),
    )
    d, h, w = 70 * side, 110 * side, 140
    yield Problem(
        "3-D wave of high order",
        """
        int at = ((Z + r) * h + Y + r) * w + X + r;
        float sum = c[0] * u[at];
        for (int k = 1; k <= r; ++k)
            sum += c[k] * (u[at - k] + u[at + k] + u[at - k * w] + u[at + k * w]
                           + u[at - k * h * w] + u[at + k * h * w]);
        out[at] = 2 * u[at] - before[at] + sum;""",
        {"h": h, "w": w, "r": 4},
        {"u": floats(d, h, w), "before": floats(d, h, w), "c": floats(5)},
        zeros(d, h, w),
        (d - 8, h - 8, w - 8),
    )
    h, w = 400 * side, 560 * side
    yield Problem(
        "bilinear enlarging",
        """
        float y = (float)Y / times, x = (float)X / times;
        int top = (int)y, left = (int)x, low = min(top + 1, h - 1), right = min(left + 1, w - 1);
        float down = y - top, along = x - left;
        out[Y * w * times + X] =
            (1 - down) * ((1 - along) * a[top * w + left] + along * a[top * w + right])
            + down * ((1 - along) * a[low * w + left] + along * a[low * w + right]);""",
        {"h": h, "w": w, "times": 2},
        {"a": floats(h, w)},
        zeros(2 * h, 2 * w),
        (2 * h, 2 * w),
        indices_from_data=True,
    )


def _on_lists(length: int) -> Iterator[Problem]:
    n = 12_000 * length
    yield Problem(
        "matrix times vector",
        """
        float sum = 0;
        for (int j = 0; j < m; ++j) sum += a[X * m + j] * x[j];
        out[X] = sum;""",
        {"m": 100},
        {"a": floats(n, 100), "x": floats(100)},
        zeros(n),
        (n,),
    )
    n = 30_000 * length
    yield Problem(
        "means of columns",
        """
        float sum = 0;
        for (int row = 0; row < h; ++row) sum += a[row * w + X];
        out[X] = sum / h;""",
        {"h": 90, "w": n},
        {"a": floats(90, n)},
        zeros(n),
        (n,),
    )
    n, groups = 3_000_000 * length, 96 * length
    yield Problem(
        "dot product, striding over the grid",
        """
        LOCAL(float, part, 128);
        float sum = 0;
        for (int j = X; j < n; j += stride) sum += x[j] * y[j];
        part[LX] = sum;
        for (int step = 64; step > 0; step >>= 1) {
            BARRIER;
            if (LX < step) part[LX] += part[LX + step];
        }
        if (LX == 0) out[GROUP] = part[0];""",
        {"n": n, "stride": 128 * groups},
        {"x": floats(n), "y": floats(n)},
        zeros(groups),
        (128 * groups,),
        (128,),
    )
    n = 4096 * length
    yield Problem(
        "potentials, in tiles",
        """
        LOCAL(float, there, 64);
        LOCAL(float, charge, 64);
        float sum = 0;
        for (int start = 0; start < m; start += 64) {
            there[LX] = sources[2 * (start + LX)];
            charge[LX] = sources[2 * (start + LX) + 1];
            BARRIER;
            for (int k = 0; k < 64; ++k) sum += charge[k] / (fabs(here[X] - there[k]) + 0.01f);
            BARRIER;
        }
        out[X] = sum;""",
        {"m": 1024},
        {"here": floats(n), "sources": floats(1024, 2)},
        zeros(n),
        (n,),
        (64,),
    )
    n = 150_000 * length
    near = np.arange(n) + random.integers(-500, 500, (7, n))
    yield Problem(
        "sparse product in ELL form",
        """
        float sum = 0;
        for (int k = 0; k < width; ++k) sum += values[k * n + X] * x[columns[k * n + X]];
        out[X] = sum;""",
        {"n": n, "width": 7},
        {"columns": (near % n).astype("i4"), "values": floats(7, n), "x": floats(n)},
        zeros(n),
        (n,),
        indices_from_data=True,
    )
    n = 200_000 * length
    yield Problem(
        "bins by binary search",
        """
        int low = 0, high = bins;
        while (low < high) {
            int middle = (low + high) / 2;
            if (edges[middle] < x[X]) low = middle + 1;
            else high = middle;
        }
        out[X] = low;""",
        {"bins": 300},
        {"edges": np.sort(floats(300)), "x": floats(n)},
        zeros(n, dtype="i4"),
        (n,),
        indices_from_data=True,
    )
    n = 1_000_000 * length
    yield Problem(
        "polynomial",
        """
        float sum = 0;
        for (int k = degree; k >= 0; --k) sum = sum * x[X] + c[k];
        out[X] = sum;""",
        {"degree": 11},
        {"c": floats(12), "x": floats(n)},
        zeros(n),
        (n,),
    )
    h = 3000 * length
    yield Problem(
        "largest of each row, a group for each",
        """
        LOCAL(float, part, 64);
        float most = 0;
        for (int j = LX; j < w; j += size) most = max(most, a[GROUP * w + j]);
        part[LX] = most;
        for (int step = size / 2; step > 0; step /= 2) {
            BARRIER;
            if (LX < step) part[LX] = max(part[LX], part[LX + step]);
        }
        if (LX == 0) out[GROUP] = part[0];""",
        {"w": 500, "size": 64},
        {"a": floats(h, 500)},
        zeros(h),
        (h * 64,),
        (64,),
    )
    n = 100_000 * length
    yield Problem(
        "softmax of short rows",
        """
        float total = 0;
        for (int j = 0; j < m; ++j) total += exp(x[X * m + j]);
        for (int j = 0; j < m; ++j) out[X * m + j] = exp(x[X * m + j]) / total;""",
        {"m": 10},
        {"x": floats(n, 10)},
        zeros(n, 10),
        (n,),
    )
