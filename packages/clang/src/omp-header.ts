const declare = (signature: string, names: string): string =>
  names
    .trim()
    .split(/\s+/)
    .map((name) => `${signature.replace("@", `omp_${name}`)} __OMP_NOTHROW;`)
    .join("\n");

const lockRoutines = (lock: string): string => `typedef struct { void *__state; } omp_${lock}_t;
${declare(`void @(omp_${lock}_t *)`, `init_${lock} destroy_${lock} set_${lock} unset_${lock}`)}
${declare(`void @(omp_${lock}_t *, omp_sync_hint_t)`, `init_${lock}_with_hint`)}
${declare(`int @(omp_${lock}_t *)`, `test_${lock}`)}`;

/**
 * The OpenMP run-time routines. Many clangs come without `omp.h`, and the real one needs `-fopenmp`,
 * which would move each parallel loop into a function of its own.
 */
export const OMP_HEADER = `#pragma once
#include <stddef.h>
#define __OMP_NOTHROW __attribute__((__nothrow__))
#ifdef __cplusplus
extern "C" {
#endif
typedef enum { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided, omp_sched_auto } omp_sched_t;
typedef enum {
  omp_proc_bind_false, omp_proc_bind_true, omp_proc_bind_master, omp_proc_bind_primary = 2,
  omp_proc_bind_close, omp_proc_bind_spread
} omp_proc_bind_t;
typedef enum {
  omp_sync_hint_none, omp_sync_hint_uncontended, omp_sync_hint_contended,
  omp_sync_hint_nonspeculative = 4, omp_sync_hint_speculative = 8
} omp_sync_hint_t, omp_lock_hint_t;
typedef enum {
  omp_null_allocator, omp_default_mem_alloc, omp_large_cap_mem_alloc, omp_const_mem_alloc, omp_high_bw_mem_alloc,
  omp_low_lat_mem_alloc, omp_cgroup_mem_alloc, omp_pteam_mem_alloc, omp_thread_mem_alloc
} omp_allocator_handle_t;
typedef void *omp_depend_t;
typedef __UINTPTR_TYPE__ omp_event_handle_t;
${declare(
  "int @(void)",
  `get_num_threads get_max_threads get_thread_num get_num_procs in_parallel in_final get_dynamic get_nested
  get_cancellation get_thread_limit get_max_active_levels get_supported_active_levels get_level get_active_level
  get_num_places get_place_num get_partition_num_places get_default_device get_num_devices get_device_num
  get_initial_device is_initial_device get_num_teams get_team_num get_max_teams get_max_task_priority`,
)}
${declare("void @(int)", "set_num_threads set_dynamic set_nested set_max_active_levels set_default_device set_num_teams")}
${declare("int @(int)", "get_ancestor_thread_num get_team_size get_place_num_procs")}
${declare("double @(void)", "get_wtime get_wtick")}
${declare("omp_proc_bind_t @(void)", "get_proc_bind")}
${declare("void @(omp_sched_t, int)", "set_schedule")}
${declare("void @(omp_sched_t *, int *)", "get_schedule")}
${declare("void @(omp_event_handle_t)", "fulfill_event")}
${declare("void *@(size_t, omp_allocator_handle_t)", "alloc")}
${declare("void @(void *, omp_allocator_handle_t)", "free")}
${declare("void *@(size_t, int)", "target_alloc")}
${declare("void @(void *, int)", "target_free")}
${declare("int @(const void *, int)", "target_is_present")}
${declare("int @(void *, const void *, size_t, size_t, size_t, int, int)", "target_memcpy")}
${lockRoutines("lock")}
${lockRoutines("nest_lock")}
#ifdef __cplusplus
}
#endif
`;
