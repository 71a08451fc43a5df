#include "train/queries.h"

enum { QUERY_WORDS = 12, SHORT_TEXT = 16 };

/* Chances */
static const double KEEP_ASKED = 0.1; /* that a word of the query stays in the target too */
static const double DROPOUT = 0.15;   /* that a word of a pair is left out */
static const double PEER = 0.7;       /* that the target is another text of the same match */
static const double CLOZE = 0.6;      /* that a pair with no peer is learnt as a plain row */

static bool happens(double chance, Random *random) {
    return random_unit(random) < chance;
}

/* A long row is cut into equal stretches, so that a few books make as many examples as their pages
 * would. */
static bool list_stretches(const uint32_t *ids, Example row, ExampleList *examples, Error *error) {
    (void)ids;
    uint32_t length = row.end - row.begin, count = (uint32_t)divide_up(length, LONG_ROW);
    for (uint32_t i = 0; i < count; i++) {
        Example stretch = {row.begin + length * i / count, row.begin + length * (i + 1) / count, 0};
        if (!array_push(examples, stretch, error)) return false;
    }
    return true;
}

/* A long text tends to say first what it is about, in the words that a searcher would use. */
static uint32_t choose_place(uint32_t length, Random *random) {
    float along = random_unit(random);
    if (!happens((double)SHORT_TEXT / length, random)) along *= along * along;
    return MIN((uint32_t)(along * (float)length), length - 1);
}

/* The target keeps a few of the query's words, so that exact matches go on counting. */
static void draw_cloze(const uint32_t *ids, Example text, Random *random, Batch *batch) {
    uint32_t length = MIN(text.end - text.begin, LONG_ROW);
    uint32_t asked = MIN((length + 1) / 2, QUERY_WORDS);
    uint16_t places[LONG_ROW];
    for (uint32_t i = 0; i < length; i++) places[i] = (uint16_t)i;
    for (uint32_t i = 0; i < asked; i++) {
        uint32_t other = i + choose_place(length - i, random);
        uint16_t place = places[other];
        places[other] = places[i];
        places[i] = place;
        batch_add(batch, ids[text.begin + place], 1);
    }
    batch_end_query(batch);
    for (uint32_t i = 0; i < length; i++)
        if (i >= asked || length == asked || happens(KEEP_ASKED, random))
            batch_add(batch, ids[text.begin + places[i]], 1);
}

static void draw_from_row(const Examples *examples, size_t index, Random *random, Batch *batch) {
    draw_cloze(examples->ids, examples->examples[index], random, batch);
    batch_end_target(batch, (uint32_t)index);
}

typedef struct {
    Example text, match;
    uint32_t group;
} Pair;

/* Only the start of a long side is learnt from. */
static Pair pair_of(const uint32_t *ids, Example row) {
    uint32_t mark = row.begin;
    while (!is_mark(ids[mark])) mark++;
    return (Pair){{row.begin, MIN(mark, row.begin + LONG_ROW), 0},
                  {mark + 1, MIN(row.end, mark + 1 + LONG_ROW), 0},
                  ids[mark]};
}

static bool list_pair(const uint32_t *ids, Example row, ExampleList *examples, Error *error) {
    row.group = pair_of(ids, row).group;
    return array_push(examples, row, error);
}

static void add_most_words(const uint32_t *ids, Example text, Random *random, Batch *batch) {
    uint32_t length = text.end - text.begin, sure = random_below(random, length);
    for (uint32_t i = 0; i < length; i++)
        if (i == sure || !happens(DROPOUT, random)) batch_add(batch, ids[text.begin + i], 1);
}

/* Where each match has one text, as a title has one body, pairs alone are soon learnt by heart. */
static void draw_from_pair(const Examples *examples, size_t index, Random *random, Batch *batch) {
    const uint32_t *ids = examples->ids;
    Pair pair = pair_of(ids, examples->examples[index]);
    Pair next = pair_of(ids, examples->examples[(index + 1) % examples->count]);
    bool has_peer = next.group == pair.group;
    if (!has_peer && happens(CLOZE, random)) {
        bool longer = pair.match.end - pair.match.begin > pair.text.end - pair.text.begin;
        draw_cloze(ids, longer ? pair.match : pair.text, random, batch);
    } else {
        add_most_words(ids, pair.text, random, batch);
        batch_end_query(batch);
        add_most_words(ids, has_peer && happens(PEER, random) ? next.text : pair.match, random,
                       batch);
    }
    batch_end_target(batch, pair.group);
}

Contrast contrast_for_search(const TrainSettings *settings) {
    Objective objective = {.temperature = (float)settings->temperature};
    return settings->pairs
               ? (Contrast){objective, 2 * (size_t)LONG_ROW, list_pair, draw_from_pair}
               : (Contrast){objective, LONG_ROW + QUERY_WORDS, list_stretches, draw_from_row};
}
