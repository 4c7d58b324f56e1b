namespace oneapi = sycl::ext::oneapi;

SYCL_KERNEL void smooth(sycl::id<1> i, sw::view<const int> x, sw::view<int> out) {
    out[i] = x[i + 1] - x[i];
}

SYCL_KERNEL void plane(sycl::id<2> at, sw::view<const int, 2> rows, sw::view<int, 2> a) {
    a(rows[at], at[1]) = 1;
}

SYCL_KERNEL void cube(sycl::id<3> at, sw::view<const int, 3> last, sw::view<int, 3> a) {
    a[at[0]][at[1]][last[at]] = 1;
}

int &cell(sw::view<int, 2> grid, long row, long column) { return grid(row, column); }

SYCL_KERNEL void by_helper(int second, long row, long column, sw::view<int, 2> a,
                           sw::view<int, 2> b) {
    cell(second ? b : a, row, column) = 7;
}

SYCL_KERNEL void by_select(int second, long row, long column, sw::view<int, 2> a,
                           sw::view<int, 2> b) {
    (second ? b(row, column) : a(row, column)) = 7;
}

SYCL_KERNEL void by_swap(int turns, long row, long column, sw::view<int, 2> a, sw::view<int, 2> b) {
    for (int turn = 0; turn < turns; ++turn) std::swap(a, b);
    a(row, column) = 7;
}

SYCL_KERNEL void ends(sw::view<int> x, sw::view<int, 2> a) {
    for (int *each = &x[0]; each != &x[x.size()]; ++each) *each = 1;
    for (int *each = &a(1, 0); each != &a(1, a.shape(1)); ++each) *each = 1;
}

SYCL_KERNEL void flat(long at, sw::view<int, 2> a) { a.data()[at] = 7; }

SYCL_KERNEL void as_vector(long at, int *x) { *(sycl::int4 *)(x + at) = sycl::int4(7); }

SYCL_KERNEL void copy_bytes(size_t size, const int *x, int *y) { memcpy(y, x, size); }

SYCL_KERNEL void set_bytes(size_t size, int *y) { memset(y, 1, size); }

SYCL_KERNEL void positive(sycl::id<1> i, const int *x, int *out) {
    assert(x[i] > 0);
    out[i] = 1;
}

template <class Memory> void through(sycl::nd_item<1> it, long at, int *out, Memory &memory) {
    memory[it.get_local_id(0)] = it.get_local_id(0);
    sycl::group_barrier(it.get_group());
    out[it.get_global_id(0)] = memory[at];
}

SYCL_KERNEL void in_static(sycl::nd_item<1> it, long at, int *out) {
    static oneapi::experimental::work_group_static<int[4]> memory;
    through(it, at, out, memory);
}

SYCL_KERNEL void in_view(sycl::nd_item<1> it, long at, int *out, sw::view<int> tile) {
    through(it, at, out, tile);
}

SYCL_KERNEL void in_pointer(sycl::nd_item<1> it, long at, int *out, int *tile) {
    through(it, at, out, tile);
}

SYCL_KERNEL void in_accessor(sycl::nd_item<1> it, long at, int *out,
                             sycl::local_accessor<int, 1> tile) {
    through(it, at, out, tile);
}

SYCL_KERNEL void in_local_ptr(sycl::nd_item<1> it, long at, int *out,
                              sycl::decorated_local_ptr<int> tile) {
    through(it, at, out, tile);
}

SYCL_KERNEL void in_group_memory(sycl::nd_item<1> it, long at, int *out,
                                 oneapi::experimental::work_group_memory<int[]> tile) {
    through(it, at, out, tile);
}

int *new_tile(sycl::nd_item<1> it) { return *oneapi::group_local_memory<int[4]>(it.get_group()); }

SYCL_KERNEL void two_tiles(sycl::nd_item<1> it, int *out) {
    int *first = new_tile(it), *second = new_tile(it);
    first[it.get_local_id(0)] = 1;
    second[it.get_local_id(0)] = 20;
    sycl::group_barrier(it.get_group());
    out[it.get_global_id(0)] = first[0] + second[0];
}
