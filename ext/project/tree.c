#include "project/tree.h"

#include "base/memory.h"
#include "kernel/kernel.h"

#include <math.h>
#include <string.h>

/* A node acts as one body when its longer side is under THETA times its distance. The force is
 * smooth up close, so SOFTENING is added to the distance's square. */
static const float THETA = 0.5F, SOFTENING = 0.1F;

/* Leaves that have grown by this factor overlap enough to slow every walk. */
static const double STALE_SPREAD = 1.2;

enum { BATCH = 256 };

typedef struct {
    Point low, high;
} Box;

/* Nodes are in preorder, and one over n leaves has its first n / 2 on the left. */
struct TreeNode {
    Body body;
    float reach; /* the squared distance within which it must be opened */
    uint32_t first_leaf, leaves;
};

static size_t subtree_nodes(size_t leaves) {
    return 2 * leaves - 1;
}

static Box box_join(Box a, Box b) {
    return (Box){{MIN(a.low.x, b.low.x), MIN(a.low.y, b.low.y)},
                 {MAX(a.high.x, b.high.x), MAX(a.high.y, b.high.y)}};
}

static Box box_around(const Body *bodies, size_t count) {
    Box box = {bodies->at, bodies->at};
    for (size_t i = 1; i < count; i++) box = box_join(box, (Box){bodies[i].at, bodies[i].at});
    return box;
}

static float squared_gap(Box box, Point point) {
    float dx = point.x - MIN(MAX(point.x, box.low.x), box.high.x);
    float dy = point.y - MIN(MAX(point.y, box.low.y), box.high.y);
    return dx * dx + dy * dy;
}

bool tree_open(Tree *tree, size_t count, Error *error) {
    size_t leaves = divide_up(count, LANE_GROUP);
    *tree = (Tree){.count = count, .leaves = leaves};
    tree->order = allocate(count, sizeof *tree->order, error);
    tree->bodies = allocate(leaves, LANE_GROUP * sizeof *tree->bodies, error);
    tree->nodes = allocate(subtree_nodes(leaves), sizeof *tree->nodes, error);
    if (!tree->order || !tree->bodies || !tree->nodes) return false;
    for (size_t i = 0; i < count; i++) tree->order[i] = (uint32_t)i;

    tree->nodes[0].leaves = (uint32_t)leaves;
    for (TreeNode *node = tree->nodes; node < tree->nodes + subtree_nodes(leaves); node++) {
        uint32_t first = node->first_leaf, left = node->leaves / 2;
        if (left == 0) continue;
        node[1] = (TreeNode){.first_leaf = first, .leaves = left};
        node[1 + subtree_nodes(left)] =
            (TreeNode){.first_leaf = first + left, .leaves = node->leaves - left};
    }
    return true;
}

void tree_close(Tree *tree) {
    deallocate(tree->order);
    deallocate(tree->bodies);
    deallocate(tree->nodes);
}

static void place_bodies(Tree *tree, const Point *points) {
    for (size_t i = 0; i < tree->count; i++) tree->bodies[i] = (Body){points[tree->order[i]], 1};
    for (size_t i = tree->count; i % LANE_GROUP; i++) tree->bodies[i].at = tree->bodies[i - 1].at;
}

static float along(const Body *body, bool across) {
    return across ? body->at.x : body->at.y;
}

/* Hoare's quickselect: puts the bodies of [low, high] lowest on an axis before `middle`. */
static void split(Tree *tree, ptrdiff_t low, ptrdiff_t high, ptrdiff_t middle, bool across) {
    Body *bodies = tree->bodies;
    while (low < high) {
        float pivot = along(&bodies[middle], across);
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (along(&bodies[i], across) < pivot) i++;
            while (along(&bodies[j], across) > pivot) j--;
            if (i > j) break;
            Body body = bodies[i];
            uint32_t point = tree->order[i];
            bodies[i] = bodies[j], tree->order[i++] = tree->order[j];
            bodies[j] = body, tree->order[j--] = point;
        }
        if (j < middle) low = i;
        if (middle < i) high = j;
    }
}

