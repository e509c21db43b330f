/* Reads cases, each a schedule tree and dependences that end in form feeds.
 * For each it prints a line that says whether isl finds the tree legal and its flags true, and isl's loops for it. */
#define _POSIX_C_SOURCE 200809L
#include <isl/aff.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/ctx.h>
#include <isl/map.h>
#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/set.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <stdio.h>

/* Whether each flag seen so far is true of the dependences that reach its band. */
struct audit {
  isl_union_map *dependences;
  int true_flags;
};

static isl_bool audit_band(isl_schedule_node *node, void *user) {
  struct audit *audit = user;
  if (isl_schedule_node_get_type(node) != isl_schedule_node_band) return isl_bool_true;
  isl_union_map *prefix = isl_schedule_node_get_prefix_schedule_relation(node);
  isl_union_map *inverse = isl_union_map_reverse(isl_union_map_copy(prefix));
  isl_union_map *tied = isl_union_map_apply_range(prefix, inverse);
  tied = isl_union_map_intersect(tied, isl_union_map_copy(audit->dependences));
  isl_multi_union_pw_aff *members = isl_schedule_node_band_get_partial_schedule(node);
  for (int k = 0; k < isl_schedule_node_band_n_member(node); k++) {
    isl_union_map *value = isl_union_map_from_union_pw_aff(isl_multi_union_pw_aff_get_at(members, k));
    isl_union_map *later = isl_union_map_lex_lt_union_map(isl_union_map_copy(value), value);
    isl_union_map *earlier = isl_union_map_reverse(isl_union_map_copy(later));
    int forwards = !isl_union_map_is_disjoint(tied, later), backwards = !isl_union_map_is_disjoint(tied, earlier);
    if (isl_schedule_node_band_get_permutable(node) && backwards) audit->true_flags = 0;
    if (isl_schedule_node_band_member_get_coincident(node, k) && (forwards || backwards)) audit->true_flags = 0;
  }
  return isl_bool_true;
}

int main(void) {
  char *tree = NULL, *pairs = NULL;
  size_t tree_size = 0, pairs_size = 0;
  ssize_t tree_length, pairs_length;
  while ((tree_length = getdelim(&tree, &tree_size, '\f', stdin)) > 0 &&
         (pairs_length = getdelim(&pairs, &pairs_size, '\f', stdin)) > 0) {
    tree[tree_length - 1] = pairs[pairs_length - 1] = '\0';
    isl_ctx *context = isl_ctx_alloc();
    isl_schedule *schedule = isl_schedule_read_from_str(context, tree);
    struct audit audit = {isl_union_map_read_from_str(context, pairs), 1};
    if (!schedule || !audit.dependences) return 1;
    isl_union_map *times = isl_schedule_get_map(schedule);
    isl_union_map *before = isl_union_map_lex_lt_union_map(isl_union_map_copy(times), times);
    isl_schedule_foreach_schedule_node_top_down(schedule, audit_band, &audit);
    printf("%s\n", isl_union_map_is_subset(audit.dependences, before) != isl_bool_true ? "illegal"
                   : audit.true_flags                                                  ? "legal"
                                                                                       : "untrue flags");
    isl_options_set_ast_iterator_type(context, "long");
    isl_ast_node *loops = isl_ast_build_node_from_schedule(isl_ast_build_alloc(context), schedule);
    printf("%s\f", isl_ast_node_to_C_str(loops));
  }
  return 0;
}
