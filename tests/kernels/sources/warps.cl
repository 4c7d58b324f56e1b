// The extensions for sub-groups. The test of their results counts on 32 work-items in each.
kernel void together(global const uint *x, global uint *out) {
    uint i = get_global_id(0), lane = get_sub_group_local_id(), own = x[i];
    global uint *row = out + 8 * i;
    row[0] = sub_group_shuffle((ulong)own << 32, 31 - lane) >> 32;
    row[1] = sub_group_shuffle_xor((ushort)own, 5);
    row[2] = intel_sub_group_shuffle_down(own, own + 1000, 3);
    row[3] = intel_sub_group_shuffle_up(own + 1000, own, 3);
    row[4] = intel_sub_group_block_read2(x).y;
    row[5] = sub_group_clustered_reduce_add(own, 4);
    row[6] = get_sub_group_gt_mask().x;
    row[7] = get_sub_group_id() + 100 * get_num_sub_groups();
    intel_sub_group_block_write(out + 8 * get_global_size(0) + i - lane, own);
}

kernel void apart(global const uint *x, global uint *out) {
    uint own = x[get_global_id(0)];
    global uint *row = out + 10 * get_global_id(0);
    if (own & 1) {
        uint4 odd = sub_group_ballot(1);
        row[0] = odd.x, row[1] = sub_group_ballot_exclusive_scan(odd);
        row[2] = sub_group_ballot_find_msb(odd), row[3] = sub_group_elect();
        row[4] = sub_group_broadcast_first(own);
        row[5] = sub_group_non_uniform_reduce_mul(own);
        row[6] = sub_group_non_uniform_scan_inclusive_xor(own);
        row[7] = sub_group_non_uniform_all_equal(own & 1) + 2 * sub_group_non_uniform_all_equal(own);
        row[8] = sub_group_non_uniform_reduce_logical_or(own > 90);
        row[9] = sub_group_inverse_ballot(odd) + sub_group_ballot_bit_extract(odd, 3);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
}