static bool deal_leaves(Tree *tree, Progress *progress, Error *error) {
    for (size_t i = 0; i < subtree_nodes(tree->leaves); i++) {
        size_t leaves = tree->nodes[i].leaves,
               begin = (size_t)tree->nodes[i].first_leaf * LANE_GROUP;
        if (leaves == 1) continue;
        size_t end = MIN(begin + leaves * LANE_GROUP, tree->count);
        Box box = box_around(tree->bodies + begin, end - begin);
        split(tree, (ptrdiff_t)begin, (ptrdiff_t)end - 1,
              (ptrdiff_t)(begin + leaves / 2 * LANE_GROUP),
              box.high.x - box.low.x > box.high.y - box.low.y);
        if (leaves > 256 && !progress_poll(progress, error)) return false;
    }
    return true;
}

static Body merge_bodies(const Body *bodies, size_t count) {
    Body sum = {0};
    for (const Body *body = bodies; body < bodies + count; body++) {
        sum.at.x += body->mass * body->at.x;
        sum.at.y += body->mass * body->at.y;
        sum.mass += body->mass;
    }
    return (Body){{sum.at.x / sum.mass, sum.at.y / sum.mass}, sum.mass};
}

static Box summarize(const Tree *tree, TreeNode *node) {
    Box box;
    if (node->leaves == 1) {
        const Body *bodies = tree->bodies + (size_t)node->first_leaf * LANE_GROUP;
        box = box_around(bodies, LANE_GROUP);
        node->body = merge_bodies(bodies, LANE_GROUP);
    } else {
        TreeNode *left = node + 1, *right = left + subtree_nodes(left->leaves);
        box = box_join(summarize(tree, left), summarize(tree, right));
        node->body = merge_bodies((Body[]){left->body, right->body}, 2);
    }
    float reach = MAX(box.high.x - box.low.x, box.high.y - box.low.y) / THETA;
    node->reach = reach * reach - SOFTENING;
    return box;
}

/* The geometric mean of the leaves' softened sizes, which a few outliers do not sway. */
static double leaf_spread(const Tree *tree) {
    double logs = 0;
    for (size_t i = 0; i < subtree_nodes(tree->leaves); i++)
        if (tree->nodes[i].leaves == 1) logs += logf(tree->nodes[i].reach + 2 * SOFTENING);
    return exp(logs / 2 / (double)tree->leaves);
}

bool tree_update(Tree *tree, const Point *points, Progress *progress, Error *error) {
    place_bodies(tree, points);
    summarize(tree, tree->nodes);
    double spread = leaf_spread(tree);
    tree->tightest = MIN(tree->tightest, spread);
    if (spread <= STALE_SPREAD * tree->tightest) return true;
    if (!deal_leaves(tree, progress, error)) return false;
    place_bodies(tree, points);
    summarize(tree, tree->nodes);
    tree->tightest = leaf_spread(tree);
    return true;
}

Repulsion tree_repel(const Tree *tree, size_t leaf) {
    const Body *group = tree->bodies + leaf * LANE_GROUP;
    const TreeNode *node = tree->nodes, *end = node + subtree_nodes(tree->leaves);
    Box box = box_around(group, LANE_GROUP);
    Repulsion sums = {0};
    while (node < end) {
        Body batch[BATCH];
        size_t count = 0;
        while (node < end && count + LANE_GROUP <= BATCH) {
            if (squared_gap(box, node->body.at) >= node->reach) {
                batch[count++] = node->body;
                node += subtree_nodes(node->leaves);
                continue;
            }
            if (node->leaves == 1) {
                memcpy(batch + count, tree->bodies + (size_t)node->first_leaf * LANE_GROUP,
                       LANE_GROUP * sizeof *batch);
                count += LANE_GROUP;
            }
            node++;
        }
        kernels.forces->repel(group, batch, count, &sums);
    }
    return sums;
}
